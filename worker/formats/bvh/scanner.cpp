#include "worker/formats/bvh/scanner.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "worker/base/sources.hpp"
#include "worker/base/text.hpp"

namespace sinew::bvh {
namespace {

bool is_space(char c) { return c == ' ' || c == '\t'; }
bool is_mark(char c) { return c == '{' || c == '}' || c == ':'; }

// Returns the end of the number, or null if there is no usable one.
const char* parse_value(const char* begin, const char* end, float& value) {
  if (*begin == '+') ++begin;
  const auto [stop, fault] = fast_float::from_chars(begin, end, value);
  return fault == std::errc() && std::abs(value) <= static_cast<float>(k_largest_number) ? stop : nullptr;
}

}  // namespace

bool Scanner::at_line_end() {
  while (m_position < m_line.size() && is_space(m_line[m_position])) ++m_position;
  return m_position == m_line.size();
}

bool Scanner::at_file_end() {
  while (at_line_end()) {
    m_line = m_word = {};
    m_position = 0;
    const std::optional<std::string_view> line = m_lines.next();
    if (!line) return true;
    m_line = *line;
  }
  return false;
}

std::string_view Scanner::word() {
  if (at_file_end()) return {};
  const size_t start = m_position++;
  if (!is_mark(m_line[start])) {
    while (m_position < m_line.size() && !is_space(m_line[m_position]) && !is_mark(m_line[m_position])) ++m_position;
  }
  return m_word = m_line.substr(start, m_position - start);
}

bool Scanner::accept(char mark) {
  if (at_file_end() || m_line[m_position] != mark) return false;
  word();
  return true;
}

std::string_view Scanner::name() {
  if (at_file_end()) fail_expected("a joint's name");
  const size_t end = std::min(m_line.find('{', m_position), m_line.size());
  m_word = m_line.substr(m_position, end - m_position);
  m_word = m_word.substr(0, m_word.find_last_not_of(" \t") + 1);
  m_position = end;
  return m_word;
}

void Scanner::expect(std::string_view keyword) {
  if (ascii_lower(word()) != ascii_lower(keyword)) fail_expected(fmt::format("`{}`", keyword));
}

double Scanner::number(std::string_view what) {
  const std::optional<double> value = parse_number(word());
  if (!value) fail_expected(what);
  return *value;
}

size_t Scanner::numbers(float* out, size_t count, size_t stride) {
  size_t done = 0;
  while (done < count && !at_file_end()) {
    const char* at = m_line.data() + m_position;
    const char* const end = m_line.data() + m_line.size();
    for (; done < count && at != end; ++done) {
      const char* stop = parse_value(at, end, out[done * stride]);
      if (stop == nullptr || (stop != end && !is_space(*stop))) {
        m_position = static_cast<size_t>(at - m_line.data());
        word();
        fail_expected("a number");
      }
      for (at = stop; is_space(*at);) ++at;
    }
    m_position = static_cast<size_t>(at - m_line.data());
  }
  return done;
}

Location Scanner::location() const {
  Location location{m_path, m_lines.number()};
  if (!m_word.empty()) {
    const auto start = static_cast<size_t>(m_word.data() - m_line.data());
    location.column = static_cast<uint32_t>(character_count(m_line.substr(0, start)) + 1);
  }
  return location;
}

void Scanner::fail_expected(std::string_view what) const {
  refuse_lfs_pointer(m_line, m_path, "bvh-syntax");
  if (m_word.empty()) {
    throw InputError("bvh-truncated", location(), fmt::format("the file ends where {} should be", what));
  }
  const bool is_binary = m_word.find('\0') != std::string_view::npos;
  throw InputError("bvh-syntax", location(), fmt::format("expected {}, found `{}`", what, shorten(m_word, 30)),
                   is_binary ? "the file must be text in UTF-8, not UTF-16" : "");
}

}  // namespace sinew::bvh
