#pragma once

#include <string>

#include "worker/base/sources.hpp"
#include "worker/rig/model.hpp"

namespace sinew::fbx {

// Reads a binary or text FBX file of version 6100 to 7700, with Y up and in metres. Each take becomes a baked clip.
// Throws InputError.
rig::Model read(Sources& sources, const std::string& path, const rig::ReadRequest& request, Diagnostics& warnings);

}  // namespace sinew::fbx
