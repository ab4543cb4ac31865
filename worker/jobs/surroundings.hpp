#pragma once

#include "worker/jobs/options.hpp"

namespace sinew::jobs {

// What playing a controller needs to know of its project, beyond the files that it names. The answers are inputs of a
// job, like those files. By default there is no manifest and no asset is known by its GUID.
class Surroundings {
 public:
  virtual ~Surroundings() = default;

  // Those that the manifest gives a file.
  virtual Options options_of(const std::string& /*path*/, JobKind /*kind*/) { return {}; }

  virtual std::optional<std::string> path_of_guid(const std::string& /*guid*/) { return std::nullopt; }
};

}  // namespace sinew::jobs
