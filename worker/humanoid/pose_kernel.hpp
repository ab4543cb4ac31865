#pragma once

#include "worker/humanoid/muscle_clip.hpp"
#include "worker/rig/simd.hpp"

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

// One moment of several figures with the same avatar, side by side.
struct Crowd {
  using Each = std::array<float, rig::k_most_lanes>;

  std::array<Each, k_curve_slots> curves;
  Each foot_ik;  // From 0 to 1.

  // The result, as in PlayedBones.
  std::array<std::array<Each, 4>, k_bone_count> frames;
  std::array<Each, 3> hips;
};

// Takes about as long for one figure as for a vector's worth. Allocates nothing.
void play(const Avatar& avatar, size_t count, Crowd& crowd);

}  // namespace sinew::humanoid
