#pragma once

#include <string>
#include <string_view>

#include "worker/humanoid/mapper.hpp"

namespace sinew::tallow {

// Reads a .bonemap file, which has one `HumanBone = joint` a line. Throws InputError, naming `path`.
humanoid::BoneChoices read_bone_map(std::string_view text, const std::string& path, const rig::Skeleton& skeleton);

}  // namespace sinew::tallow
