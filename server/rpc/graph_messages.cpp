#include "server/rpc/graph_messages.hpp"

#include <algorithm>

#include "worker/base/text.hpp"

namespace sinew::rpc {
namespace {

using controller::Destination;
using controller::Graph;
using controller::Index;
using controller::Link;
using End = v1::Graph::End;

std::string name_of(const Graph& graph, const Link& link) {
  switch (link.kind) {
    case Link::Kind::clip: return valid_utf8(graph.clips[link.index].name);
    case Link::Kind::blend_tree: return valid_utf8(graph.blend_trees[link.index].name);
    case Link::Kind::mask: return valid_utf8(graph.masks[link.index].name);
    case Link::Kind::asset: return valid_utf8(graph.assets[link.index].name);
    default: return {};
  }
}

// `machine` is the one whose Exit these can go to.
void add_transitions(v1::Graph& message, const Graph& graph, End::Kind kind, Index from, const std::vector<Index>& list,
                     Index machine) {
  std::vector<Index> enabled = enabled_transitions(graph, list);
  std::ranges::sort(enabled);
  for (const Index index : list) {
    const controller::Transition& own = graph.transitions[index];
    const auto [way, to] = own.destination;
    if (way == Destination::Kind::nothing) continue;
    v1::Graph::Transition& transition = *message.add_transitions();
    transition.mutable_from()->set_kind(kind);
    transition.mutable_from()->set_index(from);
    const End::Kind node = way == Destination::Kind::state ? End::KIND_STATE : End::KIND_MACHINE;
    transition.mutable_to()->set_kind(way == Destination::Kind::exit ? End::KIND_EXIT : node);
    transition.mutable_to()->set_index(way == Destination::Kind::exit ? machine : to);
    transition.set_conditions(valid_utf8(describe(own.clauses.front())));
    transition.set_disabled(!std::ranges::binary_search(enabled, index));
    transition.set_origin(valid_utf8(to_string(own.origin)));
    const controller::Timing timing = own.timing.value_or(controller::Timing());
    if (timing.has_exit_time) transition.set_exit_time(static_cast<float>(timing.exit_time));
    transition.set_duration(static_cast<float>(timing.duration));
    transition.set_fixed_duration(timing.has_fixed_duration);
  }
}

void add_machine(v1::Graph& message, const Graph& graph, Index index) {
  const controller::Machine& own = graph.machines[index];
  v1::Graph::Machine& machine = *message.add_machines();
  machine.set_name(valid_utf8(unity_name(own)));
  if (own.parent) machine.set_parent(*own.parent);
  fill(*machine.mutable_position(), own.position);
  for (const controller::Point& point : own.node_positions) fill(*machine.add_nodes(), point);
  if (const Index first = default_state(graph, own); first != controller::k_none) machine.set_default_state(first);
  add_transitions(message, graph, End::KIND_ANY_STATE, index, own.any_state_transitions, index);
  add_transitions(message, graph, End::KIND_ENTRY, index, own.entry_transitions, index);
  add_transitions(message, graph, End::KIND_MACHINE, index, own.transitions, own.parent.value_or(index));
}

void add_ranges(v1::Graph& message, const Graph& graph) {
  std::map<std::string_view, controller::Point> ranges;
  const auto widen = [&](std::string_view parameter, double value) -> const controller::Point& {
    controller::Point& range = ranges.try_emplace(parameter, controller::Point{0, 1}).first->second;
    return range = {std::min(range[0], value), std::max(range[1], value)};
  };
  for (const controller::Transition& transition : graph.transitions) {
    for (const controller::Condition& condition : transition.clauses.front())
      widen(condition.parameter, condition.threshold);
  }
  for (const controller::BlendTree& tree : graph.blend_trees) {
    const size_t axes = axis_count(*tree.type);
    for (const controller::BlendChild& child : tree.children) {
      for (size_t axis = 0; axis < axes; ++axis)
        widen(tree.parameters[axis], axes == 1 ? child.threshold : child.position[axis]);
    }
  }
  for (const controller::Parameter& own : graph.parameters)
    fill(*message.add_ranges(), widen(own.name, own.default_value()));
}

}  // namespace

void fill(v1::Graph::Point& message, const controller::Point& point) {
  message.set_x(static_cast<float>(point[0]));
  message.set_y(static_cast<float>(point[1]));
}

void fill(v1::Graph& message, const Graph& graph) {
  for (const controller::Layer& own : graph.layers) {
    v1::Graph::Layer& layer = *message.add_layers();
    layer.set_machine(own.synced_to ? graph.layers[*own.synced_to].machine : own.machine);
    layer.set_additive(own.is_additive);
    layer.set_mask(name_of(graph, own.mask));
  }
  add_ranges(message, graph);
  for (Index index = 0; index < graph.machines.size(); ++index) add_machine(message, graph, index);
  for (Index index = 0; index < graph.states.size(); ++index) {
    const controller::State& own = graph.states[index];
    v1::Graph::State& state = *message.add_states();
    state.set_name(valid_utf8(unity_name(own)));
    state.set_machine(own.machine);
    fill(*state.mutable_position(), own.position);
    state.set_motion(name_of(graph, own.motion.value_or(Link())));
    state.set_speed(static_cast<float>(own.speed));
    state.set_writes_defaults(own.writes_defaults.value_or(false));
    state.set_origin(valid_utf8(to_string(own.origin)));
    add_transitions(message, graph, End::KIND_STATE, index, own.transitions, own.machine);
  }
}

}  // namespace sinew::rpc
