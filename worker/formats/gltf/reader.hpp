#pragma once

#include <string>

#include "worker/base/sources.hpp"
#include "worker/rig/model.hpp"

namespace sinew::gltf {

// Reads a glTF 2.0 or VRM file, in either container. A buffer is fetched or decoded only if something that is asked for
// lies in it. Throws InputError.
rig::Model read(Sources& sources, const std::string& path, const rig::ReadRequest& request, Diagnostics& warnings);

}  // namespace sinew::gltf
