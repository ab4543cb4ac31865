#pragma once

#include <fmt/core.h>

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "worker/controller/graph.hpp"

// Rhai as a person would lay it out.
namespace sinew::rhai {

std::string quoted(std::string_view text);
std::string number(double value);
inline bool differs(double a, double b) { return static_cast<float>(a) != static_cast<float>(b); }
std::string point(const controller::Point& value);

// In brackets or as a map; on one line if that is short.
std::string list(const std::vector<std::string>& items);
std::string map(const std::vector<std::string>& entries);

// A series of method calls, or of a map's entries.
struct Pieces {
  template <typename... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    items.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  template <typename... Arguments>
  void add_if(bool is_needed, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    if (is_needed) add(format, std::forward<Arguments>(arguments)...);
  }

  // As a call's last argument, with its comma; empty if there are no entries.
  std::string as_settings() const { return items.empty() ? "" : ", " + map(items); }

  std::vector<std::string> items;
};

// Makes variables' names from users' names.
class Names {
 public:
  explicit Names(const Names* outer = nullptr) : m_outer(outer) {}

  // `kind` tells it from a namesake, and stands in for a name with no Latin letters.
  std::string take(std::string_view name, std::string_view kind);

 private:
  bool is_free(const std::string& name) const;

  const Names* m_outer;
  std::set<std::string> m_taken;
  std::unordered_map<std::string, size_t> m_numbers;
};

class Source {
 public:
  // Without a `variable` there is no `let`.
  void statement(std::string_view variable, std::string_view head, const Pieces& calls = {});

  // The next statement is set apart, with this comment above it if there is one.
  void paragraph(std::string_view comment = {}) { m_next_paragraph = comment; }
  void open_block();
  void close_block();

  std::string text;

 private:
  void line(std::string_view content);

  size_t m_indent = 0;
  std::optional<std::string> m_next_paragraph;
};

}  // namespace sinew::rhai
