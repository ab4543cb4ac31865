#include "worker/base/line_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "worker/base/diagnostic.hpp"

namespace sinew {

LineReader::LineReader(ByteStream& stream, std::string path)
    : m_stream(stream), m_path(std::move(path)), m_buffer(size_t{64} << 10, '\0') {}

std::optional<std::string_view> LineReader::next() {
  size_t length = 0;
  for (;;) {
    const std::string_view held(m_buffer.data() + m_begin, m_end - m_begin);
    length = std::min(held.find('\n', length), held.size());
    if (length < held.size()) break;
    if (refill()) continue;
    if (length == 0) return std::nullopt;
    m_buffer[m_end] = '\0';
    break;
  }
  const std::string_view line(m_buffer.data() + m_begin, length);
  m_begin = std::min(m_begin + length + 1, m_end);
  ++m_number;
  return line;
}

bool LineReader::refill() {
  if (m_begin > 0) std::memmove(m_buffer.data(), m_buffer.data() + m_begin, m_end - m_begin);
  m_end -= m_begin;
  m_begin = 0;
  if (m_end == m_buffer.size()) {
    if (m_end >= k_longest_line) {
      throw InputError("limit", {m_path, m_number + 1},
                       fmt::format("the line is longer than the limit of {} MiB", k_longest_line >> 20));
    }
    m_buffer.resize(2 * m_buffer.size());
  }
  const size_t count = m_stream.read({m_buffer.data() + m_end, m_buffer.size() - m_end});
  m_end += count;
  return count > 0;
}

}  // namespace sinew
