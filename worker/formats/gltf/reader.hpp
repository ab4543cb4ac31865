#pragma once

#include <string>

#include "worker/base/sources.hpp"
#include "worker/rig/model.hpp"

namespace sinew::gltf {

// Reads the nodes, bind poses and node animations of a glTF 2.0 file, in either container. Meshes and images are
// skipped, and a buffer is fetched or decoded only if something that is read lies in it. Throws InputError.
rig::Model read(Sources& sources, const std::string& path, Diagnostics& warnings);

}  // namespace sinew::gltf
