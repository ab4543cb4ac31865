#pragma once

#include "worker/jobs/asset.hpp"
#include "worker/jobs/job.hpp"

namespace sinew::jobs {

struct ConversionRequest {
  const Job& job;
  std::string stem;  // That the artifacts' names start with.
  // If the format has a file for each clip, there must be just one, which gets the plain stem.
  bool is_one_file = false;
  const rig::Clip* take = nullptr;  // To convert in place of the source's own clips.
};

// From a model's file to its outputs, for the job and for `sinew convert` alike. Throws InputError and Cancelled.
void convert(const ConversionRequest& request, Artifacts& artifacts, const Context& context);

}  // namespace sinew::jobs
