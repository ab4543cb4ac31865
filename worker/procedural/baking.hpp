#pragma once

#include <stop_token>

#include "worker/procedural/stepper.hpp"

namespace sinew::procedural {

// The goals of a plan's last reaches on each frame of a clip, and how far the body sinks to meet them.
struct Footing {
  std::vector<std::vector<Vec3>> goals;
  int body = rig::k_no_joint;
  std::vector<double> drops;
};

// The skeleton stands upright, and both clips are baked.
struct BakeRequest {
  const rig::Skeleton& skeleton;
  const Plan& plan;
  const rig::Clip& clip;             // The result has its frames.
  const rig::Clip& driver;           // The same motion at its own rate, which the steps follow.
  int centre = rig::k_no_joint;      // What the rig's travel is measured at; by default its topmost moving joint.
  const Footing* footing = nullptr;  // On the driver's frames.
};

struct Baked {
  rig::Clip clip;
  double overreach = 0;  // The farthest that a leg fell short of a planted foot.
  size_t overreaching_leg = 0;
  double overreach_time = 0;
};

// A looping clip is played until its cycles are alike, and any other starts as if it had long been under way. Throws
// Cancelled.
Baked bake(const BakeRequest& request, const std::stop_token& stop);

// What one play of a looping clip does to the figure, in the world.
Transform cycle_motion(const rig::Skeleton& skeleton, const rig::Clip& clip, int centre);

}  // namespace sinew::procedural
