#include "worker/script/operators.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "worker/script/error.hpp"
#include "worker/script/format.hpp"
#include "worker/script/indexing.hpp"

namespace sinew::script {
namespace {

constexpr std::array<std::string_view, 20> k_spellings = {"+", "-",  "*",  "/", "%",  "**", "<<", ">>", "&",   "|",
                                                          "^", "==", "!=", "<", "<=", ">",  ">=", "..", "..=", "in"};

bool is_text(const Value& value) { return value.is(Type::string) || value.is(Type::character); }

bool equal_at(const Value& a, const Value& b, size_t depth) {
  check_depth(depth);
  Meter::current().spend(2);
  if (a.type() != b.type()) {
    if (a.is_number() && b.is_number()) return compare_floats(Operator::equal, a.number(), b.number());
    return is_text(a) && is_text(b) && to_text(a).text() == to_text(b).text();
  }
  switch (a.type()) {
    case Type::unit: return true;
    case Type::floating: return compare_floats(Operator::equal, a.number(), b.number());
    case Type::string: Meter::current().spend(a.text().size() / 32); return a.text() == b.text();
    case Type::array:
      return std::ranges::equal(a.as<Array>().items, b.as<Array>().items,
                                [&](const Value& x, const Value& y) { return equal_at(x, y, depth + 1); });
    case Type::map:
      return std::ranges::equal(a.as<Map>().entries, b.as<Map>().entries, [&](const auto& x, const auto& y) {
        return x.first.text() == y.first.text() && equal_at(x.second, y.second, depth + 1);
      });
    case Type::range: {
      const auto fields = [](const Range& r) { return std::tuple(r.start, r.end, r.step, r.includes_end); };
      return fields(a.as<Range>()) == fields(b.as<Range>());
    }
    case Type::function: return &a.as<FunctionPointer>() == &b.as<FunctionPointer>();
    case Type::host: return a.as<HostObject>().equals(b.as<HostObject>());
    default: return a.integer() == b.integer();
  }
}

// A negative distance shifts the other way.
int64_t shift(int64_t value, int64_t distance, bool leftwards) {
  const bool goes_left = leftwards == (distance >= 0);
  const int64_t size = std::abs(std::clamp<int64_t>(distance, -64, 64));
  if (goes_left) return size == 64 ? 0 : static_cast<int64_t>(static_cast<uint64_t>(value) << size);
  return value >> std::min<int64_t>(size, 63);
}

std::optional<Value> combine_bits(Operator op, const Value& left, const Value& right) {
  const bool are_integers = left.is(Type::integer);
  if (left.type() != right.type() || (!are_integers && !left.is(Type::boolean))) return std::nullopt;
  const int64_t a = left.integer();
  const int64_t b = right.integer();
  if (op >= Operator::bit_and && op <= Operator::bit_xor) {
    const int64_t bits = op == Operator::bit_and ? a & b : (op == Operator::bit_or ? a | b : a ^ b);
    return are_integers ? Value(bits) : Value(bits != 0);
  }
  if (!are_integers) return std::nullopt;
  if (op >= Operator::range) return Value::make<Range>(a, b, op == Operator::inclusive_range);
  return Value(shift(a, b, op == Operator::shift_left));
}

std::optional<Value> compare_values(Operator op, const Value& a, const Value& b) {
  if (op == Operator::equal || op == Operator::not_equal) return Value(equal(a, b) == (op == Operator::equal));
  if (is_text(a) && is_text(b)) {
    Meter::current().spend(to_text(a).text().size() / 32);
    return Value(compare(op, to_text(a).text(), to_text(b).text()));
  }
  if (a.is(Type::host) || b.is(Type::host)) return std::nullopt;
  if (a.type() != b.type() || a.is(Type::unit)) return Value(false);
  return a.is(Type::boolean) ? std::optional(Value(compare(op, a.boolean(), b.boolean()))) : std::nullopt;
}

std::optional<Value> find_in(const Value& item, const Value& container) {
  if (container.is(Type::array)) {
    return Value(std::ranges::any_of(container.as<Array>().items, [&](const Value& v) { return equal(v, item); }));
  }
  if (container.is(Type::map) && item.is(Type::string)) return Value(container.as<Map>().find(item.text()) != nullptr);
  if (container.is(Type::range) && item.is(Type::integer)) return Value(container.as<Range>().contains(item.integer()));
  if (!container.is(Type::string) || !is_text(item)) return std::nullopt;
  return Value(search_text(container.text(), to_text(item).text()) != std::string_view::npos);
}

// `right` is taken by value, so that appending a value to itself copies first.
bool concatenate(Value& left, Value right) {  // NOLINT(performance-unnecessary-value-param)
  if (left.is(Type::string) || right.is(Type::string) || (is_text(left) && is_text(right))) {
    if (!left.is(Type::string)) left = to_text(left);
    append_value(left.edit<String>().text, right);
  } else if (left.is(Type::array) && right.is(Type::array)) {
    Values& items = left.edit<Array>().items;
    items.insert(items.end(), right.as<Array>().items.begin(), right.as<Array>().items.end());
  } else if (left.is(Type::map) && right.is(Type::map)) {
    Meter::current().spend(8 * right.as<Map>().entries.size());
    for (const auto& [key, value] : right.as<Map>().entries) left.edit<Map>()[key] = value;
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::string_view spelling(Operator op) { return k_spellings[static_cast<size_t>(op)]; }

std::optional<Operator> find_operator(std::string_view text) {
  const auto* found = std::ranges::find(k_spellings, text);
  return found == k_spellings.end() ? std::nullopt : std::optional(static_cast<Operator>(found - k_spellings.begin()));
}

void fail_arithmetic(Operator op, int64_t a, int64_t b) {
  throw ScriptError(Fault::arithmetic,
                    fmt::format("{} {} {} {}", a, spelling(op), b, b == 0 ? "divides by zero" : "overflows"));
}

int64_t integer_power(int64_t base, int64_t exponent) {
  if (exponent < 0)
    throw ScriptError(Fault::arithmetic, fmt::format("{} ** {} raises an integer to a negative power", base, exponent));
  if (base >= -1 && base <= 1) return exponent == 0 ? 1 : (exponent % 2 == 0 ? base * base : base);
  int64_t result = 1;
  for (int64_t i = 0; i < exponent; ++i) {
    if (__builtin_mul_overflow(result, base, &result)) fail_arithmetic(Operator::power, base, exponent);
  }
  return result;
}

Value apply_to_floats_slowly(Operator op, double a, double b) {
  return Value(op == Operator::power ? std::pow(a, b) : std::fmod(a, b));
}

bool apply_operator(Operator op, Value& left, const Value& right) {
  std::optional<Value> result;
  if (left.is_number() && right.is_number() && (op <= Operator::power || is_comparison(op))) {
    result = left.is(Type::integer) && right.is(Type::integer) ? apply_to_integers(op, left.integer(), right.integer())
                                                               : apply_to_floats(op, left.number(), right.number());
  } else if (op == Operator::add) {
    return concatenate(left, right);
  } else if (op == Operator::subtract && left.is(Type::string) && is_text(right)) {
    result = replace_text(left.text(), to_text(right).text(), "");
  } else if (is_comparison(op)) {
    result = compare_values(op, left, right);
  } else if (op == Operator::in) {
    result = find_in(left, right);
  } else if (op > Operator::power) {
    result = combine_bits(op, left, right);
  }
  if (result) left = std::move(*result);
  return result.has_value();
}

bool equal(const Value& a, const Value& b) { return equal_at(a, b, 0); }

}  // namespace sinew::script
