#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "worker/base/sources.hpp"
#include "worker/jobs/options.hpp"
#include "worker/jobs/report.hpp"
#include "worker/jobs/requirement.hpp"
#include "worker/jobs/surroundings.hpp"
#include "worker/scenario/results.hpp"

// A job is a pure function from its description and the bytes that it reads to artifacts and diagnostics. It touches
// no disk, clock or network of its own, so its result can be cached, and it can run anywhere.
namespace sinew::jobs {

struct Job {
  JobKind kind;
  std::string source;  // A project path.
  Options options;
  // The user asked for this source by a rule, so a model that is no humanoid is an error and not just passed over.
  bool is_requested = false;
  std::string required_as;  // If a script requires it: the stem of the one file that it makes.

  // Everything but the inputs' bytes that the result depends on.
  std::string identity() const;

  // What the names of its artifacts start with.
  std::string output_stem() const;

  bool operator==(const Job&) const = default;
};

// Sinew's own, and that of each kind. Machines that share work must agree on it.
std::string version_of_jobs();

// Throws InputError.
Job job_for(const Requirement& requirement);

// Whether a job could have written a file with this extension.
bool is_output(std::string_view path);

// By the extension, in any letter case.
std::optional<JobKind> kind_of_source(std::string_view path);
std::string_view to_string(JobKind kind);

class Artifacts {
 public:
  virtual ~Artifacts() = default;

  // Starts the next artifact, which ends the one before. `name` is a file name: the job's output stem, then either the
  // extension or `@` and more.
  virtual ByteSink& open(const std::string& name) = 0;

  // Of a clip in an artifact.
  virtual void report(const ClipReport& clip) = 0;

  // Only a script's job calls these two, and without them they throw std::logic_error.

  // That which an artifact of this name gets, so that another can refer to it. The answer is an input of the job.
  virtual std::string guid_of(const std::string& name);
  virtual void require(const Requirement& requirement);

  // Only a test's job calls these. Its results count even if it fails.
  virtual Surroundings& surroundings();
  virtual void record(const scenario::Results& /*results*/) {}
};

// The job has failed if there is an error among the diagnostics, and its artifacts are then to be discarded.
// Throws Cancelled, and whatever `artifacts` throws.
Diagnostics run(const Job& job, Sources& sources, Artifacts& artifacts, const std::stop_token& stop = {});

}  // namespace sinew::jobs
