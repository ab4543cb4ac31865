#include "worker/script/format.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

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

// The shortest digits that read back the same, always with a point or an exponent. Rhai's two styles change to an
// exponent at different sizes.
void append_float(Text& out, double value, Style style) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : (value < 0 ? "-inf" : "inf");
    return;
  }
  const double size = std::abs(value);
  if (style == Style::display && size == 0) value = 0;
  const bool is_extreme = size != 0 && (style == Style::display ? size > double{1e13F} || size < double{1e-13F}
                                                                : size >= 1e16 || size < 1e-4);
  std::array<char, 64> digits{};
  const auto format = is_extreme ? std::chars_format::scientific : std::chars_format::fixed;
  std::string_view text(digits.data(), std::to_chars(digits.begin(), digits.end(), value, format).ptr);
  const std::string_view mantissa = take_until(text, "e");
  out += mantissa;
  if (!is_extreme && mantissa.find('.') == std::string_view::npos) out += ".0";
  if (is_extreme) out.append(text[0] == '-' ? "e-" : "e").append(text.substr(text.find_first_not_of("+-0")));
}

bool is_visible(char32_t character) {
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(character));
  return character == ' ' || (category != UTF8PROC_CATEGORY_CN && category != UTF8PROC_CATEGORY_MN &&
                              category != UTF8PROC_CATEGORY_ME && category < UTF8PROC_CATEGORY_ZS);
}

void append_quoted(Text& out, std::string_view text) {
  constexpr std::u32string_view k_escaped(U"\n\r\t\\\0\"", 6);
  out += '"';
  for (size_t position = 0; position < text.size();) {
    const size_t start = position;
    const char32_t character = next_character(text, position);
    if (const size_t index = k_escaped.find(character); index != std::u32string_view::npos) {
      out.append(1, '\\').append(1, "nrt\\0\""[index]);
    } else if (is_visible(character)) {
      out += text.substr(start, position - start);
    } else {
      out += fmt::format("\\u{{{:x}}}", static_cast<uint32_t>(character));
    }
  }
  out += '"';
}

void append_text(Text& out, std::string_view text, Style style) {
  Meter::current().spend(text.size() / 16);
  if (style != Style::display) return append_quoted(out, text);
  out += text;
}

void append(Text& out, const Value& value, Style style, size_t depth) {
  check_depth(depth);
  Meter::current().spend(8);
  const Style inner = style == Style::json ? style : Style::debug;
  const std::string_view comma = style == Style::json ? "," : ", ";
  std::string_view separator;
  switch (value.type()) {
    case Type::unit: out += style == Style::display ? "" : (style == Style::json ? "null" : "()"); break;
    case Type::boolean: out += value.boolean() ? "true" : "false"; break;
    case Type::integer: append_integer(out, value.integer()); break;
    case Type::floating: append_float(out, value.number(), style); break;
    case Type::string: append_text(out, value.text(), style); break;
    case Type::character: {
      std::string encoded;
      append_character(encoded, value.character());
      append_text(out, encoded, style == Style::json ? style : Style::display);
      break;
    }
    case Type::array:
      out += '[';
      for (const Value& item : value.as<Array>().items) {
        out += std::exchange(separator, comma);
        append(out, item, inner, depth + 1);
      }
      out += ']';
      break;
    case Type::map:
      out += style == Style::json ? "{" : "#{";
      for (const auto& [key, item] : value.as<Map>().entries) {
        out += std::exchange(separator, comma);
        append_quoted(out, key.text());
        out += style == Style::json ? ":" : ": ";
        append(out, item, inner, depth + 1);
      }
      out += '}';
      break;
    case Type::range: {
      const auto& range = value.as<Range>();
      out += fmt::format("{}{}", range.start, range.includes_end ? "..=" : "..");
      if (range.end != INT64_MAX || range.includes_end) append_integer(out, range.end);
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
  if (value.is(Type::string) && style == Style::display) return value;
  Value text = Value::make<String>();
  append_value(text.edit<String>().text, value, style);
  return text;
}

}  // namespace sinew::script
