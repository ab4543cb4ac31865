#pragma once

#include "worker/humanoid/joint_fit.hpp"
#include "worker/humanoid/pose_kernel.hpp"

namespace sinew::humanoid {

// Plays muscles on a character, into the baked joint tracks of `clip`, which has the same frames. The figure faces the
// way that its file's rest pose does. Returns its landmarks. Throws Cancelled.
Landmarks retarget(const MuscleClip& muscles, const rig::Skeleton& skeleton, const Character& character, FootIk foot_ik,
                   rig::Clip& clip, const std::stop_token& stop = {});

}  // namespace sinew::humanoid
