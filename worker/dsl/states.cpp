// Layers, machines, states and transitions.
#include <fmt/core.h>

#include "worker/dsl/session.hpp"

namespace sinew::dsl {
namespace {

using controller::Transition;

constexpr size_t k_deepest_machine = 64;

controller::GridPosition position_arguments(const Call& c) { return {integer_argument(c, 2), integer_argument(c, 3)}; }

Value add_layer(const Call& c) {
  controller::Graph& g = graph(c);
  g.machines.push_back(
      {.name = text_argument(c, 1), .layer = static_cast<Index>(g.layers.size()), .origin = origin(c)});
  g.layers.push_back(static_cast<Index>(g.machines.size() - 1));
  return handle("Layer", g.layers.back());
}

Value add_sub_machine(const Call& c) {
  std::vector<controller::Machine>& machines = graph(c).machines;
  const Index parent = index_of(c[0]);
  size_t depth = 0;
  for (std::optional<Index> above = parent; above; above = machines[*above].parent) ++depth;
  if (depth > k_deepest_machine) {
    throw script::ScriptError::limit(fmt::format("sub-machines may be nested {} deep", k_deepest_machine));
  }
  machines.push_back({.name = text_argument(c, 1),
                      .layer = machines[parent].layer,
                      .parent = parent,
                      .position = position_arguments(c),
                      .origin = origin(c)});
  machines[parent].machines.push_back(static_cast<Index>(machines.size() - 1));
  return handle("SubMachine", machines.size() - 1);
}

Value add_state(const Call& c) {
  controller::Graph& g = graph(c);
  g.states.push_back(
      {.name = text_argument(c, 1), .machine = index_of(c[0]), .position = position_arguments(c), .origin = origin(c)});
  g.machines[index_of(c[0])].states.push_back(static_cast<Index>(g.states.size() - 1));
  return handle("State", g.states.size() - 1);
}

Value add_transition(const Call& c) {
  controller::Graph& g = graph(c);
  const bool is_from_state = script::type_name(c[0]) == "State";
  const Index from = index_of(c[0]);
  controller::Machine& machine = g.machines[is_from_state ? g.states[from].machine : from];
  g.transitions.push_back({.layer = machine.layer, .destination = index_of(c[1]), .origin = origin(c)});
  const auto index = static_cast<Index>(g.transitions.size() - 1);
  (is_from_state ? g.states[from].transitions : machine.any_state_transitions).push_back(index);
  return handle("Transition", index);
}

void add_transition_settings(script::Library& library) {
  const auto add = [&](std::string_view name, std::string_view signature, void (*set)(const Call&, Transition&)) {
    library.add(name, signature, [set](const Call& c) {
      set(c, graph(c).transitions[index_of(c[0])]);
      return c[0];
    });
  };
  add("duration", "Transition, number",
      [](const Call& c, Transition& t) { t.duration = time_argument(c, 1, "a duration"); });
  add("exit_time", "Transition, number", [](const Call& c, Transition& t) {
    t.has_exit_time = true;
    t.exit_time = time_argument(c, 1, "an exit time");
  });
  add("no_exit_time", "Transition", [](const Call&, Transition& t) { t.has_exit_time = false; });
  add("to_self", "Transition", [](const Call&, Transition& t) { t.can_go_to_self = true; });
  add("source_interruption", "Transition", [](const Call&, Transition& t) { t.has_source_interruption = true; });
  add("ordered_interruption", "Transition, bool",
      [](const Call& c, Transition& t) { t.has_ordered_interruption = c[1].boolean(); });
}

}  // namespace

void add_state_functions(script::Library& library) {
  library.add("layer", "Controller, string", add_layer);
  library.add("sub_machine", "Layer|SubMachine, string, i64, i64", add_sub_machine);
  library.add("state", "Layer|SubMachine, string, i64, i64", add_state);
  library.add("any_state", "Layer|SubMachine", [](const Call& c) { return handle("AnyState", index_of(c[0])); });
  for (const char* name : {"set_clip", "set_motion"}) {
    library.add(name, "State, Clip|BlendTree", [](const Call& c) {
      graph(c).states[index_of(c[0])].motion = to_motion(c[1]);
      return c[0];
    });
  }
  library.add("transition_to", "State|AnyState, State", add_transition);
  add_transition_settings(library);
}

}  // namespace sinew::dsl
