#pragma once

#include <string>

#include "worker/humanoid/bone_map.hpp"
#include "worker/humanoid/survey.hpp"

namespace sinew::humanoid {

struct Reason {
  std::string text;
  bool is_doubtful = false;  // The joint's name does not bear it out.
};

// Whether the name of the bone's joint has the other side.
bool is_swapped(const Survey& survey, const BoneMap& map, Bone bone);

// What speaks for the joint that the mapper gave a bone: its name, its place in the body, or both.
Reason explain_choice(const Survey& survey, const BoneMap& map, Bone bone);

}  // namespace sinew::humanoid
