#pragma once

#include <optional>
#include <string>

#include "server/build/outcome.hpp"

// Why sources were built.
namespace sinew::build {

// What a worker found, apart from the inputs.
struct Findings {
  std::vector<std::string> keys;
  bool has_run_job = false;
  bool lacks_output = false;
  bool has_other_output = false;
};

// If a job ran or an output is to be written: compares with the last such time, sets the outcome's reasons, and keeps
// this time for the next comparison.
void record_history(const Assignment& assignment, const std::string& root, const Findings& findings,
                    cache::Cache& cache, Outcome& outcome);

// `path` is an output's or a source's, relative to the project's root.
std::optional<v1::Explanation> explain(cache::Cache& cache, const std::string& path);

}  // namespace sinew::build
