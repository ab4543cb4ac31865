#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <numbers>

#include "worker/base/text.hpp"
#include "worker/script/error.hpp"
#include "worker/script/indexing.hpp"
#include "worker/script/operators.hpp"
#include "worker/script/standard.hpp"

namespace sinew::script {
namespace {

constexpr double k_radians_a_degree = std::numbers::pi / 180;

template <typename Number, typename Parse>
Value parse_number(std::string_view whole, Parse parse) {
  std::string_view text = whole.substr(std::min(whole.find_first_not_of(" \t\n"), whole.size()));
  text = text.substr(0, text.find_last_not_of(" \t\n") + 1);
  if (text.starts_with('+')) text.remove_prefix(1);
  Number value{};
  const auto [stop, fault] = parse(text.data(), text.data() + text.size(), value);
  if (fault != std::errc() || stop != text.data() + text.size()) {
    throw ScriptError(Fault::arithmetic, fmt::format("`{}` is not a number", shorten(whole)));
  }
  return Value(value);
}

void add_float_functions(Library& library) {
  const auto add = [&](std::string_view name, double (*function)(double)) {
    library.add(name, "f64", [function](const Call& c) { return Value(function(c[0].number())); });
  };
  add("sin", std::sin);
  add("cos", std::cos);
  add("tan", std::tan);
  add("asin", std::asin);
  add("acos", std::acos);
  add("atan", std::atan);
  add("sinh", std::sinh);
  add("cosh", std::cosh);
  add("tanh", std::tanh);
  add("asinh", std::asinh);
  add("acosh", std::acosh);
  add("atanh", std::atanh);
  add("sqrt", std::sqrt);
  add("exp", std::exp);
  add("ln", std::log);
  add("log", std::log10);
  add("abs", std::fabs);
  add("floor", std::floor);
  add("ceiling", std::ceil);
  add("round", std::round);
  add("int", std::trunc);
  add("fraction", [](double x) { return x - std::trunc(x); });
  add("to_radians", [](double x) { return x * k_radians_a_degree; });
  add("to_degrees", [](double x) { return x / k_radians_a_degree; });
  library.add("atan", "f64, f64", [](const Call& c) { return Value(std::atan2(c[0].number(), c[1].number())); });
  library.add("hypot", "f64, f64", [](const Call& c) { return Value(std::hypot(c[0].number(), c[1].number())); });
  library.add("log", "f64, f64",
              [](const Call& c) { return Value(std::log(c[0].number()) / std::log(c[1].number())); });
  library.add("is_infinite", "f64", [](const Call& c) { return Value(std::isinf(c[0].number())); });
  library.add("is_nan", "f64", [](const Call& c) { return Value(std::isnan(c[0].number())); });
  library.add("is_finite", "f64", [](const Call& c) { return Value(std::isfinite(c[0].number())); });
  library.add("PI", "", [](const Call&) { return Value(std::numbers::pi); });
  library.add("E", "", [](const Call&) { return Value(std::numbers::e); });
}

void add_conversions(Library& library) {
  library.add("to_float", "number", [](const Call& c) { return Value(c[0].number()); });
  library.add("to_int", "i64|char", [](const Call& c) { return Value(c[0].integer()); });
  library.add("to_int", "f64", [](const Call& c) {
    if (!(std::abs(c[0].number()) < 0x1p63))
      throw ScriptError(Fault::arithmetic, fmt::format("{} is not an integer", c[0].number()));
    return Value(static_cast<int64_t>(c[0].number()));
  });
  library.add("parse_int", "string, i64?", [](const Call& c) {
    const int64_t radix = c.size() == 2 ? c[1].integer() : 10;
    if (radix < 2 || radix > 36) throw ScriptError("the radix must be from 2 to 36");
    return parse_number<int64_t>(c[0].text(), [&](const char* begin, const char* end, int64_t& value) {
      return std::from_chars(begin, end, value, static_cast<int>(radix));
    });
  });
  library.add("parse_float", "string", [](const Call& c) {
    return parse_number<double>(c[0].text(), [](const char* begin, const char* end, double& value) {
      return fast_float::from_chars(begin, end, value);
    });
  });
  for (const auto& [name, format] : {std::pair("to_hex", "{:x}"), {"to_octal", "{:o}"}, {"to_binary", "{:b}"}}) {
    library.add(name, "i64", [pattern = format](const Call& c) {
      return Value(fmt::format(fmt::runtime(pattern), static_cast<uint64_t>(c[0].integer())));
    });
  }
}

void add_bit_functions(Library& library) {
  library.add("get_bit", "i64, i64", [](const Call& c) { return get_element(c[0], c[1]); });
  library.add_edit("set_bit", "i64, i64, bool", [](const Call& c) { set_element(c[0], c[1], c[2]); });
  for (const std::string selection : {"range", "i64, i64"}) {
    library.add("get_bits", "i64, " + selection,
                [](const Call& c) { return Value(get_bits(c[0].integer(), select_bits(c.arguments.subspan(1)))); });
    library.add_edit("set_bits", "i64, " + selection + ", i64", [](const Call& c) {
      c[0] = Value(
          set_bits(c[0].integer(), select_bits(c.arguments.subspan(1, c.size() - 2)), c.arguments.back().integer()));
    });
  }
  library.add("bits", "i64, i64|range?, i64?", [](const Call& c) {
    const auto [start, count] = c.size() == 1 ? Slice{0, 64} : select_slice(c.arguments.subspan(1), 64);
    Values bits;
    for (size_t bit = start; bit < start + count; ++bit) bits.emplace_back(get_bits(c[0].integer(), {bit, 1}) != 0);
    return Value::make<Array>(std::move(bits));
  });
}

}  // namespace

void add_number_functions(Library& library) {
  add_float_functions(library);
  add_conversions(library);
  add_bit_functions(library);
  library.add("abs", "i64", [](const Call& c) {
    return c[0].integer() < 0 ? apply_to_integers(Operator::subtract, 0, c[0].integer()) : c[0];
  });
  library.add("sign", "number", [](const Call& c) {
    if (std::isnan(c[0].number())) throw ScriptError(Fault::arithmetic, "NaN has no sign");
    return Value(int64_t{c[0].number() > 0 ? 1 : (c[0].number() < 0 ? -1 : 0)});
  });
  library.add("is_even", "i64", [](const Call& c) { return Value(c[0].integer() % 2 == 0); });
  library.add("is_odd", "i64", [](const Call& c) { return Value(c[0].integer() % 2 != 0); });
  library.add("is_zero", "number", [](const Call& c) { return Value(c[0].number() == 0); });
  for (const Operator wins : {Operator::less, Operator::greater}) {
    library.add(wins == Operator::less ? "min" : "max", "number, number", [wins](const Call& c) {
      if (c[0].is(Type::integer) && c[1].is(Type::integer))
        return c[compare(wins, c[1].integer(), c[0].integer()) ? 1 : 0];
      return Value(c[compare(wins, c[0].number(), c[1].number()) ? 0 : 1].number());
    });
    for (const char* signature : {"string, string", "char, char"}) {
      library.add(wins == Operator::less ? "min" : "max", signature, [wins](const Call& c) {
        Value first_wins = c[0];
        apply_operator(wins, first_wins, c[1]);
        return c[first_wins.boolean() ? 0 : 1];
      });
    }
  }
}

}  // namespace sinew::script
