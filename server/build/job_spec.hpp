#pragma once

#include "server/build/job_run.hpp"
#include "sinew/v1/team.pb.h"

// A job as a message, which another machine can run with nothing but blobs.
namespace sinew::build {

// Without its inputs, or what its GUIDs come from.
v1::JobSpec to_spec(const jobs::Job& job);

// Checks it as a manifest would be. Throws InputError.
jobs::Job job_of(const v1::JobSpec& spec);

// What a job that runs on this spec sees for each input, in the form of a result's.
class SpecInputs {
 public:
  explicit SpecInputs(const v1::JobSpec& spec);

  std::string operator()(const std::string& path) const;
  bool states(const std::string& path) const { return m_stated.contains(path); }

 private:
  const v1::JobSpec& m_spec;
  std::map<std::string_view, std::string_view> m_stated;
};

// Gives a checked blob, or throws.
using FetchBlob = std::function<cache::Blob(const cache::Digest&)>;

struct SpecRun {
  v1::RunResponse response;
  std::vector<cache::Blob> blobs;
};

// It can read no file of this machine. Throws InputError for a bad spec, Cancelled, and whatever `fetch` throws.
SpecRun run_spec(const v1::JobSpec& spec, const FetchBlob& fetch, const std::stop_token& stop);

}  // namespace sinew::build
