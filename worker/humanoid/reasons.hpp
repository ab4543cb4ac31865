#pragma once

#include <string>

#include "worker/humanoid/bone_map.hpp"
#include "worker/humanoid/survey.hpp"

namespace sinew::humanoid {

// What speaks for the joint that the mapper gave a bone: its name, its place in the body, or both.
std::string explain_choice(const Survey& survey, const BoneMap& map, Bone bone);

}  // namespace sinew::humanoid
