#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/project/glob.hpp"
#include "worker/jobs/job.hpp"

namespace sinew::project {

struct Rule {
  std::vector<Glob> sources;
  std::vector<Glob> excluded;
  std::optional<std::string> out;  // Within the output folder.
  std::vector<std::tuple<const jobs::OptionInfo*, jobs::OptionValue, Location>> options;
  Location origin;

  // The pattern that takes this path, if any.
  const Glob* match(std::string_view path) const;
};

// A job, and the folder within the output folder where its artifacts go.
struct Target {
  jobs::Job job;
  std::string folder;

  bool operator==(const Target&) const = default;
};

struct Manifest {
  std::string name;  // Goes into new GUIDs, so that two projects in one Unity project get different ones.
  std::string out = "Generated";
  std::optional<bool> writes_defaults;  // Unless a rule says otherwise.
  std::optional<uint64_t> cache_limit;  // Bytes.
  std::string remote;                   // A team server's address.
  Location remote_origin;
  std::vector<Glob> excluded;
  std::vector<Rule> rules;

  // Rules apply in order, and later options override earlier ones. A rule with a new `out` adds a target; one without
  // changes all that the source has so far. With no rules at all, every source gets one target, and a test always does.
  std::vector<Target> targets_of(const std::string& path) const;

  bool excludes(const std::string& path) const;

  // Of all the rules that name a file, which need not be a source.
  jobs::Options options_of(const std::string& path, jobs::JobKind kind) const;

  // Before any rule.
  jobs::Options defaults_for(jobs::JobKind kind) const;
};

// Reads sinew.toml; a project without one gets the defaults. Every fault is added to `diagnostics`, and nothing is
// returned if one is an error.
std::optional<Manifest> read_manifest(Sources& sources, Diagnostics& diagnostics);

}  // namespace sinew::project
