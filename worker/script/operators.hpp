#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

#include "worker/script/value.hpp"

namespace sinew::script {

enum class Operator : uint8_t {
  add,
  subtract,
  multiply,
  divide,
  remainder,
  power,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  equal,
  not_equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  range,
  inclusive_range,
  in,
};

std::string_view spelling(Operator op);
std::optional<Operator> find_operator(std::string_view text);

constexpr bool is_comparison(Operator op) { return op >= Operator::equal && op <= Operator::greater_or_equal; }

[[noreturn]] void fail_arithmetic(Operator op, int64_t a, int64_t b);
int64_t integer_power(int64_t base, int64_t exponent);
Value apply_to_floats_slowly(Operator op, double a, double b);

template <typename Ordered>
[[gnu::always_inline]] inline bool compare(Operator op, const Ordered& a, const Ordered& b) {
  switch (op) {
    case Operator::equal: return a == b;
    case Operator::not_equal: return a != b;
    case Operator::less: return a < b;
    case Operator::less_or_equal: return a <= b;
    case Operator::greater: return a > b;
    default: return a >= b;
  }
}

// In Rhai, floats that differ only by rounding are equal, and an infinity or NaN fails every comparison.
[[gnu::always_inline]] inline bool compare_floats(Operator op, double a, double b) {
  constexpr double k_rounding = std::numeric_limits<double>::epsilon();
  const double gap = (a - b) / (a * b == 0 ? 1 : std::max(std::abs(a), std::abs(b)));
  switch (op) {
    case Operator::equal: return std::abs(gap) <= k_rounding;
    case Operator::not_equal: return std::abs(gap) > k_rounding;
    case Operator::less: return gap < -k_rounding;
    case Operator::less_or_equal: return gap < k_rounding;
    case Operator::greater: return gap > k_rounding;
    default: return gap > -k_rounding;
  }
}

// Each machine instruction inlines these two with a constant `op`, which leaves only its own case.
// `op` is a comparison, or from `add` to `power`. Overflow and division by zero throw ScriptError.
[[gnu::always_inline]] inline Value apply_to_integers(Operator op, int64_t a, int64_t b) {
  int64_t result = 0;
  bool fails = false;
  switch (op) {
    case Operator::add: fails = __builtin_add_overflow(a, b, &result); break;
    case Operator::subtract: fails = __builtin_sub_overflow(a, b, &result); break;
    case Operator::multiply: fails = __builtin_mul_overflow(a, b, &result); break;
    case Operator::divide:
    case Operator::remainder:
      fails = b == 0 || (a == INT64_MIN && b == -1);
      if (!fails) result = op == Operator::divide ? a / b : a % b;
      break;
    case Operator::power: result = integer_power(a, b); break;
    default: return Value(compare(op, a, b));
  }
  if (fails) fail_arithmetic(op, a, b);
  return Value(result);
}

[[gnu::always_inline]] inline Value apply_to_floats(Operator op, double a, double b) {
  switch (op) {
    case Operator::add: return Value(a + b);
    case Operator::subtract: return Value(a - b);
    case Operator::multiply: return Value(a * b);
    case Operator::divide: return Value(a / b);
    case Operator::remainder:
    case Operator::power: return apply_to_floats_slowly(op, a, b);
    default: return Value(compare_floats(op, a, b));
  }
}

// Replaces `left` with the result, in place where it can, so that appending in a loop is linear. False, with `left`
// unchanged, if the language has no such operator for these types.
bool apply_operator(Operator op, Value& left, const Value& right);

bool equal(const Value& a, const Value& b);

}  // namespace sinew::script
