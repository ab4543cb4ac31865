#pragma once

#include <unordered_map>

#include "worker/lint/lint.hpp"

namespace sinew::lint {

using controller::Index;
using controller::Link;
using controller::Part;

// A part and those that hold it, any of which can silence a lint.
using Owners = std::vector<const Part*>;

// What the lints share.
class Linter {
 public:
  Linter(const controller::Graph& checked, const Settings& given);

  bool is_allowed(std::string_view code, const Owners& owners) const;

  // At the first owner, unless `origin` is given.
  void report(std::string_view code, const Owners& owners, std::string message, std::string hint = {},
              const Location* origin = nullptr);

  Owners owners_of(const controller::Machine& machine, Owners inner = {}) const;
  Owners owners_of(const controller::State& state, Owners inner = {}) const;

  // Null unless the Animator has it.
  const controller::Parameter* find_parameter(std::string_view name) const;

  // The hint for a name that is no parameter's.
  std::string suggest_parameter(std::string_view name);

  // The clips whose curves a motion plays: one, or a stored clip and its changes. Nothing for a tree, or if unknown.
  std::optional<std::vector<const controller::Clip*>> clips_of(const Link& motion) const;

  const controller::Graph& graph;
  const Settings& settings;
  Diagnostics diagnostics;

 private:
  std::unordered_map<std::string_view, const controller::Parameter*> m_parameters;
  size_t m_suggestions = 0;
};

void check_transitions(Linter& linter);
void check_reachability(Linter& linter);
void check_parameters(Linter& linter);
void check_expressions(Linter& linter);
void check_values(Linter& linter);
void check_write_defaults(Linter& linter);
void check_paths(Linter& linter);

}  // namespace sinew::lint
