#include "worker/controller/graph.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"

namespace sinew::controller {

Index add_layer(Graph& graph, const Part& part) {
  Machine root{{part.name, part.origin}};
  root.layer = static_cast<Index>(graph.layers.size());
  return append(graph.layers, {part, append(graph.machines, std::move(root))});
}

std::string unity_name(const Part& node) {
  std::string name = node.name;
  std::ranges::replace(name, '.', '_');
  return node.shown_as.value_or(name);
}

std::string asset_name(const Graph& graph, const Part& asset) {
  return asset.shown_as.value_or(graph.asset_key.value + asset.name);
}

std::string path_of(const Graph& graph, const State& state) {
  std::string path = state.name;
  for (const Machine* machine = &graph.machines[state.machine]; machine->parent;
       machine = &graph.machines[*machine->parent]) {
    path.insert(0, machine->name + "/");
  }
  return path;
}

std::string describe(const Graph& graph, const Destination& destination) {
  switch (destination.kind) {
    case Destination::Kind::state: return graph.states[destination.index].name;
    case Destination::Kind::machine: return graph.machines[destination.index].name;
    case Destination::Kind::exit: return "Exit";
    default: return "nothing";
  }
}

std::string describe(const Clause& clause) {
  std::vector<std::string> parts;
  for (const auto& [parameter, comparison, threshold, is_verbatim] : clause) {
    constexpr std::array k_signs = {"", "!", ">", "<", "==", "!=", ">=", "<="};
    const char* sign = k_signs[static_cast<size_t>(comparison)];
    parts.push_back(comparison <= Comparison::is_false
                        ? sign + parameter
                        : fmt::format("{} {} {}", parameter, sign, stored_number(threshold)));
  }
  return join(parts, " && ");
}

bool suits(const Condition& condition, ParameterType type) {
  switch (condition.comparison) {
    case Comparison::is_true: return type >= ParameterType::boolean;
    case Comparison::is_false: return type == ParameterType::boolean;
    case Comparison::equal:
    case Comparison::not_equal:
      return type == ParameterType::integer || (type == ParameterType::floating && !condition.is_verbatim);
    default: return type <= ParameterType::integer;
  }
}

std::vector<Index> enabled_transitions(const Graph& graph, std::vector<Index> list) {
  const bool has_solo = std::ranges::any_of(list, [&](Index i) { return graph.transitions[i].is_solo; });
  std::erase_if(list,
                [&](Index i) { return graph.transitions[i].is_muted || (has_solo && !graph.transitions[i].is_solo); });
  return list;
}

Index first_state(const Graph& graph, const Machine& machine) {
  if (!machine.states.empty()) return machine.states.front();
  for (const Index child : machine.machines) {
    if (const Index state = default_state(graph, graph.machines[child]); state != k_none) return state;
  }
  return k_none;
}

Index default_state(const Graph& graph, const Machine& machine) {
  return machine.chosen_default ? *machine.chosen_default : first_state(graph, machine);
}

Point natural_range(const BlendTree& tree) {
  if (tree.type != BlendType::simple_1d || tree.children.empty()) return {0, 1};
  const auto [low, high] = std::ranges::minmax_element(tree.children, {}, &BlendChild::threshold);
  const bool needs_room =
      tree.has_automatic_thresholds && tree.children.size() > 1 && low->threshold == high->threshold;
  return {low->threshold, high->threshold + (needs_room ? 1 : 0)};
}

std::vector<Index> trees_children_first(const Graph& graph, const CycleHandler& found_cycle) {
  enum class Visit : uint8_t { not_yet, open, done };
  std::vector<Visit> visits(graph.blend_trees.size());
  std::vector<size_t> next_child(visits.size());
  std::vector<Index> order;
  std::vector<Index> path;
  for (Index start = 0; start < visits.size(); ++start) {
    if (visits[start] == Visit::not_yet) path.push_back(start);
    while (!path.empty()) {
      const Index tree = path.back();
      const std::vector<BlendChild>& children = graph.blend_trees[tree].children;
      visits[tree] = Visit::open;
      if (next_child[tree] == children.size()) {
        visits[tree] = Visit::done;
        order.push_back(tree);
        path.pop_back();
        continue;
      }
      const BlendChild& child = children[next_child[tree]++];
      if (child.motion.kind != Link::Kind::blend_tree) continue;
      if (visits[child.motion.index] == Visit::open && found_cycle) found_cycle(child, path);
      if (visits[child.motion.index] == Visit::not_yet) path.push_back(child.motion.index);
    }
  }
  return order;
}

std::vector<bool> find_direct_states(const Graph& graph) {
  std::vector<bool> trees(graph.blend_trees.size());
  const auto is_direct = [&](const Link& motion) {
    return motion.kind == Link::Kind::blend_tree && trees[motion.index];
  };
  for (const Index index : trees_children_first(graph)) {
    const BlendTree& tree = graph.blend_trees[index];
    trees[index] = tree.type == BlendType::direct || std::ranges::any_of(tree.children, is_direct, &BlendChild::motion);
  }
  std::vector<bool> states;
  for (const State& state : graph.states) states.push_back(state.motion && is_direct(*state.motion));
  return states;
}

std::vector<bool> find_write_defaults(const Graph& graph, bool of_project) {
  std::vector<bool> flags = find_direct_states(graph);
  for (size_t i = 0; i < flags.size(); ++i) {
    const State& state = graph.states[i];
    const Layer& layer = graph.layers[graph.machines[state.machine].layer];
    flags[i] = state.writes_defaults.value_or(
        flags[i] || layer.writes_defaults.value_or(graph.writes_defaults.value_or(of_project)));
  }
  return flags;
}

}  // namespace sinew::controller
