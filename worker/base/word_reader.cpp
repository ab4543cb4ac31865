#include "worker/base/word_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "worker/base/text.hpp"

namespace sinew {

void WordReader::skip_spaces() { m_position = std::min(m_line.find_first_not_of(" \t", m_position), m_line.size()); }

bool WordReader::next_line() {
  while (const std::optional<std::string_view> line = m_lines.next()) {
    m_line = *line;
    m_position = 0;
    skip_spaces();
    m_word_start = m_position;
    if (!rest().empty()) return true;
  }
  m_line = {};
  m_position = m_word_start = 0;
  return false;
}

void WordReader::require_line(std::string_view what) {
  if (next_line()) return;
  throw InputError(fmt::format("{}-truncated", m_format), {m_path, m_lines.number()},
                   fmt::format("the file ends where {} should be", what));
}

std::string_view WordReader::word(std::string_view what) {
  m_word_start = m_position;
  if (rest().empty()) fail(fmt::format("the line ends where {} should be", what));
  const bool is_quoted = rest().starts_with('"');
  const size_t start = m_position + (is_quoted ? 1 : 0);
  const size_t end = std::min(m_line.find_first_of(is_quoted ? "\"" : " \t", start), m_line.size());
  if (is_quoted && end == m_line.size()) fail("this quote is not closed");
  m_position = end + (is_quoted ? 1 : 0);
  skip_spaces();
  return m_line.substr(start, end - start);
}

double WordReader::number(std::string_view what) {
  const std::string_view text = word(what);
  const std::optional<double> value = parse_number(text);
  if (!value) fail(fmt::format("expected {}, found `{}`", what, shorten(text, 30)));
  return *value;
}

int64_t WordReader::integer(std::string_view what, int64_t least, int64_t most) {
  const double value = number(what);
  if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(most)) {
    fail(fmt::format("expected {} from {} to {}, found {}", what, least, most, value));
  }
  return static_cast<int64_t>(value);
}

Location WordReader::location() const {
  return {m_path, m_lines.number(), static_cast<uint32_t>(character_count(m_line.substr(0, m_word_start)) + 1)};
}

void WordReader::fail(std::string message, std::string hint) const {
  throw InputError(fmt::format("{}-invalid", m_format), location(), std::move(message), std::move(hint));
}

}  // namespace sinew
