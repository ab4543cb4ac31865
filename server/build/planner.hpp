#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "server/build/ledger.hpp"
#include "server/build/outcome.hpp"

namespace sinew::build {

// Knows what there is to build: the manifest, applied to the files on disk. Not thread-safe.
class Planner {
 public:
  Planner(std::string root, std::optional<std::string> output_folder, FileIndex& index);

  // True if the manifest had changed.
  bool reload();

  // Null while the manifest has an error.
  const project::Manifest* manifest() const { return m_manifest ? &*m_manifest : nullptr; }
  const std::string& output_folder() const { return m_output_folder; }

  // The sources at or below a project path. There must be a manifest.
  std::map<std::string, Assignment> scan(const std::string& start, const Ledger& own_ledger);

  // Whether scanning this file could find or change anything.
  bool may_want(const std::string& path) const;
  Assignment assignment_of(const std::string& source) const;

  // Changes with the manifest and the output folder.
  std::string fingerprint() const;

  // By their places in the manifest.
  const std::set<uint32_t>& unused_rules() const { return m_unused_rules; }
  void set_unused_rules(std::set<uint32_t> rules);

  // Whether a rule that matches one of the first matches none of the second. Only a scan of everything can say more.
  template <typename Sources>
  bool has_bereft_rule(const std::set<std::string>& gone, const Sources& left) const {
    return std::ranges::any_of(m_manifest->rules, [&](const project::Rule& rule) {
      const auto matches = [&](const std::string& path) { return rule.match(path) != nullptr; };
      return std::ranges::any_of(gone, matches) && std::ranges::none_of(left, matches);
    });
  }
  bool has_unreadable_folders() const { return !m_unreadable.empty(); }

  // Whether a source that the scan did not find may still be there, in a folder that could not be listed.
  bool may_be_hidden(const std::string& source) const;

  // The manifest's faults, folders that cannot be listed, and rules that match nothing.
  Diagnostics diagnostics() const;

 private:
  std::string m_root;
  std::optional<std::string> m_output_override;
  FileIndex& m_index;
  std::optional<Observation> m_seen;
  std::optional<project::Manifest> m_manifest;
  std::string m_output_folder;
  Diagnostics m_manifest_diagnostics;
  std::map<std::string, std::string> m_unreadable;  // Folders, and why.
  std::set<uint32_t> m_unused_rules;
};

}  // namespace sinew::build
