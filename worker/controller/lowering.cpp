#include "worker/controller/lowering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace sinew::controller {
namespace {

// Engines often treat the tiny numbers next to zero as zero, so those are stepped over.
double next_float(double value, float direction) {
  const float next = std::nextafter(static_cast<float>(value), direction * INFINITY);
  return std::abs(next) < std::numeric_limits<float>::min() ? direction * std::numeric_limits<float>::min() : next;
}

class TransitionLowering {
 public:
  explicit TransitionLowering(Graph& graph) : m_graph(graph), m_original(std::move(graph.transitions)) {
    m_graph.transitions.clear();
  }

  void run() {
    for (Index index = 0; index < m_graph.states.size(); ++index) {
      std::vector<Index> lowered;
      inherit(index, m_graph.states[index].machine, lowered);
      for (const Index transition : m_graph.states[index].transitions) expand(transition, lowered);
      m_graph.states[index].transitions = std::move(lowered);
    }
    for (Machine& machine : m_graph.machines) {
      std::vector<Index> lowered;
      for (const Index transition : machine.any_state_transitions) {
        if (!machine.parent) expand(transition, lowered);
      }
      machine.any_state_transitions = std::move(lowered);
    }
  }

 private:
  // Outer machines come first, as the root's Any State comes before them all.
  void inherit(Index state, Index machine_index, std::vector<Index>& out) {
    const Machine& machine = m_graph.machines[machine_index];
    if (!machine.parent) return;
    inherit(state, *machine.parent, out);
    for (const Index transition : machine.any_state_transitions) {
      if (m_original[transition].destination != state || m_original[transition].can_go_to_self) expand(transition, out);
    }
  }

  void expand(Index index, std::vector<Index>& out) {
    Transition lowered = m_original[index];
    lowered.conditions.clear();
    std::vector<size_t> either_way;
    for (const auto& [parameter, comparison, threshold] : m_original[index].conditions) {
      const bool is_float = m_graph.parameters[parameter].type == ParameterType::floating;
      if (is_float && comparison == Comparison::equal) {
        lowered.conditions.push_back({parameter, Comparison::greater, next_float(threshold, -1)});
        lowered.conditions.push_back({parameter, Comparison::less, next_float(threshold, 1)});
        continue;
      }
      if (is_float && comparison == Comparison::not_equal) either_way.push_back(lowered.conditions.size());
      lowered.conditions.push_back({parameter, comparison, threshold});
    }

    const size_t variants = size_t{1} << std::min<size_t>(either_way.size(), 32);
    m_conditions += variants * lowered.conditions.size();
    if (m_graph.transitions.size() + variants > k_most_transitions || m_conditions > 10 * k_most_transitions) {
      throw InputError("limit", lowered.origin,
                       fmt::format("the controller needs more than the limit of {} transitions or {} conditions",
                                   k_most_transitions, 10 * k_most_transitions),
                       "each `!=` on a float doubles a transition, and a sub-machine's Any State makes one a state");
    }
    for (size_t variant = 0; variant < variants; ++variant) {
      for (size_t i = 0; i < either_way.size(); ++i) {
        lowered.conditions[either_way[i]].comparison = (variant >> i & 1) != 0 ? Comparison::greater : Comparison::less;
      }
      out.push_back(static_cast<Index>(m_graph.transitions.size()));
      m_graph.transitions.push_back(lowered);
    }
  }

  Graph& m_graph;
  std::vector<Transition> m_original;
  size_t m_conditions = 0;
};

void order_thresholds(BlendTree& tree) {
  if (tree.type != BlendType::simple_1d || tree.children.size() < 2) return;
  std::ranges::stable_sort(tree.children, {}, &BlendChild::x);
  if (!tree.has_automatic_thresholds) return;
  const double low = tree.children.front().x.value_or(0);
  const double high = tree.children.back().x.value_or(0);
  const double step = (high > low ? high - low : 1) / static_cast<double>(tree.children.size() - 1);
  for (size_t i = 0; i < tree.children.size(); ++i) tree.children[i].x = low + step * static_cast<double>(i);
}

// The later key wins.
void merge_keys(Curve& curve) {
  const auto single_precision_time = [](const Key& key) { return static_cast<float>(key.time); };
  std::ranges::reverse(curve.keys);
  curve.keys.erase(std::ranges::unique(curve.keys, {}, single_precision_time).begin(), curve.keys.end());
  std::ranges::reverse(curve.keys);
}

}  // namespace

Graph lower_for_unity(Graph graph) {
  TransitionLowering(graph).run();
  std::ranges::for_each(graph.blend_trees, order_thresholds);
  for (Clip& clip : graph.clips) std::ranges::for_each(clip.curves, merge_keys);
  return graph;
}

}  // namespace sinew::controller
