#pragma once

#include <array>
#include <stop_token>
#include <vector>

#include "worker/humanoid/kernel.hpp"
#include "worker/rig/reduction.hpp"
#include "worker/rig/trace.hpp"

namespace sinew::humanoid {

// The paths of k_landmarks in model space, over the human scale.
using Landmarks = std::array<rig::Path, k_landmarks.size()>;

// A humanoid clip before key reduction.
struct MuscleClip {
  double frame_rate = 30;
  size_t frame_count = 0;
  // One value a frame; empty for a curve that is 0 throughout, such as a muscle of an unmapped bone. Successive
  // quaternions are in one hemisphere.
  std::array<std::vector<float>, k_curve_slots> curves;
  Landmarks landmarks;  // Of the clip that it was made from, to compare with what the muscles give back.

  double duration() const { return static_cast<double>(frame_count - 1) / frame_rate; }
};

// Frees the keys that `to_muscles` does not read, to make room for its result.
void drop_unused_keys(const rig::Skeleton& skeleton, const Avatar& avatar, rig::Clip& clip);

// Throws Cancelled.
MuscleClip to_muscles(const rig::Skeleton& skeleton, const rig::Clip& clip, const Avatar& avatar,
                      const Placement& placement, const std::stop_token& stop = {});

// The share of the bound that one curve may use, in the curve's own unit. The angle holds for each muscle, and for the
// root's and each goal's rotation as a whole. Lengths are on a figure whose human scale is one metre.
float curve_tolerance(size_t curve, const rig::Tolerance& tolerance, const AvatarSettings& settings);

}  // namespace sinew::humanoid
