#include "server/build/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::build {
namespace {

std::vector<std::string> find_reasons(const std::optional<v1::SourceHistory>& before, const v1::SourceHistory& now,
                                      const Findings& findings) {
  if (!before) return {"there is no record of an earlier build"};
  std::vector<std::string> reasons;
  if (before->jobs() != now.jobs()) reasons.emplace_back("its options, or Sinew's version, changed");
  std::map<std::string_view, std::string_view> earlier;
  for (const v1::Input& input : before->inputs()) earlier[input.path()] = input.digest();
  for (const v1::Input& input : now.inputs()) {
    const auto was = earlier.find(input.path());
    if (was == earlier.end() || was->second == input.digest()) continue;
    const char* change = was->second.empty() ? "appeared" : (input.digest().empty() ? "was removed" : "changed");
    reasons.push_back(fmt::format("{} {}", printable(input.path()), change));
  }
  if (!reasons.empty()) return reasons;
  if (findings.has_run_job) reasons.emplace_back("its result was not in the cache");
  if (findings.lacks_output) reasons.emplace_back("an output was missing");
  if (findings.has_other_output) reasons.emplace_back("an output was not as generated");
  return reasons;
}

}  // namespace

void record_history(const Assignment& assignment, const std::string& root, const Findings& findings,
                    cache::Cache& cache, Outcome& outcome) {
  if (!findings.has_run_job && !findings.lacks_output && !findings.has_other_output) return;
  const std::optional<v1::SourceHistory> before = cache.history(assignment.source);
  v1::SourceHistory now;
  now.set_source(assignment.source);
  for (const project::Target& target : assignment.targets) now.mutable_jobs()->append(target.job.identity());
  for (const Observation& input : outcome.inputs) *now.add_inputs() = to_message(input);
  for (const Output& output : outcome.outputs) {
    now.add_outputs(valid_utf8(os::relative_path(join_path(assignment.output_folder, output.name), root)));
  }
  now.set_time(std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()));
  now.mutable_keys()->Assign(findings.keys.begin(), findings.keys.end());
  now.set_was_cached(!findings.has_run_job);
  now.set_failed(has_errors(outcome.diagnostics));
  if (now.failed() && before) *now.mutable_outputs() = before->outputs();

  outcome.reasons = find_reasons(before, now, findings);
  now.mutable_reasons()->Assign(outcome.reasons.begin(), outcome.reasons.end());
  cache.set_history(now);
}

std::optional<v1::Explanation> explain(cache::Cache& cache, const std::string& path) {
  std::optional<v1::SourceHistory> newest;
  for (v1::SourceHistory& history : cache.all_history()) {
    const bool is_named = history.source() == path || std::ranges::count(history.outputs(), path) > 0;
    if (is_named && (!newest || history.time() > newest->time())) newest = std::move(history);
  }
  if (!newest) return std::nullopt;

  v1::Explanation explanation;
  explanation.set_source(newest->source());
  *explanation.mutable_reasons() = newest->reasons();
  *explanation.mutable_outputs() = newest->outputs();
  *explanation.mutable_keys() = newest->keys();
  explanation.set_time(newest->time());
  explanation.set_was_cached(newest->was_cached());
  explanation.set_failed(newest->failed());
  for (const v1::Input& input : newest->inputs()) {
    *(input.digest().empty() ? explanation.add_missing_inputs() : explanation.add_inputs()) = valid_utf8(input.path());
  }
  return explanation;
}

}  // namespace sinew::build
