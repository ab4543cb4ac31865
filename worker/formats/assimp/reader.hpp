#pragma once

#include <array>
#include <string>

#include "worker/base/sources.hpp"
#include "worker/rig/model.hpp"

namespace sinew::assimp {

// Those of Assimp's formats that can hold a skeleton and that Sinew has no reader of its own for.
inline constexpr std::array k_extensions = {".3ds", ".b3d", ".dae", ".iqm", ".md5mesh", ".ogex", ".smd", ".x", ".zae"};

// Of the Assimp that this was built with. Another may read the same file differently.
std::string_view version();

// Through the program `sinew-import`. Throws InputError.
rig::Model read(Sources& sources, const std::string& path, const rig::ReadRequest& request, Diagnostics& warnings);

}  // namespace sinew::assimp
