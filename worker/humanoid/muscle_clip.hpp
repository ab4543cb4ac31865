#pragma once

#include <array>
#include <stop_token>
#include <vector>

#include "worker/humanoid/kernel.hpp"

namespace sinew::humanoid {

// A humanoid clip before key reduction.
struct MuscleClip {
  double frame_rate = 30;
  size_t frame_count = 0;
  // One value a frame; empty for a muscle of an unmapped bone, which is 0 throughout. Successive quaternions are in
  // one hemisphere.
  std::array<std::vector<float>, k_curve_count> curves;

  double duration() const { return static_cast<double>(frame_count - 1) / frame_rate; }
};

// Frees the keys that `to_muscles` does not read, to make room for its result.
void drop_unused_keys(const rig::Skeleton& skeleton, const BoneMap& map, rig::Clip& clip);

// Throws Cancelled.
MuscleClip to_muscles(const rig::Skeleton& skeleton, const rig::Clip& clip, const Avatar& avatar,
                      const Placement& placement, const std::stop_token& stop = {});

// How far a reduced clip may be from the samples, at any frame.
struct Tolerance {
  double degrees = 0.25;   // For each muscle, and for the root's and each goal's rotation as a whole.
  double millimetres = 1;  // For the root's and each goal's position, on a figure whose human scale is one metre.
};

// The share of the bound that one curve may use, in the curve's own unit.
float curve_tolerance(size_t curve, const Tolerance& tolerance);

}  // namespace sinew::humanoid
