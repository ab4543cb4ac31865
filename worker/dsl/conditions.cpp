// What comparing parameters gives, and how that is combined.
#include <fmt/core.h>

#include <cmath>

#include "worker/base/text.hpp"
#include "worker/dsl/calls.hpp"
#include "worker/script/format.hpp"

namespace sinew::dsl {
namespace {

using controller::Clause;
using controller::Comparison;
using controller::ParameterType;
using script::Operator;
using Clauses = std::vector<Clause>;  // One must hold.

constexpr size_t k_most_clauses = 4096;

size_t weight_of(const Clauses& clauses) {
  size_t bytes = 0;
  for (const Clause& clause : clauses) {
    bytes += sizeof(Clause);
    for (const controller::Condition& condition : clause) bytes += sizeof(condition) + condition.parameter.size();
  }
  return bytes;
}

// Its memory counts for as long as the script keeps it.
struct ConditionValue final : script::HostObject {
  explicit ConditionValue(Clauses held) : clauses(std::move(held)) {
    script::Meter::current().take_memory(weight_of(clauses));
  }
  ~ConditionValue() override { script::Meter::current().return_memory(weight_of(clauses)); }
  ConditionValue(const ConditionValue&) = delete;
  ConditionValue& operator=(const ConditionValue&) = delete;

  std::string_view type_name() const override { return "Condition"; }
  bool equals(const HostObject& other) const override { return &other == this; }

  const Clauses clauses;
};

Value condition_value(Clauses clauses) { return Value::make<ConditionValue>(std::move(clauses)); }

void check_count(size_t clauses) {
  if (clauses <= k_most_clauses) return;
  throw ScriptError::limit(fmt::format("a condition may have {} alternatives", k_most_clauses),
                           "each becomes a transition, and `&&` multiplies them");
}

Clauses both(Clauses left, const Clauses& right) {
  check_count(left.size() * right.size());
  if (right.size() == 1) {
    script::Meter::current().spend(left.size() * right[0].size() * 8);
    for (Clause& clause : left) clause.insert(clause.end(), right[0].begin(), right[0].end());
    return left;
  }
  const size_t bytes = weight_of(left) * right.size() + weight_of(right) * left.size();
  script::Meter::current().take_memory(bytes);  // Fails before it is made.
  script::Meter::current().return_memory(bytes);
  Clauses product;
  for (const Clause& first : left) {
    for (const Clause& second : right) {
      Clause& clause = product.emplace_back(first);
      clause.insert(clause.end(), second.begin(), second.end());
    }
  }
  return product;
}

Clauses either(Clauses left, const Clauses& right) {
  check_count(left.size() + right.size());
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Clauses negation(const Call& c, const Clauses& clauses) {
  using enum Comparison;
  constexpr std::array k_opposites = {is_false, is_true, at_most, at_least, not_equal, equal, less, greater};
  Clauses result = {{}};
  for (const Clause& clause : clauses) {
    Clauses ways_to_fail;
    for (controller::Condition condition : clause) {
      const std::optional<Index> index = session(c).parameter_names.find(graph(c).parameters, condition.parameter);
      if (condition.is_verbatim || graph(c).parameters[*index].type == ParameterType::trigger) {
        report(c, "parameter-type", fmt::format("this test of `{}` has no opposite", shorten(condition.parameter)),
               condition.is_verbatim ? "" : "Unity can only test that a trigger is set");
      }
      condition.comparison = k_opposites[static_cast<size_t>(condition.comparison)];
      ways_to_fail.push_back({std::move(condition)});
    }
    result = both(std::move(result), ways_to_fail);
  }
  return result;
}

// A script's own boolean counts only beside a condition. Alone, it is more likely a comparison of two numbers by
// mistake.
Clauses to_clauses(const Call& c, const Value& value, bool takes_booleans = false) {
  if (is(value, "Condition")) return value.as<ConditionValue>().clauses;
  if (is(value, "BoolParam") || is(value, "TriggerParam"))
    return {{{to_parameter_name(c, value), Comparison::is_true}}};
  if (takes_booleans && value.is(Type::boolean)) return value.boolean() ? Clauses{{}} : Clauses();
  report(c, "not-a-condition", fmt::format("expected a condition, found {}", script::type_name(value)),
         "compare a parameter, as in `speed > 0.1` or `sitting == true`");
  return {{}};
}

Comparison comparison_for(Operator op, bool is_reversed) {
  switch (op) {
    case Operator::equal: return Comparison::equal;
    case Operator::not_equal: return Comparison::not_equal;
    case Operator::less: return is_reversed ? Comparison::greater : Comparison::less;
    case Operator::greater: return is_reversed ? Comparison::less : Comparison::greater;
    case Operator::less_or_equal: return is_reversed ? Comparison::at_least : Comparison::at_most;
    default: return is_reversed ? Comparison::at_most : Comparison::at_least;
  }
}

// `parameter op value`, where the value is argument `value_index`.
Value compare(const Call& c, Operator op, size_t value_index) {
  const Value& value = c[value_index];
  const controller::Parameter& parameter = graph(c).parameters[index_of(c[1 - value_index])];
  controller::Condition condition{parameter.name, comparison_for(op, value_index == 0)};
  const auto refuse = [&](std::string_view problem) {
    constexpr std::array k_words = {"a float", "an int", "a bool", "a trigger"};
    report(c, "parameter-type",
           fmt::format("`{}` is {} parameter, so {}", shorten(parameter.name),
                       k_words[static_cast<size_t>(parameter.type)], problem));
  };

  const bool is_flag = parameter.type >= ParameterType::boolean;
  const bool is_fraction = value.is(Type::floating) && value.number() != std::floor(value.number());
  if (is_flag ? !value.is(Type::boolean)
              : !value.is_number() || (parameter.type == ParameterType::integer && is_fraction)) {
    refuse(fmt::format("it cannot be compared with {}", shorten(script::to_text(value, script::Style::debug).text())));
  } else if (!is_flag) {
    condition.threshold = to_number(c, value);
  } else if (op != Operator::equal && op != Operator::not_equal) {
    refuse("only `==` and `!=` work on it");
  } else {
    condition.comparison = value.boolean() == (op == Operator::equal) ? Comparison::is_true : Comparison::is_false;
    if (condition.comparison == Comparison::is_false && parameter.type == ParameterType::trigger)
      refuse("Unity can only test that it is set");
  }
  return condition_value({{std::move(condition)}});
}

Clauses fold(const Call& c, const Value& list, bool needs_all) {
  Clauses result = needs_all ? Clauses{{}} : Clauses();
  for (const Value& item : to_list(list)) result = (needs_all ? both : either)(std::move(result), to_clauses(c, item));
  return result;
}

void constrain(const Call& c, const Clauses& added, bool is_alternative) {
  Clauses& own = graph(c).transitions[index_of(c[0])].clauses;
  script::Meter::current().take_memory(2 * weight_of(added) * (is_alternative ? 1 : own.size()) +
                                       (added.size() > 1 ? weight_of(own) * added.size() : 0));
  const bool has_none = own.size() == 1 && own[0].empty();
  own = is_alternative && !has_none ? either(std::move(own), added) : both(std::move(own), added);
}

}  // namespace

void add_condition_calls(Library& library) {
  for (const Operator op : {Operator::equal, Operator::not_equal, Operator::less, Operator::less_or_equal,
                            Operator::greater, Operator::greater_or_equal}) {
    library.add(spelling(op), fmt::format("{0}, number|bool|string|{0}", k_parameter),
                [op](const Call& c) { return compare(c, op, 1); });
    library.add(spelling(op), "number|bool|string, " + k_parameter, [op](const Call& c) { return compare(c, op, 0); });
  }
  library.add("&&", "any, any", [](const Call& c) {
    return condition_value(both(to_clauses(c, c[0], true), to_clauses(c, c[1], true)));
  });
  library.add("||", "any, any", [](const Call& c) {
    return condition_value(either(to_clauses(c, c[0], true), to_clauses(c, c[1], true)));
  });
  library.add("!", "any", [](const Call& c) { return condition_value(negation(c, to_clauses(c, c[0]))); });
  library.add("all_of", "array", [](const Call& c) { return condition_value(fold(c, c[0], true)); });
  library.add("any_of", "array", [](const Call& c) { return condition_value(fold(c, c[0], false)); });
  library.add("condition", k_parameter_name + ", string, number?", [](const Call& c) {
    const auto comparison =
        static_cast<Comparison>(to_choice(c[1], std::span(controller::k_comparison_names).first(6)));
    return condition_value({{{to_parameter_name(c, c[0]), comparison, c.size() == 3 ? to_number(c, c[2]) : 0, true}}});
  });

  add_setter(library, "when", "Transition, any", [](const Call& c) { constrain(c, to_clauses(c, c[1]), false); });
  add_setter(library, "or_when", "Transition, any", [](const Call& c) { constrain(c, to_clauses(c, c[1]), true); });
  add_setter(library, "when_all", "Transition, array", [](const Call& c) { constrain(c, fold(c, c[1], true), false); });
  add_setter(library, "when_any", "Transition, array",
             [](const Call& c) { constrain(c, fold(c, c[1], false), false); });
}

}  // namespace sinew::dsl
