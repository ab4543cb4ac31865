#pragma once

#include <map>

#include "worker/formats/gltf/document.hpp"

namespace sinew::gltf {

// The joint for each of Unity's bone names, as VRM 0.x, VRM 1.0 or a VRM animation declares it. Empty for plain glTF.
std::map<std::string, int> read_vrm_bones(const Document& document, const std::vector<int>& joint_of_node);

}  // namespace sinew::gltf
