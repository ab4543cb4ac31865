#include "server/build/planner.hpp"

#include <algorithm>

#include "server/project/layout.hpp"
#include "worker/base/path.hpp"

namespace sinew::build {

namespace {

// Some outputs are models, and must not become sources in turn. Any folder above one may be, or have been, an output
// folder.
class GeneratedFiles {
 public:
  GeneratedFiles(const std::string& root, const std::string& output_folder, const Ledger& own)
      : m_root(root), m_output_folder(output_folder), m_own(own) {}

  bool contains(const std::string& path) {
    if (!jobs::is_output(path)) return false;
    const std::string file = join_path(m_root, path);
    for (std::string_view folder = folder_of(file); is_within(folder, m_root) || is_within(folder, m_output_folder);
         folder = folder_of(folder)) {
      if (ledger_of(std::string(folder)).find(file.substr(folder.size() + 1)) != nullptr) return true;
      if (folder.empty()) break;
    }
    return false;
  }

 private:
  const Ledger& ledger_of(const std::string& folder) {
    if (folder == m_output_folder && m_own.is_current()) return m_own;
    const auto [entry, is_new] = m_ledgers.try_emplace(folder, folder, "");
    try {
      if (is_new) entry->second.refresh();
    } catch (const InputError&) {
      return entry->second;  // Whoever delivers to that folder reports it.
    }
    return entry->second;
  }

  const std::string& m_root;
  const std::string& m_output_folder;
  const Ledger& m_own;
  std::map<std::string, Ledger> m_ledgers;
};

}  // namespace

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
  const std::string& out = m_manifest->out;
  m_output_folder = m_output_override.value_or(os::real_path(out.starts_with('/') ? out : join_path(m_root, out)));
  return true;
}

std::map<std::string, Assignment> Planner::scan(const std::string& start, const Ledger& own_ledger) {
  for (uint32_t rule = 0; start.empty() && rule < m_manifest->rules.size(); ++rule) m_unused_rules.insert(rule);
  std::erase_if(m_unreadable, [&](const auto& entry) { return is_within(entry.first, start); });
  std::map<std::string, Assignment> found;
  GeneratedFiles generated(m_root, m_output_folder, own_ledger);
  const auto add_file = [&](const std::string& path) {
    std::vector<project::Target> targets = manifest()->targets_of(path);
    // A rule may name a controller only to give `sinew lint` its options.
    if (extension_of(path) != ".controller" && (targets.empty() || generated.contains(path))) return;
    std::erase_if(m_unused_rules, [&](uint32_t rule) { return m_manifest->rules[rule].match(path) != nullptr; });
    if (!targets.empty()) found.emplace(path, Assignment{path, std::move(targets), m_output_folder, manifest()->name});
  };
  const auto add_fault = [&](const std::string& path, const std::system_error& fault) {
    m_unreadable[path] = fault.code().message();
  };
  project::walk(m_root, start, {.file = add_file, .unreadable = add_fault});
  return found;
}

bool Planner::may_want(const std::string& path) const {
  return extension_of(path) == ".controller" ? !m_unused_rules.empty() : !m_manifest->targets_of(path).empty();
}

Assignment Planner::assignment_of(const std::string& source) const {
  return {source, m_manifest->targets_of(source), m_output_folder, m_manifest->name};
}

std::string Planner::fingerprint() const { return m_seen->digest.value_or(Digest()).hex() + m_output_folder; }

void Planner::set_unused_rules(std::set<uint32_t> rules) {
  m_unused_rules = std::move(rules);
  std::erase_if(m_unused_rules, [&](uint32_t rule) { return rule >= m_manifest->rules.size(); });
}

bool Planner::may_be_hidden(const std::string& source) const {
  return std::ranges::any_of(m_unreadable, [&](const auto& entry) { return is_within(source, entry.first); });
}

Diagnostics Planner::diagnostics() const {
  Diagnostics all = m_manifest_diagnostics;
  for (const uint32_t rule : m_unused_rules) {
    all.push_back(warning("rule-unused", m_manifest->rules[rule].origin, "this rule matches no script or model",
                          "patterns are relative to sinew.toml, and `**/` matches any folders; .anim, .tanim, .sclip "
                          "and .txt files need a pattern that ends in their extension"));
  }
  for (const auto& [path, cause] : m_unreadable) {
    all.push_back(warning("source-unreadable", {path.empty() ? "." : path}, "the folder cannot be listed: " + cause));
  }
  return all;
}

}  // namespace sinew::build
