#include "worker/jobs/job.hpp"

#include <fmt/core.h>

#include "worker/base/path.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/formats/unity/controller_writer.hpp"
#include "worker/jobs/conversion.hpp"
#include "worker/jobs/formats.hpp"

namespace sinew::jobs {
namespace {

// Raise a kind's version with any change to the artifacts or diagnostics that it gives for the same input.
constexpr int k_controller_version = 1;
constexpr int k_conversion_version = 2;

void build_controller(const Job& job, Sources& sources, Artifacts& artifacts, Diagnostics& diagnostics,
                      const std::stop_token& stop) {
  dsl::Evaluation evaluation = dsl::evaluate(sources, job.source, {}, stop);
  diagnostics = std::move(evaluation.diagnostics);
  if (!evaluation.graph) return;
  if (has_errors(diagnostics)) return unity::check_stored_clips(*evaluation.graph, sources, diagnostics);
  const std::string name(stem_of(job.source));
  unity::write_controller(std::move(*evaluation.graph), name, {job.options.get<bool>("write_defaults")}, sources,
                          artifacts.open(name + ".controller"), diagnostics);
}

void build_clips(const Job& job, Sources& sources, Artifacts& artifacts, Diagnostics& diagnostics,
                 const std::stop_token& stop) {
  convert({job, job.output_stem()}, artifacts, {sources, diagnostics, stop});
}

}  // namespace

std::string Job::identity() const {
  const int version = kind == JobKind::controller ? k_controller_version : k_conversion_version;
  return fmt::format("{} {} {} {}:{} {}", to_string(kind), version, is_requested, source.size(), source,
                     options.canonical_text());
}

std::string Job::output_stem() const {
  const auto& name = options.get<std::string>("name");
  return name.empty() ? std::string(stem_of(source)) : safe_file_name(name);
}

bool is_output(std::string_view path) { return path.ends_with(".controller") || is_conversion_output(path); }

std::optional<JobKind> kind_of_source(std::string_view path) {
  if (extension_of(path) == ".rhai") return JobKind::controller;
  return is_model(path) || is_bare_clip(path) ? std::optional(JobKind::conversion) : std::nullopt;
}

std::string_view to_string(JobKind kind) { return kind == JobKind::controller ? "controller" : "conversion"; }

Diagnostics run(const Job& job, Sources& sources, Artifacts& artifacts, const std::stop_token& stop) {
  Diagnostics diagnostics;
  try {
    (job.kind == JobKind::controller ? build_controller : build_clips)(job, sources, artifacts, diagnostics, stop);
  } catch (const InputError& fault) {
    diagnostics.push_back(fault.diagnostic());
  }
  add_excerpts(diagnostics, sources);
  return diagnostics;
}

}  // namespace sinew::jobs
