#pragma once

#include "server/cache/blob.hpp"
#include "server/project/surroundings.hpp"
#include "sinew/v1/cache.pb.h"
#include "worker/jobs/job.hpp"

// Running one job into the form that caches hold, wherever that happens.
namespace sinew::build {

inline constexpr std::string_view k_guid_input = "/guid/";
inline constexpr std::string_view k_asset_input = "/asset/";

// Sources that know afterwards what was read from them.
class WitnessedSources : public Sources {
 public:
  explicit WitnessedSources(std::stop_token given) : stop(std::move(given)) {}

  std::unique_ptr<Helper> start_helper(const std::string& program) override;

  // In order of their paths. The job's streams must be closed.
  virtual std::vector<v1::Input> digests() const = 0;

  const std::stop_token stop;
  bool is_repeatable = true;  // The digests tell all that the job saw, so its result can be cached.
};

struct JobRun {
  v1::JobResult result;
  std::vector<cache::Blob> blobs;  // One an artifact.
};

using GuidOf = std::function<std::string(const std::string& artifact)>;

// Throws Cancelled.
JobRun run_job(const jobs::Job& job, WitnessedSources& sources, const GuidOf& guid_of,
               const project::PathOfGuid& path_of_guid);

// Whether it has only artifacts that this job could have made, and asks only for clips that it could have asked for. A
// cache or a server that is wrong can then put nothing else anywhere.
bool is_plausible(const jobs::Job& job, const v1::JobResult& result);

bool has_failed(const v1::JobResult& result);

}  // namespace sinew::build
