#include <utf8proc.h>

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/script/format.hpp"
#include "worker/script/indexing.hpp"
#include "worker/script/standard.hpp"

namespace sinew::script {
namespace {

constexpr std::string_view k_blanks = " \t\n\r\f\v";

Value change_case(const Value& value, utf8proc_int32_t (*change)(utf8proc_int32_t)) {
  const auto convert = [&](char32_t c) { return static_cast<char32_t>(change(static_cast<utf8proc_int32_t>(c))); };
  if (value.is(Type::character)) return Value(convert(value.character()));
  const std::string_view text = value.text();
  Meter::current().spend(text.size());
  std::string out;
  for (size_t position = 0; position < text.size();) append_character(out, convert(next_character(text, position)));
  return Value(out);
}

Value split(const Call& c) {
  const std::string_view text = c[0].text();
  Values parts;
  if (c.size() == 1) {
    for (size_t start = text.find_first_not_of(k_blanks); start != std::string_view::npos;) {
      const size_t end = text.find_first_of(k_blanks, start);
      parts.emplace_back(text.substr(start, end - start));
      start = text.find_first_not_of(k_blanks, end);
    }
    return Value::make<Array>(std::move(parts));
  }
  const Value separator = to_text(c[1]);
  size_t start = 0;
  if (separator.text().empty()) parts.emplace_back("");
  while (!separator.text().empty() || start < text.size()) {
    const size_t end = separator.text().empty() ? start + byte_offset(text.substr(start), 1)
                                                : search_text(text, separator.text(), start);
    if (end == std::string_view::npos) break;
    parts.emplace_back(text.substr(start, end - start));
    start = end + separator.text().size();
  }
  parts.emplace_back(text.substr(start));
  return Value::make<Array>(std::move(parts));
}

void replace(Value& subject, const Value& old_part, const Value& new_part) {
  const Value from = to_text(old_part);
  const std::string_view text = subject.text();
  Value result = Value::make<String>();
  Text& out = result.edit<String>().text;
  size_t start = 0;
  for (size_t end = 0;
       !from.text().empty() && (end = search_text(text, from.text(), start)) != std::string_view::npos;) {
    out += text.substr(start, end - start);
    append_value(out, new_part);
    start = end + from.text().size();
  }
  out += text.substr(start);
  subject = std::move(result);
}

Value sub_string(const Call& c) {
  const Slice slice = select_slice(c.arguments.subspan(1), text_length(c[0].text()));
  return Value(slice_text(c[0].text(), slice));
}

void add_editing(Library& library) {
  library.add_edit("clear", "string", [](const Call& c) { c[0] = Value(""); });
  library.add_edit("append", "string, any", [](const Call& c) { append_value(c[0].edit<String>().text, c[1]); });
  library.add_edit("replace", "string, string|char, string|char", [](const Call& c) { replace(c[0], c[1], c[2]); });
  library.add_edit("remove", "string, string|char", [](const Call& c) { replace(c[0], c[1], Value()); });
  library.add_edit("crop", "string, i64|range, i64?", [](const Call& c) { c[0] = sub_string(c); });
  library.add_edit("make_upper", "string|char", [](const Call& c) { c[0] = change_case(c[0], utf8proc_toupper); });
  library.add_edit("make_lower", "string|char", [](const Call& c) { c[0] = change_case(c[0], utf8proc_tolower); });
  library.add_edit("truncate", "string, i64", [](const Call& c) {
    c[0] = Value(slice_text(c[0].text(), clamp_slice(0, c[1].integer(), c[0].text().size())));
  });
  library.add_edit("trim", "string", [](const Call& c) {
    const std::string_view text = c[0].text().substr(0, c[0].text().find_last_not_of(k_blanks) + 1);
    c[0] = Value(text.substr(std::min(text.find_first_not_of(k_blanks), text.size())));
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
  library.add("len", "string", [](const Call& c) { return Value(text_length(c[0].text())); });
  library.add("bytes", "string", [](const Call& c) { return Value(c[0].text().size()); });
  library.add("is_empty", "string", [](const Call& c) { return Value(c[0].text().empty()); });
  library.add("to_upper", "string|char", [](const Call& c) { return change_case(c[0], utf8proc_toupper); });
  library.add("to_lower", "string|char", [](const Call& c) { return change_case(c[0], utf8proc_tolower); });
  library.add("starts_with", "string, string",
              [](const Call& c) { return Value(c[0].text().starts_with(c[1].text())); });
  library.add("ends_with", "string, string", [](const Call& c) { return Value(c[0].text().ends_with(c[1].text())); });
  library.add("sub_string", "string, i64|range, i64?", sub_string);
  library.add("split", "string, string|char?", split);
  library.add("index_of", "string, string|char, i64?", [](const Call& c) {
    const std::string_view text = c[0].text();
    const size_t start = c.size() == 3 ? clamp_slice(c[2].integer(), 0, text_length(text)).start : 0;
    const size_t found = search_text(text, to_text(c[1]).text(), byte_offset(text, start));
    return found == std::string_view::npos ? Value(int64_t{-1}) : Value(text_length(text.substr(0, found)));
  });
  for (const char* name : {"chars", "to_chars"}) {
    library.add(name, "string", [](const Call& c) {
      Values characters;
      for (size_t at = 0; at < c[0].text().size();) characters.emplace_back(next_character(c[0].text(), at));
      return Value::make<Array>(std::move(characters));
    });
  }
}

}  // namespace sinew::script
