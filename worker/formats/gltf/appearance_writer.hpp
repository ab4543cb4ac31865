#pragma once

#include "worker/formats/gltf/builder.hpp"
#include "worker/rig/model.hpp"

namespace sinew::gltf {

// Adds images, materials, meshes and skins, and hangs them on the nodes, which are numbered as the joints are.
void add_appearance(const rig::Skeleton& skeleton, const rig::Appearance& appearance, Builder& builder);

}  // namespace sinew::gltf
