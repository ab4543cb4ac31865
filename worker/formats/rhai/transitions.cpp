#include "worker/formats/rhai/transitions.hpp"

#include <algorithm>
#include <cmath>

#include "worker/base/text.hpp"

namespace sinew::rhai {
namespace {

using controller::Comparison;
using controller::ParameterType;
using controller::Timing;
using controller::Transition;

constexpr size_t k_most_joined = 32;  // Conditions in one expression, and alternatives in one statement.

std::string condition_text(const Script& script, const controller::Condition& condition) {
  const auto& [name, comparison, threshold, is_verbatim] = condition;
  const auto has_type = [&, &own = name](ParameterType type) { return script.parameter(own, type)[0] != '"'; };
  std::string variable = script.parameter(name);
  if (comparison <= Comparison::is_false && threshold == 0) {
    if (has_type(ParameterType::boolean)) return comparison == Comparison::is_true ? variable : "!" + variable;
    if (has_type(ParameterType::trigger) && comparison == Comparison::is_true) return variable;
  }
  const bool is_whole = has_type(ParameterType::integer) && threshold == std::trunc(threshold);
  if (comparison > Comparison::is_false &&
      (is_whole || (has_type(ParameterType::floating) && comparison <= Comparison::less))) {
    return fmt::format("{} {} {}", variable, std::array{">", "<", "==", "!="}[static_cast<size_t>(comparison) - 2],
                       number(threshold));
  }
  return fmt::format("condition({}, \"{}\", {})", variable,
                     controller::k_comparison_names[static_cast<size_t>(comparison)], number(threshold));
}

void add_conditions(const Script& script, std::span<const Transition* const> group, Pieces& calls) {
  std::vector<std::string> alternatives;
  for (const Transition* transition : group) {
    std::vector<std::string> parts;
    for (const controller::Condition& condition : transition->clauses[0])
      parts.push_back(condition_text(script, condition));
    if (parts.size() > k_most_joined) return calls.add("when_all({})", list(parts));
    if (!parts.empty()) alternatives.push_back(join(parts, " && "));
  }
  if (const std::string all = join(alternatives, " || "); all.size() <= 70)
    return calls.add_if(!all.empty(), "when({})", all);
  for (const std::string& alternative : alternatives)
    calls.add("{}({})", &alternative == alternatives.data() ? "when" : "or_when", alternative);
}

void add_timing(const Timing& timing, const Timing& usual, Pieces& calls) {
  // Files can hold negative times, which the usual calls refuse.
  Pieces negative;
  const auto time = [&](std::string_view name, double value) {
    negative.add_if(value < 0, "{}: {}", name, number(value));
    return number(std::max(value, 0.0));
  };
  if (timing.has_exit_time || differs(timing.exit_time, usual.exit_time))
    calls.add("{}exit_time({})", timing.has_exit_time ? "" : "no_", time("exit_time", timing.exit_time));
  if (timing.has_fixed_duration != usual.has_fixed_duration || differs(timing.duration, usual.duration)) {
    calls.add("duration{}({})", timing.has_fixed_duration ? "" : "_share", time("duration", timing.duration));
  }
  calls.add_if(!negative.items.empty(), "stored({})", map(negative.items));
  calls.add_if(timing.offset != 0, "offset({})", number(timing.offset));
  calls.add_if(timing.interruption != controller::Interruption::none, "interruption(\"{}\")",
               controller::k_interruption_names[static_cast<size_t>(timing.interruption)]);
  calls.add_if(!timing.has_ordered_interruption, "ordered_interruption(false)");
  calls.add_if(timing.can_go_to_self != usual.can_go_to_self, "to_self({})", timing.can_go_to_self ? "" : "false");
}

bool can_join(const Transition& a, const Transition& b) {
  const auto settings = [](const Transition& t) {
    return std::tie(t.name, t.destination, t.timing, t.is_solo, t.is_muted);
  };
  const auto is_plain = [](const Transition& t) {
    return !t.clauses[0].empty() && t.clauses[0].size() <= k_most_joined;
  };
  return settings(a) == settings(b) && is_plain(a) && is_plain(b);
}

// `usual`, unless another value saves at least two calls.
template <typename Value>
Value commonest(const std::map<Value, size_t>& counts, Value usual) {
  const auto best = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return best != counts.end() && best->second >= 2 + (counts.contains(usual) ? counts.at(usual) : 0) ? best->first
                                                                                                     : usual;
}

}  // namespace

Timing write_transition_defaults(Script& script) {
  std::map<double, size_t> exit_times;
  std::map<std::pair<bool, double>, size_t> durations;
  std::map<bool, size_t> to_self;
  for (const Transition& transition : script.graph.transitions) {
    if (!transition.timing) continue;
    const Timing& timing = *transition.timing;
    if (!timing.has_exit_time) ++exit_times[timing.exit_time];
    ++durations[{timing.has_fixed_duration, timing.duration}];
    ++to_self[timing.can_go_to_self];
  }
  Timing defaults{.exit_time = commonest(exit_times, 0.0), .can_go_to_self = commonest(to_self, false)};
  std::tie(defaults.has_fixed_duration, defaults.duration) = commonest(durations, std::pair(true, 0.0));
  Pieces calls;
  add_timing(defaults, {}, calls);
  if (!calls.items.empty()) script.source.statement("", "aac.transition_defaults()", calls);
  return defaults;
}

void write_transitions(Script& script, std::string_view from, const std::vector<Index>& transitions,
                       const Timing& defaults,
                       const std::function<std::string(const controller::Destination&)>& variable_of) {
  std::vector<const Transition*> group;
  for (size_t i = 0; i < transitions.size(); ++i) {
    const Transition& transition = script.graph.transitions[transitions[i]];
    group.push_back(&transition);
    if (i + 1 < transitions.size() && group.size() < k_most_joined &&
        can_join(transition, script.graph.transitions[transitions[i + 1]]))
      continue;
    Pieces calls;
    add_conditions(script, group, calls);
    if (transition.timing) add_timing(*transition.timing, defaults, calls);
    calls.add_if(transition.is_solo, "solo()");
    calls.add_if(transition.is_muted, "mute()");
    calls.add_if(!transition.name.empty(), "shown_as({})", quoted(transition.name));
    const bool exits = transition.destination.kind == controller::Destination::Kind::exit;
    script.source.statement("",
                            exits ? fmt::format("{}.exits()", from)
                                  : fmt::format("{}.transition_to({})", from, variable_of(transition.destination)),
                            calls);
    group.clear();
  }
}

}  // namespace sinew::rhai
