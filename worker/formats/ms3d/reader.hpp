#pragma once

#include <string>

#include "worker/base/sources.hpp"
#include "worker/rig/model.hpp"

namespace sinew::ms3d {

// Reads a binary or text MilkShape 3D file. Its timeline, from the first key to the last, is the one clip. With its
// appearance, each group becomes a mesh on a joint of its own, after the file's joints. Throws InputError.
rig::Model read(Sources& sources, const std::string& path, const rig::ReadRequest& request, Diagnostics& warnings);

}  // namespace sinew::ms3d
