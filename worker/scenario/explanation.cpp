#include "worker/scenario/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "worker/base/text.hpp"
#include "worker/runtime/transitions.hpp"
#include "worker/scenario/words.hpp"

namespace sinew::scenario {
namespace {

using controller::Destination;
using runtime::Phase;
using runtime::Status;

// A transition out of a state, muted or not.
struct Way {
  Index transition;
  Index machine;
  bool is_any_state;
};

class Explainer {
 public:
  Explainer(const Simulation& simulation, Index state)
      : m_simulation(simulation),
        m_program(simulation.program()),
        m_graph(m_program.graph),
        m_wanted(state),
        m_layer(m_program.states[state].layer) {}

  std::vector<std::string> explain() {
    const Status& now = m_simulation.animator.status();
    const Phase& phase = now.layers[m_layer].phase;
    if (phase.current.state == k_none)
      return {m_simulation.frames == 0 ? "no time has passed; call step() first" : "the layer has no default state"};

    const Simulation::Departure& last = m_simulation.departures[m_layer];
    const Index left = last.phase.heading().state;
    if (left == m_wanted)
      m_lines.push_back(fmt::format("it was in {}, and left at {:.3f} s", name(m_wanted), last.time));
    if (left != k_none && left != m_wanted) {
      Status then = now;
      then.values = last.values;
      explain_ways(then, last.phase, m_wanted, &last);
    }
    const size_t earlier = m_lines.size();
    explain_ways(now, phase, m_wanted, nullptr);
    if (m_lines.size() == earlier && (earlier == 0 || left == m_wanted)) explain_distance(now, phase);
    return std::move(m_lines);
  }

 private:
  std::string name(Index state) const { return m_program.state_name(state); }

  std::vector<Way> ways_from(Index state, bool includes_any_state) const {
    std::vector<Way> ways;
    const Index root = m_program.layers[m_layer].machine;
    for (const Index index : includes_any_state ? m_graph.machines[root].any_state_transitions : std::vector<Index>())
      ways.push_back({index, root, true});
    for (const Index index : m_graph.states[state].transitions)
      ways.push_back({index, m_graph.states[state].machine, false});
    return ways;
  }

  // Whatever the parameters.
  std::set<Index> ends_of(const Way& way) const {
    std::set<Index> ends;
    std::set<std::pair<Index, Destination>> seen;
    std::vector<std::pair<Index, Destination>> open = {{way.machine, m_graph.transitions[way.transition].destination}};
    while (!open.empty()) {
      auto [machine, destination] = open.back();
      open.pop_back();
      if (destination.kind == Destination::Kind::state) ends.insert(destination.index);
      if (destination.kind <= Destination::Kind::state || !seen.emplace(machine, destination).second) continue;
      const bool leaves = destination.kind == Destination::Kind::exit && m_program.machines[machine].parent != k_none;
      const runtime::Machine& own =
          m_program.machines[destination.kind == Destination::Kind::machine ? machine = destination.index : machine];
      if (leaves) machine = own.parent;
      bool is_certain = false;
      for (const Index index : leaves ? own.exit_transitions : own.entry_transitions) {
        if (!is_certain) open.emplace_back(machine, m_program.transitions[index].destination);
        is_certain |= m_program.transitions[index].conditions.empty();
      }
      if (!is_certain) ends.insert(m_program.machines[machine].default_state);
    }
    ends.erase(k_none);
    return ends;
  }

  std::vector<std::string> unmet_needs(const Status& status, const runtime::Clock& clock, Index index) const {
    const runtime::Transition& transition = m_program.transitions[index];
    std::vector<std::string> needs;
    for (size_t i = 0; i < transition.conditions.size(); ++i) {
      const runtime::Condition& condition = transition.conditions[i];
      const controller::Condition& written = m_graph.transitions[index].clauses[0][i];
      if (holds(status, condition)) continue;
      needs.push_back(
          condition.parameter == k_none
              ? fmt::format("{}, which no parameter can meet", describe(controller::Clause{written}))
              : fmt::format("{} ({} is {})", describe(controller::Clause{written}), written.parameter,
                            parameter_text(m_program, condition.parameter, status.values[condition.parameter])));
    }
    if (transition.timing.has_exit_time && !reach_exit_time(status, clock, transition.timing.exit_time))
      needs.push_back(fmt::format("to cross exit time {:g} ({} is at {:.3g})", transition.timing.exit_time,
                                  name(clock.state), clock.distance()));
    return needs;
  }

  std::string obstacle(const Status& status, const Phase& phase, const Way& way, Index target,
                       const Simulation::Departure* past) const {
    const controller::Transition& written = m_graph.transitions[way.transition];
    const std::vector<Index>& usable = way.is_any_state ? m_program.layers[m_layer].any_state_transitions
                                                        : m_program.states[phase.heading().state].transitions;
    if (written.is_muted) return "is muted";
    if (written.clauses[0].empty() && !written.timing->has_exit_time) return "has neither a condition nor an exit time";
    if (std::ranges::count(usable, way.transition) == 0) return "is silenced by another's solo";
    const std::vector<std::string> needs =
        unmet_needs(status, way.is_any_state ? phase.current : phase.heading(), way.transition);
    if (!needs.empty()) return "needs " + join(needs, " and ");
    if (const Index end = resolve(status, way.machine, written.destination); end != target)
      return end == k_none ? "leads to no state" : "leads through Entry or Exit to " + name(end);
    if (past != nullptr)
      return past->transition == k_none ? "was overruled by play or cross_fade"
                                        : "was ready, but comes after the one that was taken";
    if (phase.is_in_transition())
      return fmt::format("must wait for the transition that is running ({:.0f}% done)", 100 * phase.progress());
    return "is ready, and needs another step";
  }

  void explain_ways(const Status& status, const Phase& phase, Index target, const Simulation::Departure* past) {
    constexpr size_t k_most_lines = 8;
    const Index from = phase.heading().state;
    for (const Way& way : ways_from(from, true)) {
      if (m_lines.size() >= k_most_lines || !ends_of(way).contains(target)) continue;
      m_lines.push_back(fmt::format(
          "{}{} -> {} ({}) {}", past != nullptr ? fmt::format("at {:.3f} s, ", past->time) : "",
          way.is_any_state ? "Any State" : name(from), name(target),
          to_string(m_graph.transitions[way.transition].origin), obstacle(status, phase, way, target, past)));
    }
  }

  void explain_distance(const Status& status, const Phase& phase) {
    const Index start = phase.heading().state;
    std::map<Index, Index> before = {{start, k_none}};
    std::vector<Index> reached = {start};
    for (size_t i = 0; i < reached.size() && !before.contains(m_wanted); ++i) {
      for (const Way& way : ways_from(reached[i], i == 0)) {
        for (const Index end : ends_of(way)) {
          if (before.emplace(end, reached[i]).second) reached.push_back(end);
        }
      }
    }
    if (!before.contains(m_wanted))
      return m_lines.push_back(fmt::format("no transitions lead from {} to {}", name(start), name(m_wanted)));
    std::vector<std::string> path;
    Index next = m_wanted;
    for (Index state = m_wanted; state != start; state = before[state]) path.push_back(name(next = state));
    path.push_back(name(start));
    std::ranges::reverse(path);
    m_lines.push_back("the shortest way there is " + shorten(join(path, " -> "), 300));
    explain_ways(status, phase, next, nullptr);
  }

  const Simulation& m_simulation;
  const runtime::Program& m_program;
  const controller::Graph& m_graph;
  Index m_wanted;
  Index m_layer;
  std::vector<std::string> m_lines;
};

}  // namespace

std::vector<std::string> explain_absence(const Simulation& simulation, Index state) {
  return Explainer(simulation, state).explain();
}

std::vector<std::string> recent_history(const Simulation& simulation) {
  std::vector<std::string> lines;
  if (const size_t hidden = simulation.transition_count - simulation.history.size(); hidden > 0)
    lines.push_back(fmt::format("({} earlier)", hidden));
  for (const Happening& happening : simulation.history)
    lines.push_back(fmt::format("{:.3f} s  {}", happening.time, describe(simulation.program(), happening)));
  return lines;
}

}  // namespace sinew::scenario
