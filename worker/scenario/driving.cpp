// The calls that change an animator and let time pass.
#include "worker/scenario/names.hpp"
#include "worker/scenario/session.hpp"

namespace sinew::scenario {
namespace {

void set_parameter(const Call& call, double value) {
  animator(call).set(settable_parameter(program(call), call[1].text(), value), value);
}

float single(double value) {
  return static_cast<float>(std::clamp(value, -runtime::k_largest_float, runtime::k_largest_float));
}

// Rounded up, so that at least this much time passes.
int64_t frames_in(const Call& call, double seconds) {
  if (seconds < 0) throw ScriptError("time cannot go backwards");
  return static_cast<int64_t>(std::min(std::ceil(seconds * actor(call).rate - 1e-6), 1e15));
}

void advance_until(const Call& call) {
  const Index state = state_named(program(call), call[1].text());
  const runtime::Phase& phase = animator(call).status().layers[program(call).states[state].layer].phase;
  for (int64_t left = frames_in(call, finite_or(call, 2, 10)); left > 0 && phase.heading().state != state; --left)
    actor(call).step();
  expect_state(actor(call).simulation, state);
}

}  // namespace

void add_driving_calls(Library& library) {
  add_action(library, "set", "string, number|bool", [](const Call& c) { set_parameter(c, finite(c[2])); });
  add_action(library, "trigger", "string",
             [](const Call& c) { animator(c).set(trigger_named(program(c), c[1].text()), 1); });
  add_action(library, "reset_trigger", "string",
             [](const Call& c) { animator(c).set(trigger_named(program(c), c[1].text()), 0); });
  add_action(library, "play", "string, number?", [](const Call& c) {
    animator(c).play({state_named(program(c), c[1].text()), 0, single(finite_or(c, 2, 0))});
  });
  add_action(library, "cross_fade", "string, number, number?", [](const Call& c) {
    animator(c).play({state_named(program(c), c[1].text()), single(finite(c[2])), single(finite_or(c, 3, 0))});
  });
  add_action(library, "set_layer_weight", "string, number", [](const Call& c) {
    animator(c).set_layer_weight(layer_named(program(c), c[1].text()), single(finite(c[2])));
  });
  add_action(library, "set_default", "string, string, number|bool", [](const Call& c) {
    animator(c).set_default(channel_named(program(c), text(c[1]), text(c[2])).slot, single(finite(c[3])));
  });
  add_action(library, "step", "i64?", [](const Call& c) {
    if (finite_or(c, 1, 1) < 0) throw ScriptError("time cannot go backwards");
    actor(c).step(c.size() > 1 ? c[1].integer() : 1);
  });
  add_action(library, "advance", "number", [](const Call& c) { actor(c).step(frames_in(c, finite(c[1]))); });
  add_action(library, "advance_until", "string, number?", advance_until);
}

}  // namespace sinew::scenario
