#pragma once

#include <cmath>

#include "worker/runtime/status.hpp"

// How long a state lasts, how its clock runs, and where that puts each of its clips.
namespace sinew::runtime {

// Of each node, with those of the trees above it. Valid until the thread's next call.
std::span<const float> weigh(const Status& status, const Motion& motion);

// Calls `visit` with each of a motion's clips that has weight, as a node, and with that weight.
template <typename Visit>
void for_each_clip(const Status& status, const Motion& motion, Visit visit) {
  if (!motion.is_tree()) {
    if (motion.nodes[0].clip != nullptr) visit(motion.nodes[0], 1.0F);
    return;
  }
  const std::span<const float> weights = weigh(status, motion);
  for (size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0 && motion.nodes[i].clip != nullptr) visit(motion.nodes[i], weights[i]);
  }
}

// Calls `visit` with the clock and the weight of each state that a phase shows.
template <typename Visit>
void for_each_state(const Phase& phase, Visit visit) {
  const float progress = phase.progress();
  if (!phase.is_frozen && phase.current.state != k_none && progress < 1) visit(phase.current, 1 - progress);
  if (phase.is_in_transition()) visit(phase.next, progress);
}

// The seconds that one play of a state takes at its present speed, or at a speed of 1 if it stands still.
float seconds_of(const Status& status, Index state);

Clock start_clock(Index state, float offset);
void advance(const Status& status, Clock& clock, float seconds);

// A clip's own normalised time when its state's clock shows `time`.
inline double place_in_clip(const Status& status, const State& state, const Motion::Node& node, double time) {
  using controller::Drive;
  const Timeline& timeline = node.clip->timeline;
  const Index driver = state.parameter(Drive::time);
  const bool is_reversed = (node.speed < 0) != (driver == k_none && state.speed < 0);
  time = status.value_or(driver, time);
  if (is_reversed) time = 1 - time;
  if (!timeline.loops) return time;
  const double offset =
      driver == k_none ? status.value_or(state.parameter(Drive::cycle_offset), state.cycle_offset) : 0;
  return time + offset + node.cycle_offset + timeline.cycle_offset;
}

// From 0 to 1.
inline double wrapped(double place, bool loops) {
  return loops ? place - std::floor(place) : std::clamp(place, 0.0, 1.0);
}

}  // namespace sinew::runtime
