#include <fmt/core.h>

#include "worker/dsl/calls.hpp"

namespace sinew::dsl {
namespace {

using controller::Destination;
using controller::Timing;

controller::Transition& transition(const Call& c) { return graph(c).transitions[index_of(c[0])]; }

Value add_transition(const Call& c, Destination to) {
  controller::Graph& g = graph(c);
  const Index from = index_of(c[0]);
  controller::Machine& machine = g.machines[is(c[0], "State") ? g.states[from].machine : from];
  const bool is_timed = is(c[0], "State") || is(c[0], "AnyState");
  const Index index = append(g.transitions, {{"", origin(c)}, machine.layer, to});
  if (is_timed) g.transitions[index].timing = session(c).transition_defaults;
  (is(c[0], "State") ? g.states[from].transitions
                     : (is_timed ? machine.any_state_transitions
                                 : (is(c[0], "Entry") ? machine.entry_transitions : machine.transitions)))
      .push_back(index);
  return handle("Transition", index);
}

Destination to_destination(const Value& value) {
  if (value.is(Type::unit)) return {};
  return {is(value, "State") ? Destination::Kind::state : Destination::Kind::machine, index_of(value)};
}

void add_timing_calls(Library& library) {
  const auto add = [&](std::string_view name, std::string_view arguments, void (*set)(const Call&, Timing&)) {
    add_setter(library, name, fmt::format("Transition|TransitionDefaults{}", arguments), [name, set](const Call& c) {
      if (is(c[0], "TransitionDefaults")) return set(c, session(c).transition_defaults);
      if (transition(c).timing) return set(c, *transition(c).timing);
      report(c, "no-timing", fmt::format("a transition from Entry or from a sub-machine has no `{}`", name),
             "the whole route takes the timing of its first transition, from a state");
    });
  };
  add("duration", ", number", [](const Call& c, Timing& t) {
    std::tie(t.has_fixed_duration, t.duration) = std::pair(true, to_time(c, c[1], "a duration"));
  });
  add("duration_share", ", number", [](const Call& c, Timing& t) {
    std::tie(t.has_fixed_duration, t.duration) = std::pair(false, to_time(c, c[1], "a duration"));
  });
  add("offset", ", number", [](const Call& c, Timing& t) { t.offset = to_number(c, c[1]); });
  add("exit_time", ", number", [](const Call& c, Timing& t) {
    std::tie(t.has_exit_time, t.exit_time) = std::pair(true, to_time(c, c[1], "an exit time"));
  });
  add("no_exit_time", ", number?", [](const Call& c, Timing& t) {
    t.has_exit_time = false;
    if (c.size() == 2) t.exit_time = to_number(c, c[1]);
  });
  add("stored", ", map", [](const Call& c, Timing& t) {
    const Settings settings(c, {"exit_time", "duration"});
    if (const Value* time = settings.find("exit_time")) t.exit_time = to_number(c, *time);
    if (const Value* duration = settings.find("duration")) t.duration = to_number(c, *duration);
  });
  add("to_self", ", bool?", [](const Call& c, Timing& t) { t.can_go_to_self = optional_flag(c); });
  add("interruption", ", string", [](const Call& c, Timing& t) {
    t.interruption = static_cast<controller::Interruption>(to_choice(c[1], controller::k_interruption_names));
  });
  add("source_interruption", "", [](const Call&, Timing& t) { t.interruption = controller::Interruption::source; });
  add("ordered_interruption", ", bool", [](const Call& c, Timing& t) { t.has_ordered_interruption = c[1].boolean(); });
}

}  // namespace

void add_transition_calls(Library& library) {
  library.add("any_state", "Layer|SubMachine", [](const Call& c) { return handle("AnyState", index_of(c[0])); });
  library.add("entry", "Layer|SubMachine", [](const Call& c) { return handle("Entry", index_of(c[0])); });
  library.add("transition_defaults", "Aac", [](const Call&) { return handle("TransitionDefaults"); });
  library.add("transition_to", "State|AnyState|Entry|SubMachine, State|SubMachine|Layer|()",
              [](const Call& c) { return add_transition(c, to_destination(c[1])); });
  library.add("exits", "State|AnyState|Entry|SubMachine",
              [](const Call& c) { return add_transition(c, {Destination::Kind::exit}); });
  add_setter(library, "solo", "Transition, bool?", [](const Call& c) { transition(c).is_solo = optional_flag(c); });
  add_setter(library, "mute", "Transition, bool?", [](const Call& c) { transition(c).is_muted = optional_flag(c); });
  add_timing_calls(library);
}

}  // namespace sinew::dsl
