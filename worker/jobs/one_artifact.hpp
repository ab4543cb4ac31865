#pragma once

#include "worker/jobs/job.hpp"

namespace sinew::jobs {

// Keeps in memory what a conversion of one clip writes.
class OneArtifact final : public Artifacts {
 public:
  ByteSink& open(const std::string& /*name*/) override { return sink; }
  void report(const ClipReport& clip) override { reports.push_back(clip); }

  StringSink sink;
  std::vector<ClipReport> reports;
};

}  // namespace sinew::jobs
