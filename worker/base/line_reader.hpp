#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "worker/base/stream.hpp"

namespace sinew {

// Reads a stream line by line, holding little more than the current line.
class LineReader {
 public:
  static constexpr size_t k_longest_line = size_t{64} << 20;

  // `path` names the file in errors.
  LineReader(ByteStream& stream, std::string path);

  // The next line without its line feed, valid until the next call; nothing at the end. A line feed or a zero byte
  // follows it in memory, so a scanner needs no bounds check.
  std::optional<std::string_view> next();

  // Of the line last returned, from 1.
  uint32_t number() const { return m_number; }

 private:
  bool refill();

  ByteStream& m_stream;
  std::string m_path;
  std::string m_buffer;
  size_t m_begin = 0;
  size_t m_end = 0;
  uint32_t m_number = 0;
};

}  // namespace sinew
