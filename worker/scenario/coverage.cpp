#include "worker/scenario/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sinew::scenario {

Visits no_visits(const runtime::Program& program) {
  size_t transitions = 0;
  for (const controller::Transition& transition : program.graph.transitions)
    transitions = std::max<size_t>(transitions, transition.written_as + 1);
  return {std::vector<bool>(program.states.size()), std::vector<bool>(transitions)};
}

Coverage measure_coverage(std::string controller, const runtime::Program& program, const Visits& visits) {
  const controller::Graph& graph = program.graph;
  Coverage coverage{std::move(controller), static_cast<uint32_t>(program.states.size())};
  std::vector<bool> is_counted(visits.transitions.size());
  const auto count = [&](const std::vector<Index>& list, Index layer, const std::string& from) {
    for (const Index index : list) {
      const controller::Transition& own = graph.transitions[index];
      if (is_counted[own.written_as]) continue;
      is_counted[own.written_as] = true;
      ++coverage.transitions;
      if (visits.transitions[own.written_as]) continue;
      coverage.gaps.push_back(
          {false, own.written_as,
           fmt::format("{}: {} -> {}", graph.layers[layer].name, from, describe(graph, own.destination)), own.origin});
    }
  };
  for (Index state = 0; state < program.states.size(); ++state) {
    const Index layer = program.states[state].layer;
    const std::string name = program.state_name(state);
    if (!visits.states[state])
      coverage.gaps.push_back({true, state, graph.layers[layer].name + ": " + name, graph.states[state].origin});
    count(program.states[state].transitions, layer, name);
  }
  for (Index layer = 0; layer < program.layers.size(); ++layer)
    count(program.layers[layer].any_state_transitions, layer, "Any State");
  for (Index machine = 0; machine < program.machines.size(); ++machine) {
    const controller::Machine& own = graph.machines[machine];
    count(program.machines[machine].entry_transitions, own.layer, own.parent ? own.name + "'s Entry" : "Entry");
    count(program.machines[machine].exit_transitions, own.layer, own.name);
  }
  return coverage;
}

}  // namespace sinew::scenario
