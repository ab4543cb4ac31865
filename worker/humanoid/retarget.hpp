#pragma once

#include "worker/humanoid/pose_kernel.hpp"
#include "worker/humanoid/t_pose.hpp"

namespace sinew::humanoid {

// A skeleton as a humanoid.
struct Character {
  Avatar avatar;
  TPoseOrigin origin;
};

// Plays muscles on a character, into the baked joint tracks of `clip`, which has the same frames. The figure faces the
// way that its file's rest pose does. Returns its landmarks. Throws Cancelled.
Landmarks retarget(const MuscleClip& muscles, const rig::Skeleton& skeleton, const Character& character, FootIk foot_ik,
                   rig::Clip& clip, const std::stop_token& stop = {});

// The T-pose in the file's own space.
rig::WorldPose standing_pose(const Character& character);

}  // namespace sinew::humanoid
