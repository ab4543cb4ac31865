#pragma once

#include <stop_token>

#include "server/build/team.hpp"
#include "worker/jobs/gate.hpp"

namespace sinew::build {

struct ExecutionContext {
  const std::string& root;
  FileIndex& index;
  cache::Cache& cache;
  Mode mode;
  Team team;
  jobs::Gate& processors;  // With a team there are more threads than those, since most wait for the network.
  bool is_urgent;
};

// A worker's part: finds each job's result in the cache or runs the job, and stages the outputs that differ from what
// is on disk. Equal conversions run once, and the jobs that a script requires follow its own. Thread-safe. Throws only
// Cancelled.
Outcome execute(const Assignment& assignment, const ExecutionContext& context, const std::stop_token& stop);

}  // namespace sinew::build
