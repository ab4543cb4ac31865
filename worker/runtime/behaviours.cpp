#include "worker/runtime/behaviours.hpp"

#include <cmath>
#include <utility>

namespace sinew::runtime {
namespace {

using controller::ParameterType;
using Operation = controller::vrchat::Change;

// From 0 up to 1. Knuth's generator keeps its state in eight bytes and gives the same numbers everywhere.
double draw(uint64_t& state) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return std::ldexp(static_cast<double>(state >> 32), -32);
}

double result_of(Status& status, const Change& change, ParameterType type) {
  const auto [low, high] = change.range;
  const bool is_flag = type >= ParameterType::boolean;
  switch (change.kind) {
    case Operation::set: return change.value;
    case Operation::add: return status.values[change.target] + (is_flag ? 0 : change.value);
    case Operation::random:
      if (is_flag) return draw(status.random) < change.chance ? 1 : 0;
      if (type == ParameterType::floating) return std::lerp(low, high, draw(status.random));
      return std::floor(std::lerp(std::min(low, high), std::max(low, high) + 1, draw(status.random)));
    default: break;
  }
  double value = status.values[change.source];
  if (const auto& from = change.source_range) {
    const double span = (*from)[1] - (*from)[0];
    value = std::lerp(low, high, span == 0 ? 0 : std::clamp((value - (*from)[0]) / span, 0.0, 1.0));
  }
  return type == ParameterType::integer ? std::floor(value) : value;
}

// The clocks ran with the values from before, which followers will not see, so they need the clocks themselves.
void resend_clocks(Status& status) {
  for (LayerStatus& layer : status.layers) layer.has_changed_phase |= layer.phase.current.state != k_none;
}

void run(Status& status, const Behaviour& behaviour, Index state) {
  if (behaviour.layer != k_none) {
    status.layers[behaviour.layer].fade = {behaviour.duration > 0 ? state : k_none, behaviour.goal, behaviour.duration};
    status.has_fades = true;
    if (behaviour.duration <= 0) status.set_weight(behaviour.layer, behaviour.goal);
    if (status.program->layers[behaviour.layer].affects_timing) resend_clocks(status);
  }
  if (behaviour.is_local_only && !status.is_local) return;
  for (const Change& change : behaviour.changes) {
    const auto [type, is_animated, is_synced] = status.program->parameters[change.target];
    if (is_animated) continue;
    double value = result_of(status, change, type);
    if (is_synced && type == ParameterType::floating) value = std::clamp(value, -1.0, 1.0);
    if (is_synced && type == ParameterType::integer) value = std::clamp(value, 0.0, 255.0);
    const double before = status.values[change.target];
    status.store(change.target, value);
    if (type != ParameterType::integer && status.values[change.target] != before) resend_clocks(status);
  }
}

void enter(Status& status, Index layer, Index state, Observer* observer) {
  const Program& program = *status.program;
  const auto run_all = [&](const std::vector<Index>& behaviours, Index on_layer) {
    for (const Index behaviour : behaviours) {
      run(status, program.behaviours[behaviour], state);
      if (observer != nullptr) observer->behaved(on_layer, state, behaviour);
    }
  };
  const auto run_machine = [&](const auto& self, Index machine) -> void {
    if (program.machines[machine].parent != k_none) self(self, program.machines[machine].parent);
    run_all(program.graph.machines[machine].behaviours, layer);
  };
  run_machine(run_machine, program.states[state].machine);
  const Index ordinal = program.states[state].ordinal;
  run_all(program.layers[layer].roles[ordinal].behaviours, layer);
  for (const Index synced : program.layers[layer].synced_layers)
    run_all(program.layers[synced].roles[ordinal].behaviours, synced);
}

}  // namespace

void run_behaviours(Status& status, Observer* observer) {
  if (!std::exchange(status.has_entered, false)) return;
  for (Index layer = 0; layer < status.layers.size(); ++layer) {
    for (const Index state : std::exchange(status.layers[layer].entered, {k_none, k_none})) {
      if (state != k_none) enter(status, layer, state, observer);
    }
  }
}

void run_fades(Status& status, float seconds) {
  if (!std::exchange(status.has_fades, false)) return;
  for (Index layer = 0; layer < status.layers.size(); ++layer) {
    Fade& fade = status.layers[layer].fade;
    if (fade.state == k_none) continue;
    const bool ends =
        fade.seconds_left <= seconds || !status.phase_of(status.program->states[fade.state].layer).plays(fade.state);
    status.set_weight(
        layer, ends ? fade.goal : std::lerp(status.layers[layer].weight, fade.goal, seconds / fade.seconds_left));
    fade.seconds_left -= seconds;
    if (ends) fade.state = k_none;
    status.has_fades |= !ends;
  }
}

}  // namespace sinew::runtime
