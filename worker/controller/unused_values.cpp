#include "worker/controller/unused_values.hpp"

#include "worker/controller/vrchat.hpp"

namespace sinew::controller {
namespace {

void clear(BlendTree& tree) {
  const size_t axes = axis_count(tree.type.value_or(BlendType::direct));
  for (size_t axis = axes; axis < 2; ++axis) tree.parameters[axis] = k_unused_parameter;
  tree.has_automatic_thresholds &= axes == 1;
  tree.is_normalised &= axes == 0;
  if (!tree.has_automatic_thresholds) tree.range.reset();
  for (BlendChild& child : tree.children) {
    if (axes != 0) child.weight = k_unused_parameter;
    if (axes != 1) child.threshold = 0;
    if (axes != 2) child.position = {};
  }
}

void clear(Transition& transition) {
  if (transition.timing && !transition.timing->has_exit_time) transition.timing->exit_time = 0;
  for (Clause& clause : transition.clauses) {
    for (Condition& condition : clause) {
      if (condition.comparison <= Comparison::is_false) condition.threshold = 0;
    }
  }
}

void clear(State& state, Graph& graph) {
  state.unused_position = State::k_unused_position;
  for (DrivingParameter& parameter : state.parameters) {
    if (!parameter.is_active) parameter.name.clear();
  }
  for (const Index transition : state.transitions) graph.transitions[transition].timing->can_go_to_self = false;
}

void clear(Behaviour& behaviour) {
  if (!vrchat::is_driver(behaviour)) return;
  for (Field& entry : behaviour.fields.find("parameters")->children) {
    Field clean = vrchat::driver_entry();
    for (const Field& field : entry.children) {
      if (!clean.has(field.key) || vrchat::is_used(entry, field.key)) clean.set(field.key, field);
    }
    entry = std::move(clean);
  }
}

}  // namespace

void clear_unused_values(Graph& graph) {
  for (Parameter& parameter : graph.parameters) {
    const double value = parameter.default_value();
    parameter.defaults = {};
    parameter.defaults[parameter.default_slot()] = value;
  }
  if (!graph.layers.empty()) graph.layers.front().weight = 1;
  for (BlendTree& tree : graph.blend_trees) clear(tree);
  for (Transition& transition : graph.transitions) clear(transition);
  for (State& state : graph.states) clear(state, graph);
  for (Behaviour& behaviour : graph.behaviours) clear(behaviour);
}

}  // namespace sinew::controller
