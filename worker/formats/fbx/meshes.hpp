#pragma once

#include "worker/formats/fbx/nodes.hpp"
#include "worker/formats/image/textures.hpp"

namespace sinew::fbx {

// Adds each node's polygons, skin, blend shapes and materials. Throws InputError.
void read_meshes(const Scene& scene, const Hierarchy& hierarchy, image::Textures& textures, rig::ValueBudget& budget,
                 rig::Appearance& appearance);

}  // namespace sinew::fbx
