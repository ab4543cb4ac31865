#pragma once

#include "worker/humanoid/bone_map.hpp"
#include "worker/humanoid/survey.hpp"

namespace sinew::humanoid {

// The joint below a foot that the toes bend at, or rig::k_no_joint.
int find_toes(const Survey& survey, int foot);

// Adds the toes, fingers, eyes and jaw to a map that has the required bones.
void map_extremities(const Survey& survey, BoneMap& map);

}  // namespace sinew::humanoid
