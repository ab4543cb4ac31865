#include "worker/controller/lowering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>
#include <utility>

namespace sinew::controller {
namespace {

class TransitionLowering {
 public:
  explicit TransitionLowering(Graph& graph) : m_graph(graph), m_original(std::exchange(graph.transitions, {})) {
    graph.transitions.reserve(m_original.size());
    for (const Parameter& parameter : graph.parameters) m_types.emplace(parameter.name, parameter.type);
  }

  void run() {
    for (Index index = 0; index < m_graph.states.size(); ++index) {
      std::vector<Index> inherited;
      inherit(index, m_graph.states[index].machine, inherited);
      std::vector<Index>& own = m_graph.states[index].transitions;
      own.insert(own.begin(), inherited.begin(), inherited.end());
      expand(own);
    }
    for (Machine& machine : m_graph.machines) {
      if (machine.parent) machine.any_state_transitions.clear();
      for (std::vector<Index>* list :
           {&machine.any_state_transitions, &machine.entry_transitions, &machine.transitions})
        expand(*list);
    }
  }

 private:
  // Outer machines come first, as the root's Any State comes before them all.
  void inherit(Index state, Index machine_index, std::vector<Index>& out) {
    const Machine& machine = m_graph.machines[machine_index];
    if (!machine.parent) return;
    inherit(state, *machine.parent, out);
    for (const Index index : machine.any_state_transitions) {
      const Transition& transition = m_original[index];
      if (transition.destination != Destination{Destination::Kind::state, state} || transition.timing->can_go_to_self)
        out.push_back(index);
    }
  }

  void expand(std::vector<Index>& list) {
    for (const Index index : std::exchange(list, {})) {
      Transition& original = m_original[index];
      original.written_as = index;
      for (const Clause& clause : original.clauses) expand(original, clause, list);
    }
  }

  void expand(const Transition& original, const Clause& clause, std::vector<Index>& out) {
    Clause lowered;
    std::vector<size_t> either_way;
    for (const Condition& condition : clause) {
      const auto& [parameter, comparison, threshold, is_verbatim] = condition;
      const ParameterType type = is_verbatim ? ParameterType::integer : m_types.at(parameter);
      const bool is_float_equality = type == ParameterType::floating && comparison == Comparison::equal;
      if (is_float_equality || comparison == Comparison::at_least)
        lowered.push_back({parameter, Comparison::greater, next_value(threshold, -1, type)});
      if (is_float_equality || comparison == Comparison::at_most)
        lowered.push_back({parameter, Comparison::less, next_value(threshold, 1, type)});
      if (is_float_equality || comparison >= Comparison::at_least) continue;
      if (type == ParameterType::floating && comparison == Comparison::not_equal) either_way.push_back(lowered.size());
      lowered.push_back(condition);
    }

    const size_t variants = size_t{1} << std::min<size_t>(either_way.size(), 32);
    m_conditions += variants * lowered.size();
    if (m_graph.transitions.size() + variants > k_most_transitions || m_conditions > 10 * k_most_transitions) {
      throw InputError("limit", original.origin,
                       fmt::format("the controller needs more than the limit of {} transitions or {} conditions",
                                   k_most_transitions, 10 * k_most_transitions),
                       "each `!=` on a float doubles a transition, and a sub-machine's Any State makes one a state");
    }
    for (size_t variant = 0; variant < variants; ++variant) {
      for (size_t i = 0; i < either_way.size(); ++i) {
        lowered[either_way[i]].comparison = (variant >> i & 1) != 0 ? Comparison::greater : Comparison::less;
      }
      out.push_back(append(m_graph.transitions, {static_cast<const Part&>(original),
                                                 original.layer,
                                                 original.destination,
                                                 {lowered},
                                                 original.timing,
                                                 original.is_solo,
                                                 original.is_muted,
                                                 original.written_as}));
    }
  }

  Graph& m_graph;
  std::vector<Transition> m_original;
  std::unordered_map<std::string_view, ParameterType> m_types;
  size_t m_conditions = 0;
};

// Thresholds that are even already, but for rounding, stay as Unity made them.
void order_thresholds(BlendTree& tree) {
  const auto [low, high] = *(tree.range = tree.range.value_or(natural_range(tree)));
  if (tree.type != BlendType::simple_1d || tree.children.size() < 2) return;
  std::ranges::stable_sort(tree.children, {}, &BlendChild::threshold);
  for (size_t i = 0; tree.has_automatic_thresholds && i < tree.children.size(); ++i) {
    const double even = low + (high - low) / static_cast<double>(tree.children.size() - 1) * static_cast<double>(i);
    if (std::abs(tree.children[i].threshold - even) > 1e-6 * (std::abs(low) + std::abs(high)))
      tree.children[i].threshold = even;
  }
}

}  // namespace

// Engines often treat the tiny numbers next to zero as zero, so those are stepped over.
double next_value(double value, int direction, ParameterType type) {
  if (type != ParameterType::floating) return direction > 0 ? std::floor(value) + 1 : std::ceil(value) - 1;
  const auto side = static_cast<float>(direction);
  const float next = std::nextafter(static_cast<float>(value), side * INFINITY);
  return std::abs(next) < std::numeric_limits<float>::min() ? side * std::numeric_limits<float>::min() : next;
}

Graph lower_for_unity(Graph graph, bool writes_defaults) {
  TransitionLowering(graph).run();
  const std::vector<bool> flags = find_write_defaults(graph, writes_defaults);
  for (size_t i = 0; i < flags.size(); ++i) graph.states[i].writes_defaults = flags[i];
  std::ranges::for_each(graph.blend_trees, order_thresholds);
  std::ranges::for_each(graph.clips, align_keys);
  return graph;
}

}  // namespace sinew::controller
