#pragma once

#include <array>
#include <functional>

#include "worker/controller/graph.hpp"
#include "worker/controller/hierarchy.hpp"

// Warnings of what Unity accepts but is likely a mistake. The time that they take is linear in the graph.
namespace sinew::lint {

inline constexpr auto k_codes = std::to_array<std::string_view>(
    {"unreachable-state", "never-fires", "shadowed-transition", "contradictory-conditions", "any-state-loop",
     "unused-parameter", "missing-parameter", "mistyped-parameter", "parameter-value", "mixed-write-defaults",
     "harmful-write-defaults", "sync-budget", "menu-size", "missing-path", "missing-blend-shape"});

// What is wrong with an entry such as `code` or `code:Name`, if anything.
std::optional<std::string> check_allowance(std::string_view entry);

struct Settings {
  bool writes_defaults = false;      // The project's setting.
  std::vector<std::string> allowed;  // Each a code, or a code, a colon and the name of a part.
  const controller::Hierarchy* avatar = nullptr;
  // The clip in an .anim file; null if it cannot be had.
  std::function<const controller::Clip*(const std::string& path)> open_clip;
};

// The graph must be valid.
Diagnostics check(const controller::Graph& graph, const Settings& settings);

}  // namespace sinew::lint
