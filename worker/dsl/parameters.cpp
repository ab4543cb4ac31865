// Parameters, and the conditions that comparing them gives.
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "worker/base/text.hpp"
#include "worker/dsl/session.hpp"
#include "worker/script/format.hpp"

namespace sinew::dsl {
namespace {

using controller::Comparison;
using controller::ParameterType;
using script::Operator;
using script::Type;

constexpr std::array k_handle_types = {"FloatParam", "IntParam", "BoolParam"};

struct ConditionValue final : script::HostObject {
  explicit ConditionValue(const controller::Condition& held) : condition(held) {}
  std::string_view type_name() const override { return "Condition"; }
  bool equals(const HostObject& other) const override { return &other == this; }
  controller::Condition condition;
};

Value declare(const Call& c, ParameterType type) {
  double value = 0;
  if (c.size() == 3) {
    value = type == ParameterType::floating ? number_argument(c, 2) : integer_argument(c, 2);
  }
  graph(c).parameters.push_back({text_argument(c, 1), type, value, origin(c)});
  return handle(k_handle_types[static_cast<size_t>(type)], graph(c).parameters.size() - 1);
}

// `parameter op value`, where the value is argument `value_index`.
Value compare(const Call& c, Operator op, size_t value_index) {
  const Value& value = c[value_index];
  controller::Condition condition{index_of(c[1 - value_index]), Comparison::equal};
  const controller::Parameter& parameter = graph(c).parameters[condition.parameter];
  const auto refuse = [&](std::string_view problem, std::string hint = {}) {
    constexpr std::array k_words = {"a float", "an int", "a bool"};
    report(c, "parameter-type",
           fmt::format("`{}` is {} parameter, so {}", shorten(parameter.name),
                       k_words[static_cast<size_t>(parameter.type)], problem),
           std::move(hint));
  };

  const bool is_bool = parameter.type == ParameterType::boolean;
  const bool is_fraction = value.is(Type::floating) && value.number() != std::floor(value.number());
  if (is_bool ? !value.is(Type::boolean)
              : !value.is_number() || (parameter.type == ParameterType::integer && is_fraction)) {
    refuse(fmt::format("it cannot be compared with {}", shorten(script::to_text(value, script::Style::debug).text())));
  } else if (op != Operator::equal && op != Operator::not_equal && is_bool) {
    refuse("only `==` and `!=` work on it");
  } else if (op == Operator::less_or_equal || op == Operator::greater_or_equal) {
    refuse(fmt::format("Unity has no `{}` for it", spelling(op)), "use `<` or `>`");
  } else if (is_bool) {
    condition.comparison = value.boolean() == (op == Operator::equal) ? Comparison::is_true : Comparison::is_false;
  } else {
    const bool is_greater = (op == Operator::greater) == (value_index == 1);
    condition.threshold = number_argument(c, value_index);
    if (op != Operator::equal) {
      condition.comparison =
          op == Operator::not_equal ? Comparison::not_equal : (is_greater ? Comparison::greater : Comparison::less);
    }
  }
  return Value::make<ConditionValue>(condition);
}

void add_condition(const Call& c, const Value& value) {
  if (script::type_name(value) == "Condition") {
    script::Meter::current().take_memory(128);
    graph(c).transitions[index_of(c[0])].conditions.push_back(value.as<ConditionValue>().condition);
    return;
  }
  report(c, "not-a-condition", fmt::format("expected a condition, found {}", script::type_name(value)),
         "compare a parameter, as in `speed > 0.1` or `sitting == true`");
}

}  // namespace

void add_parameter_functions(script::Library& library) {
  library.add("float_param", "Aac, string, number?", [](const Call& c) { return declare(c, ParameterType::floating); });
  library.add("int_param", "Aac, string, i64?", [](const Call& c) { return declare(c, ParameterType::integer); });
  library.add("bool_param", "Aac, string, bool?", [](const Call& c) { return declare(c, ParameterType::boolean); });

  for (const Operator op : {Operator::equal, Operator::not_equal, Operator::less, Operator::less_or_equal,
                            Operator::greater, Operator::greater_or_equal}) {
    library.add(spelling(op), fmt::format("{0}, number|bool|string|{0}", k_parameter_types),
                [op](const Call& c) { return compare(c, op, 1); });
    library.add(spelling(op), fmt::format("number|bool|string, {}", k_parameter_types),
                [op](const Call& c) { return compare(c, op, 0); });
  }

  library.add("when", "Transition, any", [](const Call& c) {
    add_condition(c, c[1]);
    return c[0];
  });
  library.add("when_all", "Transition, array", [](const Call& c) {
    for (const Value& condition : c[1].as<script::Array>().items) add_condition(c, condition);
    return c[0];
  });
}

}  // namespace sinew::dsl
