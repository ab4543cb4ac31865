#pragma once

#include "worker/procedural/gait.hpp"

// Effects on poses, one update at a time. Playback and baking both go through here.
namespace sinew::procedural {

// One character's part of a plan.
struct State {
  explicit State(const Plan& plan);

  ChainTuning tuning(const Plan& plan, size_t chain) const;
  void tune(const Plan& plan, size_t chain, const ChainTuning& tuning);  // Out-of-range values are clamped.
  void enable(const Plan& plan, size_t chain, bool is_enabled);
  bool is_enabled(const Plan& plan, size_t chain) const {
    return chains[plan.state_starts[chain] + k_enabled_float] != 0;
  }

  std::vector<float> chains;
  std::vector<Goal> goals;  // By reach.
  Stride stride;
  Vec3 position{0};      // Of the object in the last update.
  double owed = 0;       // The part of a step that has passed since the last.
  double overreach = 0;  // In the last update, the farthest that a leg fell short of a planted foot.
  size_t overreaching_leg = 0;
};

struct Actor {
  State* state;
  float* pose;                 // Flat. The effects change it.
  Transform object;            // In the upright world.
  double steps;                // The time since the last update.
  std::optional<Vec3> travel;  // The rig's own in that time, if it is not just the object's.
  const Foresight* foresight = nullptr;
};

// Makes sure that the calling thread's updates allocate nothing.
void prepare_thread(const Plan& plan);

// Up to rig::k_most_lanes actors, which take about as long as one. The result is the same on every vector target.
void step(const Plan& plan, std::span<const Actor> actors);

}  // namespace sinew::procedural
