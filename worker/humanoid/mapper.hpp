#pragma once

#include <map>
#include <string>
#include <string_view>

#include "worker/humanoid/bone_map.hpp"
#include "worker/humanoid/survey.hpp"

namespace sinew::humanoid {

// The user's own choices: a joint's name or path for a bone, or "" to leave an optional bone unmapped.
using BoneChoices = std::map<Bone, std::string>;

// The code of the InputError for a rig that is no humanoid, as opposed to a choice that is wrong.
inline constexpr std::string_view k_not_humanoid = "not-humanoid";

// Finds the human bones from names and shape together: first pairs of limbs, then the torso that joins the best of
// them, then what hangs from its ends. `path` names the file in errors. Throws InputError.
BoneMap map_bones(const Survey& survey, const BoneChoices& choices, const std::string& path);

}  // namespace sinew::humanoid
