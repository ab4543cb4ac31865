#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>

#include "worker/base/text.hpp"
#include "worker/script/format.hpp"
#include "worker/script/indexing.hpp"
#include "worker/script/operators.hpp"
#include "worker/script/standard.hpp"

namespace sinew::script {
namespace {

enum class Case : uint8_t { lower, upper };

const utf8proc_property_t& properties_of(char32_t character) {
  return *utf8proc_get_property(static_cast<utf8proc_int32_t>(character));
}

bool is_blank(char32_t character) {
  const int category = properties_of(character).category;
  return (character >= '\t' && character <= '\r') || character == 0x85 ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

bool has_case(char32_t character) {
  const int category = properties_of(character).category;
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

// Some letters become several, as ß becomes SS. Those are the ones that fold to several.
void append_in_case(std::string& out, char32_t character, Case wanted) {
  const auto code = static_cast<utf8proc_int32_t>(character);
  std::array<utf8proc_int32_t, 4> parts{};
  int boundary = 0;
  const bool may_grow =
      wanted == Case::upper ? properties_of(character).category == UTF8PROC_CATEGORY_LL : character == U'İ';
  utf8proc_ssize_t count =
      may_grow ? utf8proc_decompose_char(code, parts.data(), parts.size(), UTF8PROC_CASEFOLD, &boundary) : 0;
  if (count < 2) std::tie(parts[0], count) = std::pair(code, 1);
  for (const utf8proc_int32_t part : std::span(parts).first(static_cast<size_t>(count))) {
    append_character(out,
                     static_cast<char32_t>(wanted == Case::upper ? utf8proc_toupper(part) : utf8proc_tolower(part)));
  }
}

Value change_case(const Value& value, Case wanted) {
  std::string out;
  if (value.is(Type::character)) {
    append_in_case(out, value.character(), wanted);
    size_t length = 0;
    const char32_t first = next_character(out, length);
    return length == out.size() ? Value(first) : value;
  }
  const std::string_view text = value.text();
  Meter::current().spend(text.size());
  out.reserve(text.size());
  char32_t previous = 0;
  for (size_t position = 0; position < text.size();) {
    if (const char c = text[position]; static_cast<uint8_t>(c) < 0x80) {
      const char first = wanted == Case::upper ? 'a' : 'A';
      out += c >= first && c < first + 26 ? static_cast<char>(c ^ 0x20) : c;
      previous = static_cast<char32_t>(text[position++]);
      continue;
    }
    const char32_t character = next_character(text, position);
    size_t after = position;
    const bool is_final_sigma = wanted == Case::lower && character == U'Σ' && has_case(previous) &&
                                (after == text.size() || !has_case(next_character(text, after)));
    append_in_case(out, is_final_sigma ? U'ς' : character, wanted);
    previous = character;
  }
  return Value(out);
}

// The runs of characters between blanks.
std::vector<std::string_view> words_of(std::string_view text) {
  Meter::current().spend(text.size());
  std::vector<std::string_view> words;
  for (size_t position = 0, start = 0; position < text.size();) {
    const size_t at = position;
    if (is_blank(next_character(text, position))) {
      start = position;
      continue;
    }
    if (at == start) words.emplace_back();
    words.back() = text.substr(start, position - start);
  }
  return words;
}

// An empty separator is found around every character. There are at most `most` parts.
Values split(std::string_view text, std::string_view separator, int64_t most) {
  Values parts;
  if (separator.empty() && most > 1) parts.emplace_back("");
  while (std::ssize(parts) + 1 < most && !text.empty()) {
    const size_t end = separator.empty() ? byte_offset(text, 1) : search_text(text, separator);
    if (end == std::string_view::npos) break;
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.emplace_back(text);
  return parts;
}

Values characters_of(std::string_view text) {
  Values characters;
  for (size_t at = 0; at < text.size();) characters.emplace_back(next_character(text, at));
  return characters;
}

Value reversed(std::string_view text) {
  Value result = Value::make<String>();
  Values characters = characters_of(text);
  std::ranges::reverse(characters);
  for (const Value& character : characters) append_value(result.edit<String>().text, character);
  return result;
}

void add_splitting(Library& library) {
  library.add("split", "string", [](const Call& c) {
    const std::vector<std::string_view> words = words_of(c[0].text());
    return Value::make<Array>(c[0].text().empty() ? Values{c[0]} : Values(words.begin(), words.end()));
  });
  library.add("split", "string, i64", [](const Call& c) {
    const std::string_view text = c[0].text();
    const size_t at =
        c[1].integer() == 0 ? text.size() : byte_offset(text, clamp_slice(c[1].integer(), 0, text_length(text)).start);
    return Value::make<Array>(Values{Value(text.substr(0, at)), Value(text.substr(at))});
  });
  static constexpr auto k_most_parts = [](const Call& c) { return c.size() == 3 ? c[2].integer() : INT64_MAX; };
  library.add("split", "string, string|char, i64?", [](const Call& c) {
    return Value::make<Array>(split(c[0].text(), to_text(c[1]).text(), k_most_parts(c)));
  });
  library.add("split_rev", "string, string|char, i64?", [](const Call& c) {
    Values parts = split(reversed(c[0].text()).text(), reversed(to_text(c[1]).text()).text(), k_most_parts(c));
    for (Value& part : parts) part = reversed(part.text());
    return Value::make<Array>(std::move(parts));
  });
}

// Unlike an index in brackets, one that is out of range is no error.
std::optional<Value> lenient_index(const Call& c) {
  const size_t length = text_length(c[0].text());
  const Slice slice = clamp_slice(c[1].integer(), 1, length);
  return slice.count == 0 || c[1].integer() < -static_cast<int64_t>(length) ? std::nullopt
                                                                            : std::optional(Value(slice.start));
}

Value pop(const Call& c) {
  const size_t length = text_length(c[0].text());
  const size_t count = clamp_slice(0, c.size() == 2 ? c[1].integer() : 1, length).count;
  const size_t at = byte_offset(c[0].text(), length - count);
  const Value tail(c[0].text().substr(at));
  c[0].edit<String>().text.resize(at);
  return c.size() == 2 ? tail : (count == 0 ? Value() : characters_of(tail.text()).front());
}

Value sub_string(const Call& c) {
  const Slice slice = select_slice(c.arguments.subspan(1), text_length(c[0].text()));
  return Value(slice_text(c[0].text(), slice));
}

void add_editing(Library& library) {
  library.add_edit("clear", "string", [](const Call& c) { c[0] = Value(""); });
  library.add_edit("append", "string, any", [](const Call& c) { append_value(c[0].edit<String>().text, c[1]); });
  library.add_edit("replace", "string, string|char, string|char",
                   [](const Call& c) { c[0] = replace_text(c[0].text(), to_text(c[1]).text(), to_text(c[2]).text()); });
  library.add_edit("remove", "string, string|char",
                   [](const Call& c) { apply_operator(Operator::subtract, c[0], c[1]); });
  library.add("pop", "string, i64?", pop, Effect::changes_first_argument);
  library.add_edit("set", "string, i64, char", [](const Call& c) {
    if (const std::optional<Value> index = lenient_index(c)) set_element(c[0], *index, c[2]);
  });
  library.add_edit("crop", "string, i64|range, i64?", [](const Call& c) { c[0] = sub_string(c); });
  library.add_edit("make_upper", "string|char", [](const Call& c) { c[0] = change_case(c[0], Case::upper); });
  library.add_edit("make_lower", "string|char", [](const Call& c) { c[0] = change_case(c[0], Case::lower); });
  library.add_edit("truncate", "string, i64", [](const Call& c) {
    c[0] = Value(slice_text(c[0].text(), clamp_slice(0, c[1].integer(), c[0].text().size())));
  });
  library.add_edit("trim", "string", [](const Call& c) {
    const std::vector<std::string_view> words = words_of(c[0].text());
    c[0] = Value(words.empty() ? "" : std::string_view(words.front().begin(), words.back().end()));
  });
  library.add_edit("pad", "string, i64, string|char", [](const Call& c) {
    const Value padding = to_text(c[2]);
    const auto step = static_cast<int64_t>(text_length(padding.text()));
    for (auto length = static_cast<int64_t>(text_length(c[0].text())); step > 0 && length < c[1].integer();) {
      Meter::current().spend(4);
      c[0].edit<String>().text += slice_text(padding.text(), clamp_slice(0, c[1].integer() - length, step));
      length += step;
    }
  });
}

}  // namespace

void add_string_functions(Library& library) {
  add_editing(library);
  add_splitting(library);
  library.add("len", "string", [](const Call& c) { return Value(text_length(c[0].text())); });
  library.add("bytes", "string", [](const Call& c) { return Value(c[0].text().size()); });
  library.add("is_empty", "string", [](const Call& c) { return Value(c[0].text().empty()); });
  library.add("to_upper", "string|char", [](const Call& c) { return change_case(c[0], Case::upper); });
  library.add("to_lower", "string|char", [](const Call& c) { return change_case(c[0], Case::lower); });
  library.add("starts_with", "string, string|char",
              [](const Call& c) { return Value(c[0].text().starts_with(to_text(c[1]).text())); });
  library.add("ends_with", "string, string|char",
              [](const Call& c) { return Value(c[0].text().ends_with(to_text(c[1]).text())); });
  library.add("sub_string", "string, i64|range, i64?", sub_string);
  library.add("get", "string, i64", [](const Call& c) {
    const std::optional<Value> index = lenient_index(c);
    return index ? get_element(c[0], *index) : Value();
  });
  library.add("index_of", "string, string|char, i64?", [](const Call& c) {
    const std::string_view text = c[0].text();
    const size_t start = c.size() == 3 ? clamp_slice(c[2].integer(), 0, text_length(text)).start : 0;
    const size_t found = search_text(text, to_text(c[1]).text(), byte_offset(text, start));
    return found == std::string_view::npos || text.empty() ? Value(int64_t{-1})
                                                           : Value(text_length(text.substr(0, found)));
  });
  library.add("to_chars", "string", [](const Call& c) { return Value::make<Array>(characters_of(c[0].text())); });
  library.add("chars", "string, i64|range?, i64?", [](const Call& c) {
    return Value::make<Array>(characters_of((c.size() == 1 ? c[0] : sub_string(c)).text()));
  });
}

}  // namespace sinew::script
