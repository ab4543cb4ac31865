#include "worker/runtime/transitions.hpp"

#include <algorithm>
#include <utility>

#include "worker/runtime/timing.hpp"

namespace sinew::runtime {
namespace {

using controller::Comparison;
using controller::Destination;
using controller::Interruption;

bool all_hold(const Status& status, const Transition& transition) {
  for (const Condition& condition : transition.conditions) {
    if (!holds(status, condition)) return false;
  }
  return true;
}

// `pass` gets each transition on the way, or k_none where an Exit has none.
template <typename Pass>
Index follow_route(const Status& status, Index machine, Destination destination, Pass pass) {
  constexpr size_t k_longest_route = 4 * controller::k_deepest_machine;
  const Program& program = *status.program;
  for (size_t hop = 0; hop < k_longest_route && destination.kind != Destination::Kind::nothing; ++hop) {
    if (destination.kind == Destination::Kind::state) return destination.index;
    const bool leaves = destination.kind == Destination::Kind::exit && program.machines[machine].parent != k_none;
    if (destination.kind == Destination::Kind::machine) machine = destination.index;
    const Machine& own = program.machines[machine];
    const std::vector<Index>& list = leaves ? own.exit_transitions : own.entry_transitions;
    if (leaves) machine = own.parent;
    const auto way = std::ranges::find_if(list, [&](Index i) { return all_hold(status, program.transitions[i]); });
    if (way == list.end()) {
      if (leaves) pass(k_none);
      return program.machines[machine].default_state;
    }
    pass(*way);
    destination = program.transitions[*way].destination;
  }
  return k_none;
}

class LayerUpdate {
 public:
  LayerUpdate(Status& status, Index layer, float seconds, Observer* observer)
      : m_status(status),
        m_program(*status.program),
        m_index(layer),
        m_layer(m_program.layers[layer]),
        m_own(status.layers[layer]),
        m_phase(m_own.phase),
        m_seconds(seconds),
        m_observer(observer) {}

  void run() {
    m_own.handover = {};
    if (m_phase.current.state == k_none) return start();
    advance(m_status, m_phase.current, m_seconds);
    bool has_arrived = false;
    if (m_phase.is_in_transition()) {
      advance(m_status, m_phase.next, m_seconds);
      m_phase.elapsed += m_seconds;
      has_arrived = arrive();
    }
    if (m_status.is_follower) return adopt();
    if (m_own.request.state != k_none) return take_request();
    if (try_list(m_layer.any_state_transitions, m_phase.current, true) || has_arrived) return;
    if (m_phase.is_in_transition()) return interrupt();
    try_own(m_phase.current);
  }

 private:
  void start() {
    if (m_status.is_follower) return adopt();
    if (m_own.request.state != k_none && m_own.request.duration <= 0) return take_request();
    const Destination entry{Destination::Kind::machine, m_layer.machine};
    if (resolve(m_status, m_layer.machine, entry) == k_none) {
      if (m_own.request.state != k_none) take_request();
      return;
    }
    begin({take_route(m_layer.machine, entry)}, k_none, 1);
    m_own.entered = {m_own.entered[1], k_none};
    if (m_own.request.state != k_none) return take_request();
    // An exit time of 0 waits for the second update.
    const double tested = std::exchange(m_phase.current.tested, 0);
    if (!try_list(m_layer.any_state_transitions, m_phase.current, true) && !try_own(m_phase.current))
      m_phase.current.tested = tested;
  }

  bool arrive() {
    if (m_phase.elapsed < m_phase.duration * (1 - 1e-6F)) return false;
    m_phase = {m_phase.next};
    m_phase.current.is_untested = true;
    return true;
  }

  void adopt() {
    if (!std::exchange(m_own.has_incoming, false)) return;
    // The pose to freeze is the authority's, whose drivers may since have changed how fast these clocks run.
    if (m_own.earlier.current.state == k_none) m_own.earlier = m_phase;
    m_phase = m_own.incoming;
    m_own.handover = m_own.incoming_handover;
    const Clock& heading = m_phase.heading();
    if (m_observer != nullptr && heading.state != k_none &&
        (heading.is_new || heading.state != m_own.earlier.heading().state))
      m_observer->moved({m_index, m_own.earlier.heading().state, heading.state, k_none, m_phase.duration});
  }

  void take_request() { begin(std::exchange(m_own.request, {}), k_none, 1); }

  void interrupt() {
    if (m_phase.transition == k_none) return;
    const Interruption source = m_program.transitions[m_phase.transition].timing.interruption;
    if (source == Interruption::none) return;
    const bool is_source_first = source == Interruption::source || source == Interruption::source_then_destination;
    if (try_own(is_source_first ? m_phase.current : m_phase.next) || source < Interruption::source_then_destination)
      return;
    try_own(is_source_first ? m_phase.next : m_phase.current);
  }

  bool try_own(const Clock& clock) { return try_list(m_program.states[clock.state].transitions, clock, false); }

  bool try_list(const std::vector<Index>& list, const Clock& clock, bool is_any_state) {
    const Index running = m_phase.transition;
    for (const Index index : list) {
      if ((index != running || is_any_state) && all_hold(m_status, m_program.transitions[index]) &&
          try_one(index, clock, is_any_state))
        return true;
      if (index == running && m_program.transitions[index].timing.has_ordered_interruption) break;
    }
    return false;
  }

  // Its conditions hold.
  [[gnu::noinline]] bool try_one(Index index, const Clock& clock, bool is_any_state) {
    const Transition& transition = m_program.transitions[index];
    const controller::Timing& timing = transition.timing;
    const std::optional<float> share = timing.has_exit_time ? reach_exit_time(m_status, clock, timing.exit_time) : 1;
    if (!share) return false;
    const State& source = m_program.states[clock.state];
    const Index machine = is_any_state ? m_layer.machine : source.machine;
    const Index destination = resolve(m_status, machine, transition.destination);
    if (destination == k_none || (is_any_state && !timing.can_go_to_self && destination == m_phase.heading().state))
      return false;

    if (timing.has_exit_time) {
      const bool has_lapsed = !m_status.motion_of(m_index, clock.state).loops && clock.tested >= timing.exit_time;
      assume(Assumption::late_exit_time, has_lapsed && !transition.conditions.empty());
      assume(Assumption::own_clock,
             clock.reversed > 0 || source.speed < 0 || source.parameter(controller::Drive::time) != k_none);
    }
    pass(index);
    take_route(machine, transition.destination);
    const double duration = timing.duration * (timing.has_fixed_duration ? 1 : seconds_of(m_status, clock.state));
    begin({destination, static_cast<float>(std::min(duration, k_largest_float)), static_cast<float>(timing.offset)},
          index, *share);
    return true;
  }

  void assume(Assumption assumption, bool matters) {
    if (matters) m_assumptions.set(static_cast<size_t>(assumption));
  }

  void pass(Index transition) {
    if (transition == k_none) return assume(Assumption::parent_default, true);
    for (const Condition& condition : m_program.transitions[transition].conditions) {
      if (m_program.parameters[condition.parameter].type != controller::ParameterType::trigger) continue;
      assume(Assumption::shared_trigger, std::exchange(m_status.parameters[condition.parameter].is_consumed, true));
      m_status.has_consumed = true;
    }
    if (m_observer != nullptr) m_observer->passed(transition);
  }

  Index take_route(Index machine, Destination destination) {
    return follow_route(m_status, machine, destination, [&](Index transition) { pass(transition); });
  }

  // The destination plays `share` of the update.
  void begin(const Request& request, Index transition, float share) {
    const bool interrupts = m_phase.is_in_transition();
    assume(Assumption::interruption, interrupts);
    m_own.earlier = m_phase;
    Clock& next = m_phase.next = start_clock(request.state, request.offset);
    advance(m_status, next, m_seconds * share);
    next.tested = std::nextafter(next.tested, -INFINITY);
    next.is_new = next.is_untested = true;
    m_phase.transition = transition;
    m_phase.elapsed = m_seconds * share;
    m_phase.duration = m_phase.current.state != k_none && request.duration > 0 ? request.duration : 0;
    m_phase.is_frozen = interrupts;
    const float duration = m_phase.duration;
    m_own.handover = arrive() ? Handover{false, interrupts ? 0 : 1 - share} : Handover{interrupts};
    m_own.entered[1] = request.state;
    m_own.has_changed_phase = m_status.has_entered = true;
    if (m_observer != nullptr)
      m_observer->moved({m_index, m_own.earlier.heading().state, request.state, transition, duration, m_assumptions});
  }

  Status& m_status;
  const Program& m_program;
  Index m_index;
  const Layer& m_layer;
  LayerStatus& m_own;
  Phase& m_phase;
  float m_seconds;
  Observer* m_observer;
  Assumptions m_assumptions;
};

}  // namespace

bool holds(const Status& status, const Condition& condition) {
  if (condition.parameter == k_none) return false;
  const double value = status.values[condition.parameter];
  switch (condition.comparison) {
    case Comparison::is_true: return value != 0;
    case Comparison::is_false: return value == 0;
    case Comparison::greater: return value > condition.threshold;
    case Comparison::less: return value < condition.threshold;
    case Comparison::equal: return value == condition.threshold;
    default: return value != condition.threshold;
  }
}

std::optional<float> reach_exit_time(const Status& status, const Clock& clock, double exit_time) {
  const bool loops = status.motion_of(status.program->states[clock.state].layer, clock.state).loops;
  double next = exit_time;
  if (exit_time < 1 || (exit_time == 1 && loops)) {
    next += std::max(0.0, std::floor(clock.tested - exit_time) + 1);
  } else if (loops && exit_time <= clock.tested) {
    return std::nullopt;
  }
  const double beyond = clock.distance() - next;
  if (beyond < 0) return std::nullopt;
  const double step = std::abs(double{clock.time} - clock.previous);
  return beyond < step ? static_cast<float>(beyond / step) : 1;
}

Index resolve(const Status& status, Index machine, Destination destination) {
  return follow_route(status, machine, destination, [](Index /*transition*/) {});
}

void run_layer(Status& status, Index layer, float seconds, Observer* observer) {
  LayerUpdate(status, layer, seconds, observer).run();
}

void clear_consumed_triggers(Status& status) {
  if (!std::exchange(status.has_consumed, false)) return;
  for (Index i = 0; i < status.parameters.size(); ++i) {
    if (std::exchange(status.parameters[i].is_consumed, false)) status.store(i, 0);
  }
}

}  // namespace sinew::runtime
