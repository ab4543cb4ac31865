#pragma once

#include <map>
#include <string>
#include <string_view>

#include "worker/base/diagnostic.hpp"
#include "worker/humanoid/bone_map.hpp"
#include "worker/humanoid/survey.hpp"

namespace sinew::humanoid {

// A joint that a user or a file has given a bone.
struct BoneChoice {
  int joint = rig::k_no_joint;      // None leaves an optional bone unmapped.
  std::string chooser;              // Such as "the .meta file".
  std::optional<Diagnostic> fault;  // Raised unless a later choice replaces this one.
};

using BoneChoices = std::map<Bone, BoneChoice>;

// From a joint's name or the end of its path; an empty one is no joint. `origin` is where it was written.
BoneChoice choose_joint(const rig::Skeleton& skeleton, Bone bone, const std::string& name, std::string chooser,
                        const Location& origin);

// Each of `later` wins, and takes its joint from any other bone that had it.
void overrule(BoneChoices& choices, const BoneChoices& later);

// The code of the InputError for a rig that is no humanoid, as opposed to a choice that is wrong.
inline constexpr std::string_view k_not_humanoid = "not-humanoid";

// Finds the human bones from names and shape together: first pairs of limbs, then the torso that joins the best of
// them, then what hangs from its ends. `path` names the file in errors. Throws InputError.
BoneMap map_bones(const Survey& survey, const BoneChoices& choices, const std::string& path);

}  // namespace sinew::humanoid
