#pragma once

#include <span>
#include <string>
#include <string_view>

#include "worker/base/diagnostic.hpp"
#include "worker/base/line_reader.hpp"

namespace sinew::bvh {

// Splits BVH text at any white space, and knows where it is. Views are valid until the next call.
class Scanner {
 public:
  Scanner(ByteStream& stream, const std::string& path) : m_lines(stream, path), m_path(path) {}

  // Empty at the end of the file. Braces and a keyword's colon need no space around them.
  std::string_view word();

  // Skips the next word if it is the punctuation `mark`.
  bool accept(char mark);

  // A joint's name, which may hold spaces: the rest of the line up to any brace.
  std::string_view name();

  // Letter case is ignored.
  void expect(std::string_view keyword);
  double number(std::string_view what);

  // Reads up to `count` numbers into every `stride`th place of `out`, and returns how many there were.
  size_t numbers(float* out, size_t count, size_t stride);

  // Whether only white space is left.
  bool at_line_end();
  bool at_file_end();

  // Of the last word read.
  Location location() const;
  std::string_view last_word() const { return m_word; }
  [[noreturn]] void fail_expected(std::string_view what) const;

 private:
  LineReader m_lines;
  std::string m_path;
  std::string_view m_line;
  std::string_view m_word;
  size_t m_position = 0;
};

}  // namespace sinew::bvh
