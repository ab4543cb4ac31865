#include "worker/base/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"

namespace sinew {
namespace {

std::string_view escape_for(Severity severity) {
  switch (severity) {
    case Severity::error: return "1;31";
    case Severity::warning: return "1;33";
    case Severity::note: return "1;36";
  }
  return "0";
}

}  // namespace

Diagnostic error(std::string code, Location location, std::string message, std::string hint) {
  return {Severity::error, std::move(code), std::move(location), std::move(message), std::move(hint)};
}

Diagnostic warning(std::string code, Location location, std::string message, std::string hint) {
  return {Severity::warning, std::move(code), std::move(location), std::move(message), std::move(hint)};
}

bool has_errors(std::span<const Diagnostic> diagnostics) {
  return std::ranges::any_of(diagnostics, [](const Diagnostic& d) { return d.severity == Severity::error; });
}

std::string_view to_string(Severity severity) {
  switch (severity) {
    case Severity::error: return "error";
    case Severity::warning: return "warning";
    case Severity::note: return "note";
  }
  return "error";
}

std::string to_string(const Location& location) {
  if (location.offset) return fmt::format("{}: byte {}", location.file, *location.offset);
  if (location.line == 0) return location.file;
  if (location.column == 0) return fmt::format("{}:{}", location.file, location.line);
  return fmt::format("{}:{}:{}", location.file, location.line, location.column);
}

std::string render(const Diagnostic& diagnostic, Colour colour) {
  const auto paint = [&](std::string_view escape, std::string_view text) {
    return colour == Colour::on ? fmt::format("\x1b[{}m{}\x1b[0m", escape, text) : std::string(text);
  };
  const std::string_view accent = escape_for(diagnostic.severity);

  std::string out;
  if (!diagnostic.location.file.empty()) out += paint("1", printable(to_string(diagnostic.location)) + ":") + " ";
  out += fmt::format("{} {} [{}]\n", paint(accent, fmt::format("{}:", to_string(diagnostic.severity))),
                     printable(diagnostic.message), diagnostic.code);
  if (!diagnostic.excerpt.empty()) {
    const std::string line = printable(diagnostic.excerpt);
    out += fmt::format("{:>6} | {}\n", diagnostic.location.line, line);
    if (diagnostic.excerpt_column > 0) {
      const size_t indent = display_width(line.substr(0, byte_offset(line, diagnostic.excerpt_column - 1)));
      out += fmt::format("       | {}{}\n", std::string(indent, ' '), paint(accent, "^"));
    }
  }
  std::string_view lines = diagnostic.hint;
  for (std::string_view lead = "hint:"; !lines.empty(); lead = "     ")
    out += fmt::format("       = {} {}\n", lead, printable(take_until(lines, "\n")));
  return out;
}

InputError::InputError(std::string code, Location location, std::string message, std::string hint)
    : m_diagnostic(error(std::move(code), std::move(location), std::move(message), std::move(hint))) {}

}  // namespace sinew
