#include "worker/script/format.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "worker/base/text.hpp"
#include "worker/script/error.hpp"

namespace sinew::script {
namespace {

void append_integer(Text& out, int64_t value) {
  std::array<char, 24> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
}

// The shortest digits that read back the same, always with a point or an exponent.
void append_float(Text& out, double value) {
  if (!std::isfinite(value) || value == 0) {
    out += value == 0 ? "0.0" : (std::isnan(value) ? "NaN" : (value < 0 ? "-inf" : "inf"));
    return;
  }
  const bool is_extreme = std::abs(value) > 1e13 || std::abs(value) < 1e-13;
  std::array<char, 64> digits{};
  const auto format = is_extreme ? std::chars_format::scientific : std::chars_format::fixed;
  const std::string_view text(digits.data(), std::to_chars(digits.begin(), digits.end(), value, format).ptr);
  for (const char c : text) {
    if (c != '+') out += c;
  }
  if (!is_extreme && text.find('.') == std::string_view::npos) out += ".0";
}

void append_quoted(Text& out, std::string_view text, char quote) {
  constexpr std::string_view k_escaped("\n\r\t\\\0", 5);
  out += quote;
  for (const char c : text) {
    if (const size_t index = k_escaped.find(c); index != std::string_view::npos || c == quote) {
      out += '\\';
      out += c == quote ? quote : "nrt\\0"[index];
    } else if (static_cast<unsigned char>(c) < 0x20) {
      out += fmt::format("\\u{{{:x}}}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  out += quote;
}

void append_text(Text& out, std::string_view text, Style style, char quote) {
  Meter::current().spend(text.size() / 16);
  if (style == Style::debug) return append_quoted(out, text, quote);
  out += text;
}

void append(Text& out, const Value& value, Style style, size_t depth) {
  check_depth(depth);
  Meter::current().spend(8);
  std::string_view separator;
  switch (value.type()) {
    case Type::unit: out += style == Style::debug ? "()" : ""; break;
    case Type::boolean: out += value.boolean() ? "true" : "false"; break;
    case Type::integer: append_integer(out, value.integer()); break;
    case Type::floating: append_float(out, value.number()); break;
    case Type::string: append_text(out, value.text(), style, '"'); break;
    case Type::character: {
      std::string encoded;
      append_character(encoded, value.character());
      append_text(out, encoded, style, '\'');
      break;
    }
    case Type::array:
      out += '[';
      for (const Value& item : value.as<Array>().items) {
        out += std::exchange(separator, ", ");
        append(out, item, Style::debug, depth + 1);
      }
      out += ']';
      break;
    case Type::map:
      out += "#{";
      for (const auto& [key, item] : value.as<Map>().entries) {
        out += std::exchange(separator, ", ");
        append_quoted(out, key, '"');
        out += ": ";
        append(out, item, Style::debug, depth + 1);
      }
      out += '}';
      break;
    case Type::range: {
      const auto& range = value.as<Range>();
      out += fmt::format("{}{}{}", range.start, range.includes_end ? "..=" : "..", range.end);
      break;
    }
    case Type::function: out.append("Fn(").append(value.as<FunctionPointer>().name).append(")"); break;
    default: out += type_name(value);
  }
}

}  // namespace

void check_depth(size_t depth) {
  if (depth <= k_deepest_value) return;
  throw ScriptError::limit(fmt::format("the value is nested deeper than the limit of {}", k_deepest_value));
}

void append_value(Text& out, const Value& value, Style style) { append(out, value, style, 0); }

Value to_text(const Value& value, Style style) {
  Value text = Value::make<String>();
  append_value(text.edit<String>().text, value, style);
  return text;
}

}  // namespace sinew::script
