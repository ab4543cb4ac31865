#include "worker/jobs/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "worker/base/path.hpp"
#include "worker/base/version.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/formats/assimp/reader.hpp"
#include "worker/jobs/controller_job.hpp"
#include "worker/jobs/conversion.hpp"
#include "worker/jobs/formats.hpp"
#include "worker/jobs/playback_loader.hpp"

namespace sinew::jobs {
namespace {

// Raise a kind's version with any change to the artifacts or diagnostics that it gives for the same input.
// A test plays what the other two make, so it has their versions too.
constexpr int k_controller_version = 2;
constexpr int k_conversion_version = 2;
constexpr int k_test_version = 1;

std::string version_of(JobKind kind) {
  if (kind == JobKind::test) return fmt::format("{}.{}.{}", k_test_version, k_controller_version, k_conversion_version);
  return std::to_string(kind == JobKind::controller ? k_controller_version : k_conversion_version);
}

bool names_file_for_assimp(const Job& job) {
  bool names_one = needs_assimp(job.source);
  Options(job.options).for_each_path([&](const std::string& path) { names_one |= needs_assimp(path); });
  return names_one;
}

void run_tests(const Job& job, Artifacts& artifacts, const Context& context) {
  PlaybackLoader loader(artifacts.surroundings(), context);
  scenario::Results results =
      scenario::run(context.sources, job.source, loader, {.stop = context.stop}, context.diagnostics);
  dsl::tidy(context.diagnostics);
  artifacts.record(results);
}

}  // namespace

std::string Artifacts::guid_of(const std::string& /*name*/) { throw std::logic_error("these artifacts have no GUIDs"); }
void Artifacts::require(const Requirement& /*requirement*/) { throw std::logic_error("no other job can be run here"); }

Surroundings& Artifacts::surroundings() {
  static Surroundings none;
  return none;
}

std::string version_of_jobs() {
  return fmt::format("{} ({}, Assimp {})", version(), version_of(JobKind::test), assimp::version());
}

Job job_for(const Requirement& requirement) {
  return {JobKind::conversion, requirement.model, read_options(requirement), true, requirement.stem};
}

std::string Job::identity() const {
  // Only such jobs, so that machines with different Assimps share all the rest.
  const std::string library = names_file_for_assimp(*this) ? fmt::format("+{}", assimp::version()) : "";
  return fmt::format("{} {}{} {} {}:{} {}{}", to_string(kind), version_of(kind), library, is_requested, source.size(),
                     source, options.canonical_text(), required_as.empty() ? "" : " as " + required_as);
}

std::string Job::output_stem() const {
  if (!required_as.empty()) return required_as;
  const auto& name = options.get<std::string>("name");
  return name.empty() ? std::string(stem_of(source)) : safe_file_name(name);
}

bool is_output(std::string_view path) {
  constexpr std::array k_of_scripts = {".controller", ".overrideController", ".mask", ".asset", ".tcontroller"};
  return is_conversion_output(path) ||
         std::ranges::any_of(k_of_scripts, [&](const char* extension) { return path.ends_with(extension); });
}

std::optional<JobKind> kind_of_source(std::string_view path) {
  if (extension_of(path) == ".rhai") return scenario::is_scenario_file(path) ? JobKind::test : JobKind::controller;
  return is_model(path) || is_bare_clip(path) ? std::optional(JobKind::conversion) : std::nullopt;
}

std::string_view to_string(JobKind kind) {
  return std::array{"controller", "conversion", "test"}[static_cast<size_t>(kind)];
}

Diagnostics run(const Job& job, Sources& sources, Artifacts& artifacts, const std::stop_token& stop) {
  Diagnostics diagnostics;
  try {
    if (job.kind == JobKind::controller) {
      build_controller(job, artifacts, {sources, diagnostics, stop});
    } else if (job.kind == JobKind::test) {
      run_tests(job, artifacts, {sources, diagnostics, stop});
    } else {
      convert({job, job.output_stem(), !job.required_as.empty()}, artifacts, {sources, diagnostics, stop});
    }
  } catch (const InputError& fault) {
    diagnostics.push_back(fault.diagnostic());
  }
  add_excerpts(diagnostics, sources);
  return diagnostics;
}

}  // namespace sinew::jobs
