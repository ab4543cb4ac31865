#include "worker/jobs/job.hpp"

#include <fmt/core.h>

#include <set>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/formats/unity/controller_writer.hpp"
#include "worker/humanoid/mapper.hpp"
#include "worker/jobs/conversion.hpp"

namespace sinew::jobs {
namespace {

// Raise a kind's version with any change to the artifacts or diagnostics that it gives for the same input.
constexpr int k_controller_version = 1;
constexpr int k_humanoid_clips_version = 1;

constexpr size_t k_most_frames_a_model = 4 * rig::k_most_frames;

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

// Clips whose names differ only in what a file name cannot hold are numbered.
std::vector<std::string> output_stems(const Job& job, const rig::Model& model) {
  const std::string stem(stem_of(job.source));
  if (model.clips.size() == 1) return {stem};
  std::vector<std::string> stems;
  std::set<std::string> taken;
  for (const rig::Clip& clip : model.clips) {
    const std::string wanted = stem + "@" + safe_file_name(clip.name);
    std::string& chosen = stems.emplace_back(wanted);
    for (size_t n = stems.size(); !taken.insert(fold_name(chosen)).second; ++n)
      chosen = fmt::format("{} {}", wanted, n);
  }
  return stems;
}

// A folder of assets holds props and animals too, which are not worth an error unless they were asked for.
std::optional<HumanoidRig> try_humanoid(const Job& job, const rig::Model& model, Diagnostics& diagnostics) {
  try {
    return make_humanoid(model, job.options, job.source);
  } catch (const InputError& fault) {
    const bool is_capture = extension_of(job.source) == ".bvh";
    if (job.is_requested || is_capture || fault.diagnostic().code != humanoid::k_not_humanoid) throw;
    diagnostics.push_back(fault.diagnostic());
    diagnostics.back().severity = Severity::note;
    diagnostics.back().message.insert(0, "passed over, because ");
    return std::nullopt;
  }
}

void build_clips(const Job& job, Sources& sources, Artifacts& artifacts, Diagnostics& diagnostics,
                 const std::stop_token& stop) {
  rig::Model model = read_model(sources, job.source, diagnostics);
  if (model.clips.empty()) {
    if (job.is_requested) diagnostics.push_back(warning("no-animation", {job.source}, "the model has no animation"));
    return;
  }
  const std::optional<HumanoidRig> humanoid = try_humanoid(job, model, diagnostics);
  if (!humanoid) return;

  const auto& wanted = job.options.get<std::string>("clip");
  const rig::Clip* only = wanted.empty() ? nullptr : &select_clip(model, wanted, job.source);
  const std::vector<std::string> stems = output_stems(job, model);
  size_t frames = 0;
  for (const rig::Clip& clip : model.clips) frames += only == nullptr ? clip.frame_count : 0;
  if (frames > k_most_frames_a_model) {
    throw InputError("limit", {job.source},
                     fmt::format("a model's clips may have {} frames in all", k_most_frames_a_model));
  }
  for (size_t i = 0; i < model.clips.size(); ++i) {
    if (only != nullptr && only != &model.clips[i]) continue;
    write_clip(model.skeleton, std::move(model.clips[i]), *humanoid, {job.source, stems[i], job.options},
               artifacts.open(stems[i] + ".anim"), stop);
  }
}

}  // namespace

std::string Job::identity() const {
  const int version = kind == JobKind::controller ? k_controller_version : k_humanoid_clips_version;
  return fmt::format("{} {} {} {}:{} {}", to_string(kind), version, is_requested, source.size(), source,
                     options.canonical_text());
}

std::optional<JobKind> kind_of_source(std::string_view path) {
  if (extension_of(path) == ".rhai") return JobKind::controller;
  return is_model(path) ? std::optional(JobKind::humanoid_clips) : std::nullopt;
}

std::string_view to_string(JobKind kind) { return kind == JobKind::controller ? "controller" : "humanoid-clips"; }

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
