#pragma once

#include <vector>

#include "worker/formats/gltf/accessors.hpp"
#include "worker/rig/model.hpp"

namespace sinew::gltf {

// One clip an animation, starting at its first key. `joint_of_node` maps the file's node numbers to joints.
std::vector<rig::Clip> read_animations(const Document& document, Accessors& accessors,
                                       const std::vector<int>& joint_of_node, const rig::Skeleton& skeleton);

}  // namespace sinew::gltf
