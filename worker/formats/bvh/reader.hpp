#pragma once

#include <string>

#include "worker/base/sources.hpp"
#include "worker/rig/model.hpp"

namespace sinew::bvh {

// Reads a Biovision hierarchy and its one clip, which is named after the file. The text is never held whole.
// Throws InputError.
rig::Model read(Sources& sources, const std::string& path, const rig::ReadRequest& request, Diagnostics& warnings);

}  // namespace sinew::bvh
