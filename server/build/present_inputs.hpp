#pragma once

#include "server/build/file_index.hpp"

namespace sinew::build {

// What a job's inputs are now, for checking a result that was made earlier or elsewhere. Each file is looked at once.
class PresentInputs {
 public:
  PresentInputs(FileIndex& index, project::GuidIndex& assets, GuidOf guid_of, std::stop_token stop)
      : m_index(index), m_assets(assets), m_guid_of(std::move(guid_of)), m_stop(std::move(stop)) {}

  // As cache::DigestOf. Throws Cancelled.
  std::optional<std::string> operator()(const std::string& path);

  void forget(const std::string& path) { m_seen.erase(path); }

  // Those of its inputs that are files. They must have been asked about.
  std::vector<Observation> files_of(const v1::JobResult& result) const;

 private:
  FileIndex& m_index;
  project::GuidIndex& m_assets;
  GuidOf m_guid_of;
  std::stop_token m_stop;
  std::map<std::string, Observation> m_seen;
};

}  // namespace sinew::build
