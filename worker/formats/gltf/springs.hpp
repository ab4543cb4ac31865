#pragma once

#include "worker/formats/gltf/document.hpp"
#include "worker/rig/model.hpp"

namespace sinew::gltf {

// Those of VRM 1.0 or 0.x. Throws InputError.
std::vector<rig::Spring> read_springs(const Document& document, const std::vector<int>& joint_of_node,
                                      const rig::Skeleton& skeleton);

}  // namespace sinew::gltf
