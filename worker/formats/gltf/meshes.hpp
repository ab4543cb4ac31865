#pragma once

#include "worker/formats/gltf/accessors.hpp"
#include "worker/rig/model.hpp"

namespace sinew::gltf {

// Of the mesh that a node has, if any.
std::vector<std::string> read_shape_names(const Json& node, const std::vector<Json>& meshes);

// Adds each node's triangles, skin and blend shapes. The materials must have been read.
void read_meshes(const Document& document, Accessors& accessors, const std::vector<int>& joint_of_node,
                 rig::Model& model);

}  // namespace sinew::gltf
