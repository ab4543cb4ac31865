#pragma once

#include <map>
#include <set>

#include "server/project/manifest.hpp"
#include "worker/jobs/surroundings.hpp"

namespace sinew::project {

// The files of a project by their GUIDs, which it reads from every .meta file when first asked.
class GuidIndex {
 public:
  explicit GuidIndex(std::string root) : m_root(std::move(root)) {}
  std::optional<std::string> find(const std::string& guid);

 private:
  std::string m_root;
  std::optional<std::map<std::string, std::string>> m_paths;
};

using PathOfGuid = std::function<std::optional<std::string>(const std::string& guid)>;

// Reads the manifest, and each .meta file that it finds, through `sources`, so that whoever records those sees all that
// an answer depends on but the GUIDs that are missing.
class ProjectSurroundings final : public jobs::Surroundings {
 public:
  ProjectSurroundings(PathOfGuid find, Sources& sources) : m_find(std::move(find)), m_sources(sources) {}
  ProjectSurroundings(GuidIndex& guids, Sources& sources)
      : ProjectSurroundings([&guids](const std::string& guid) { return guids.find(guid); }, sources) {}

  // Throws InputError if the manifest has an error.
  jobs::Options options_of(const std::string& path, jobs::JobKind kind) override;
  std::optional<std::string> path_of_guid(const std::string& guid) override;

  std::set<std::string> missing_guids;

 private:
  PathOfGuid m_find;
  Sources& m_sources;
  std::optional<Manifest> m_manifest;
};

}  // namespace sinew::project
