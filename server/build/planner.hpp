#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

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
  std::map<std::string, Assignment> scan(const std::string& start);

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
  std::set<const project::Rule*> m_unused_rules;
};

}  // namespace sinew::build
