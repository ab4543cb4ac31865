#pragma once

#include <string>
#include <string_view>

#include "worker/base/diagnostic.hpp"
#include "worker/base/line_reader.hpp"

namespace sinew {

// Reads text that has one record a line. Words are split by white space, unless they are in double quotes.
class WordReader {
 public:
  // Faults get the codes `format`-truncated and `format`-invalid.
  WordReader(ByteStream& stream, const std::string& path, std::string_view format)
      : m_lines(stream, path), m_path(path), m_format(format) {}

  // Moves to the next line that is not blank; false at the end of the file.
  bool next_line();

  // As above, but the end of the file is a fault. `what` completes "expected ...", here and below.
  void require_line(std::string_view what);

  // The present line from the next word on.
  std::string_view rest() const { return m_line.substr(m_position); }

  // Without its quotes, and with backslashes left as they are. Valid until the next line.
  std::string_view word(std::string_view what);
  double number(std::string_view what);
  int64_t integer(std::string_view what, int64_t least, int64_t most);

  // These two point at the last word read.
  Location location() const;
  [[noreturn]] void fail(std::string message, std::string hint = {}) const;

 private:
  void skip_spaces();

  LineReader m_lines;
  std::string m_path;
  std::string_view m_format;
  std::string_view m_line;
  size_t m_position = 0;
  size_t m_word_start = 0;
};

}  // namespace sinew
