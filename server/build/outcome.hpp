#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/build/file_index.hpp"
#include "server/project/manifest.hpp"
#include "sinew/v1/build.pb.h"

namespace sinew::build {

enum class Mode : uint8_t {
  write,
  check,  // Changes nothing in the output folder, and reports each output that is not up to date as an error.
};

// All that is to be built from one source.
struct Assignment {
  std::string source;
  std::vector<project::Target> targets;
  std::string output_folder;  // Absolute.
  std::string project_name;

  bool operator==(const Assignment&) const = default;
};

struct Output {
  std::string name;  // Relative to the output folder.
  Digest digest;
  uint64_t size = 0;
  std::unique_ptr<os::StagedFile> staged;  // Null if the file there was right already, and in check mode.
};

// What a worker made of an assignment, ready to be put in place.
struct Outcome {
  std::vector<Observation> inputs;
  std::vector<Output> outputs;  // None if there is an error.
  std::vector<v1::ClipReport> clips;
  std::vector<v1::ScenarioReport> scenarios;
  std::vector<v1::Coverage> coverage;
  Diagnostics diagnostics;
  std::vector<std::string> reasons;
  v1::JobCounts jobs;
  double seconds = 0;
  bool is_torn = false;              // An input changed while it was being read.
  bool lacks_asset = false;          // It looked for a GUID in vain, so any new .meta file could matter.
  bool has_unwatched_input = false;  // One lies behind a link or in an ignored folder, where no change is announced.

  std::vector<std::string> output_names() const {
    std::vector<std::string> names;
    for (const Output& output : outputs) names.push_back(output.name);
    return names;
  }
};

}  // namespace sinew::build
