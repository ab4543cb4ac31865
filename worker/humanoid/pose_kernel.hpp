#pragma once

#include "worker/humanoid/muscle_clip.hpp"

// From the values of Unity's humanoid curves back to a pose, on any avatar.
// The result is the same to the bit on every vector target.
namespace sinew::humanoid {

enum class FootIk : uint8_t { off, on };

// In model space.
struct PlayedBones {
  // Each mapped bone's muscle frame within its parent's; the hips' is absolute.
  std::array<rig::Planes, k_bone_count> frames;
  rig::Path hips;
};

// Returns where the landmarks are. Fills in `bones` unless that is null. Throws Cancelled.
Landmarks play(const MuscleClip& clip, const Avatar& avatar, FootIk foot_ik, PlayedBones* bones,
               const std::stop_token& stop = {});

}  // namespace sinew::humanoid
