#pragma once

#include "worker/formats/fbx/nodes.hpp"

namespace sinew::fbx {

// A joint simply inherits its parent's whole transform, but FBX has two more ways to pass scale on. This rewrites the
// rest pose and the baked clips so that every joint has the world position and rotation that FBX gives it.
//
// Below an uneven scale that still leaves a joint sheared, which only a mesh shows. So in a model with meshes, such a
// joint gets a helper above it that undoes its parent's scale. Joints are then no longer numbered as the nodes are.
void resolve_inheritance(const Hierarchy& hierarchy, rig::Model& model, rig::ValueBudget& budget);

}  // namespace sinew::fbx
