#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "worker/base/text.hpp"
#include "worker/controller/vrchat.hpp"
#include "worker/lint/region.hpp"

namespace sinew::lint {
namespace {

using controller::Destination;
using controller::Transition;

constexpr size_t k_most_rivals = 200;  // Earlier clauses that one is compared with, which keeps the time linear.

struct Rival {
  const Transition* transition;
  Region region;
};

enum class Source : uint8_t { state, any_state, machine };

// One list of transitions, in the order that Unity tries them.
class ListChecker {
 public:
  ListChecker(Linter& linter, Owners owners, std::string from, Source source)
      : m_linter(linter),
        m_graph(linter.graph),
        m_owners(std::move(owners)),
        m_from(std::move(from)),
        m_source(source) {
    m_owners.insert(m_owners.begin(), nullptr);
  }

  // `any_state` is tried first. Returns the clauses that can keep later ones from firing.
  std::deque<Rival> check(const std::vector<Index>& list, const std::deque<Rival>& any_state = {},
                          Destination self = {}) {
    for (const Index index : enabled_transitions(m_graph, list)) {
      const Transition& transition = m_graph.transitions[index];
      m_owners.front() = &transition;
      if (can_fire(transition)) compare(transition, any_state, self);
    }
    return std::move(m_rivals);
  }

 private:
  void report(std::string_view code, const Transition& transition, std::string_view problem, std::string hint = {}) {
    m_linter.report(code, m_owners,
                    fmt::format("the transition from {} to `{}` {}", m_from,
                                shorten(describe(m_graph, transition.destination)), problem),
                    std::move(hint));
  }

  bool can_fire(const Transition& transition) {
    const auto [kind, index] = transition.destination;
    const bool is_dead_end = kind == Destination::Kind::machine && m_graph.machines[index].entry_transitions.empty() &&
                             default_state(m_graph, m_graph.machines[index]) == controller::k_none;
    if (kind == Destination::Kind::nothing || is_dead_end) {
      report("never-fires", transition, "leads to no state");
    } else if (transition.clauses.empty()) {
      report("never-fires", transition, "has a condition that is always false");
    } else if (transition.timing && !transition.timing->has_exit_time &&
               std::ranges::all_of(transition.clauses, &controller::Clause::empty)) {
      report("never-fires", transition, "has neither a condition nor an exit time, so Unity ignores it",
             "give it one; exit_time(0) leaves at once");
    } else {
      return true;
    }
    return false;
  }

  // While a cross-fade that can be interrupted runs, later transitions get their turn.
  static bool always_wins(const Transition& earlier, const Transition& later, Source source) {
    if (!earlier.timing) return true;
    const controller::Timing& timing = *earlier.timing;
    if (timing.has_exit_time && !(later.timing->has_exit_time && later.timing->exit_time == timing.exit_time))
      return false;
    if (timing.duration > 0 && !timing.has_ordered_interruption) return false;
    return source != Source::any_state || timing.can_go_to_self ||
           (earlier.destination == later.destination && !later.timing->can_go_to_self);
  }

  const Transition* find_winner(const Transition& transition, const Region& region, const std::deque<Rival>& any_state,
                                Destination self) const {
    for (const auto& [earlier, outer] : any_state) {
      const bool applies = earlier->destination != self || earlier->timing->can_go_to_self;
      if (outer.contains(region) && applies && always_wins(*earlier, transition, Source::state)) return earlier;
    }
    for (const auto& [earlier, outer] : m_rivals) {
      if (outer.contains(region) && always_wins(*earlier, transition, m_source)) return earlier;
    }
    return nullptr;
  }

  void compare(const Transition& transition, const std::deque<Rival>& any_state, Destination self) {
    const controller::Parameter* impossible = nullptr;
    const Transition* winner = nullptr;
    std::vector<Rival> live;
    bool is_unknown = false;
    for (const controller::Clause& clause : transition.clauses) {
      std::optional<Region> region = Region::of(clause, m_linter);
      if (!region) {
        is_unknown = true;
      } else if (region->impossible() != nullptr) {
        impossible = region->impossible();
      } else if (const Transition* earlier = find_winner(transition, *region, any_state, self)) {
        winner = earlier;
      } else {
        live.push_back({&transition, std::move(*region)});
      }
    }
    if (!live.empty() && m_source == Source::any_state) check_restart(transition);
    if (live.empty() && !is_unknown) report_dead(transition, winner, impossible);
    for (Rival& rival : live) m_rivals.push_back(std::move(rival));
    while (m_rivals.size() > k_most_rivals) m_rivals.pop_front();
  }

  void report_dead(const Transition& transition, const Transition* winner, const controller::Parameter* impossible) {
    if (winner == nullptr) {
      return report("contradictory-conditions", transition,
                    fmt::format("can never fire: no value of `{}` meets all its conditions", shorten(impossible->name)),
                    "all of a transition's conditions must hold; use `||` for either");
    }
    report("shadowed-transition", transition, "can never fire: whenever its conditions hold, an earlier one is taken",
           fmt::format("that is the one to `{}`, at {}", shorten(describe(m_graph, winner->destination)),
                       to_string(winner->origin)));
  }

  // A trigger is used up, and a behaviour may reset a parameter, which ends the loop.
  bool can_persist(const controller::Clause& clause, const controller::State& state) const {
    const auto resets = [&](const controller::Behaviour& behaviour, const std::string& parameter) {
      return controller::vrchat::type_of(behaviour) == nullptr ||
             std::ranges::any_of(behaviour.fields["parameters"].children,
                                 [&](const auto& entry) { return entry["name"].text == parameter; });
    };
    return std::ranges::none_of(clause, [&](const controller::Condition& condition) {
      const controller::Parameter* parameter = m_linter.find_parameter(condition.parameter);
      return parameter == nullptr || parameter->type == controller::ParameterType::trigger ||
             std::ranges::any_of(state.behaviours,
                                 [&](Index i) { return resets(m_graph.behaviours[i], condition.parameter); });
    });
  }

  // Restarting a still pose, or one whose time is a parameter, shows nothing.
  bool is_still(const controller::State& state) const {
    if (!state.motion || state.parameters[static_cast<size_t>(controller::Drive::time)].is_active) return true;
    const auto clips = m_linter.clips_of(*state.motion);
    const auto is_flat = [](const controller::Curve& curve) {
      return std::ranges::all_of(curve.keys, [&](const controller::Key& key) {
        return key.value == curve.keys[0].value && key.object == curve.keys[0].object;
      });
    };
    return clips && std::ranges::all_of(*clips, [&](const controller::Clip* clip) {
             return clip->events.empty() && std::ranges::all_of(clip->curves, is_flat);
           });
  }

  void check_restart(const Transition& transition) {
    const controller::Timing& timing = *transition.timing;
    if (!timing.can_go_to_self || timing.has_exit_time || transition.destination.kind != Destination::Kind::state)
      return;
    const controller::State& state = m_graph.states[transition.destination.index];
    if (state.behaviours.empty() && is_still(state)) return;
    if (std::ranges::none_of(transition.clauses,
                             [&](const controller::Clause& clause) { return can_persist(clause, state); }))
      return;
    report("any-state-loop", transition, "restarts that state for as long as its conditions hold",
           "turn off Can Transition To Self, which is `to_self`");
  }

  Linter& m_linter;
  const controller::Graph& m_graph;
  Owners m_owners;  // The first is the transition in hand.
  std::string m_from;
  Source m_source;
  std::deque<Rival> m_rivals;
};

}  // namespace

void check_transitions(Linter& linter) {
  const controller::Graph& graph = linter.graph;
  std::vector<std::deque<Rival>> any_states(graph.layers.size());
  for (const controller::Machine& machine : graph.machines) {
    const Owners owners = linter.owners_of(machine);
    std::deque<Rival> rivals =
        ListChecker(linter, owners, "Any State", Source::any_state).check(machine.any_state_transitions);
    if (!machine.parent) any_states[machine.layer] = std::move(rivals);
    ListChecker(linter, owners, "Entry", Source::machine).check(machine.entry_transitions);
    ListChecker(linter, owners, fmt::format("`{}`", shorten(machine.name)), Source::machine).check(machine.transitions);
  }
  for (Index index = 0; index < graph.states.size(); ++index) {
    const controller::State& state = graph.states[index];
    if (state.transitions.empty()) continue;
    ListChecker(linter, linter.owners_of(state), fmt::format("`{}`", shorten(state.name)), Source::state)
        .check(state.transitions, any_states[graph.machines[state.machine].layer], {Destination::Kind::state, index});
  }
}

}  // namespace sinew::lint
