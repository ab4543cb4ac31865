#include "server/build/planner.hpp"

#include <algorithm>

#include "server/project/layout.hpp"
#include "worker/base/path.hpp"

namespace sinew::build {

Planner::Planner(std::string root, std::optional<std::string> output_folder, FileIndex& index)
    : m_root(std::move(root)), m_output_override(std::move(output_folder)), m_index(index) {}

bool Planner::reload() {
  if (m_seen && m_index.is_current(*m_seen)) return false;
  RecordingSources sources(m_index, {});
  m_manifest_diagnostics.clear();
  m_manifest = project::read_manifest(sources, m_manifest_diagnostics);
  m_seen = sources.inputs().front();

  m_unused_rules.clear();
  if (!m_manifest) return true;
  for (const project::Rule& rule : m_manifest->rules) m_unused_rules.insert(&rule);
  const std::string& out = m_manifest->out;
  m_output_folder = m_output_override.value_or(os::real_path(out.starts_with('/') ? out : join_path(m_root, out)));
  return true;
}

std::map<std::string, Assignment> Planner::scan(const std::string& start) {
  std::erase_if(m_unreadable, [&](const auto& entry) { return is_within(entry.first, start); });
  std::map<std::string, Assignment> found;
  const auto add_file = [&](const std::string& path) {
    std::vector<project::Target> targets = manifest()->targets_of(path);
    if (targets.empty()) return;
    std::erase_if(m_unused_rules, [&](const project::Rule* rule) { return rule->match(path) != nullptr; });
    found.emplace(path, Assignment{path, std::move(targets), m_output_folder});
  };
  const auto add_fault = [&](const std::string& path, const std::system_error& fault) {
    m_unreadable[path] = fault.code().message();
  };
  project::walk(m_root, start, {.file = add_file, .unreadable = add_fault});
  return found;
}

bool Planner::may_be_hidden(const std::string& source) const {
  return std::ranges::any_of(m_unreadable, [&](const auto& entry) { return is_within(source, entry.first); });
}

Diagnostics Planner::diagnostics() const {
  Diagnostics all = m_manifest_diagnostics;
  for (const project::Rule* rule : m_unused_rules) {
    all.push_back(warning("rule-unused", rule->origin, "this rule matches no script or model",
                          "patterns are relative to sinew.toml; `**/` matches any folders"));
  }
  for (const auto& [path, cause] : m_unreadable) {
    all.push_back(warning("source-unreadable", {path.empty() ? "." : path}, "the folder cannot be listed: " + cause));
  }
  return all;
}

}  // namespace sinew::build
