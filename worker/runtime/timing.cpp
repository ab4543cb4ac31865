#include "worker/runtime/timing.hpp"

#include "worker/runtime/workspace.hpp"

namespace sinew::runtime {
namespace {

// A child that has no motion, no length or no speed counts as a second.
float length_of(const Status& status, const Motion& motion) {
  if (!motion.is_tree()) return motion.length;
  const std::span<const float> weights = weigh(status, motion);
  double length = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    const Motion::Node& node = motion.nodes[i];
    if (weights[i] == 0 || node.tree != nullptr) continue;
    length += weights[i] *
              (node.clip != nullptr && node.speed != 0 ? node.clip->timeline.duration() / std::abs(node.speed) : 1);
  }
  return length > 1e-9 ? static_cast<float>(std::min(length, k_largest_float)) : 1;
}

float length_of(const Status& status, Index state) {
  const Index layer = status.program->states[state].layer;
  float length = length_of(status, status.motion_of(layer, state));
  for (const Index synced : status.program->layers[layer].synced_layers) {
    if (status.program->layers[synced].affects_timing)
      length = std::lerp(length, length_of(status, status.motion_of(synced, state)), status.layers[synced].weight);
  }
  return length;
}

// A negative speed in the state itself turns its clips round and leaves its clock running forwards.
float rate_of(const Status& status, const State& state) {
  return std::abs(state.speed) * static_cast<float>(status.value_or(state.parameter(controller::Drive::speed), 1));
}

}  // namespace

std::span<const float> weigh(const Status& status, const Motion& motion) {
  const std::span<float> weights = std::span(Workspace::of(*status.program).weights).first(motion.nodes.size());
  weights[0] = 1;
  for (size_t i = 0; i < weights.size(); ++i) {
    const Motion::Node& node = motion.nodes[i];
    if (node.tree == nullptr) continue;
    const std::span<float> children = weights.subspan(node.first_child, node.tree->children.size());
    if (weights[i] > 0) weigh(*node.tree, status.values, children);
    for (float& weight : children)
      weight = weights[i] > 0 ? std::min(weight * weights[i], static_cast<float>(k_largest_float)) : 0;
  }
  return weights;
}

float seconds_of(const Status& status, Index state) {
  const float rate = std::abs(rate_of(status, status.program->states[state]));
  return length_of(status, state) / (rate > 1e-9F ? rate : 1);
}

Clock start_clock(Index state, float offset) {
  constexpr float k_farthest_offset = 1e6F;
  offset = std::isnan(offset) ? 0 : std::clamp(offset, -k_farthest_offset, k_farthest_offset);
  return {.state = state, .time = offset, .previous = offset, .tested = offset};
}

void advance(const Status& status, Clock& clock, float seconds) {
  constexpr float k_coarse_time = 16;
  constexpr float k_longest_step = 1e6F;
  constexpr int32_t k_most_laps = 1 << 30;
  if (!clock.is_untested) clock.tested = clock.distance();
  clock.is_new = clock.is_untested = false;
  if (std::abs(clock.time) >= k_coarse_time) {
    const float whole = std::trunc(clock.time);
    const int32_t laps = std::clamp(clock.laps + static_cast<int32_t>(whole), -k_most_laps, k_most_laps);
    clock.tested -= static_cast<double>(clock.laps) + whole - laps;
    clock.laps = laps;
    clock.time -= whole;
  }
  const float step = seconds * rate_of(status, status.program->states[clock.state]) / length_of(status, clock.state);
  clock.previous = clock.time;
  clock.time += std::clamp(step, -k_longest_step, k_longest_step);
  if (step < 0) clock.reversed += 2 * (double{clock.previous} - clock.time);
}

}  // namespace sinew::runtime
