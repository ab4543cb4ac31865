#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sinew {

enum class Severity : uint8_t { error, warning, note };

struct Location {
  std::string file;                // Relative to the project, with forward slashes.
  uint32_t line = 0;               // From 1; 0 for a whole file or a binary one.
  uint32_t column = 0;             // From 1, in Unicode characters; 0 for a whole line.
  std::optional<uint64_t> offset;  // In bytes, for binary files.

  bool operator==(const Location&) const = default;
};

struct Diagnostic {
  Severity severity = Severity::error;
  std::string code;  // Stable, and listed in docs/diagnostics.md.
  Location location;
  std::string message;
  std::string hint;
  std::string excerpt;          // The source line, cut around the column if it is long.
  uint32_t excerpt_column = 0;  // Where the caret goes in `excerpt`; 0 for no caret.

  bool operator==(const Diagnostic&) const = default;
};

using Diagnostics = std::vector<Diagnostic>;

Diagnostic error(std::string code, Location location, std::string message, std::string hint = {});
Diagnostic warning(std::string code, Location location, std::string message, std::string hint = {});
bool has_errors(std::span<const Diagnostic> diagnostics);

std::string_view to_string(Severity severity);
std::string to_string(const Location& location);

enum class Colour : uint8_t { off, on };

// The form shown to people: a heading that editors can parse, the source line with a caret, and the hint.
// Control characters from users' files are replaced, so that they cannot steer a terminal.
std::string render(const Diagnostic& diagnostic, Colour colour = Colour::off);

// A fault in the input after which the work cannot go on. Faults that allow going on are appended to a list instead.
class InputError : public std::exception {
 public:
  explicit InputError(Diagnostic diagnostic) : m_diagnostic(std::move(diagnostic)) {}
  InputError(std::string code, Location location, std::string message, std::string hint = {});

  const Diagnostic& diagnostic() const { return m_diagnostic; }
  const char* what() const noexcept override { return m_diagnostic.message.c_str(); }

 private:
  Diagnostic m_diagnostic;
};

}  // namespace sinew
