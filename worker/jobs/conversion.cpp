#include "worker/jobs/conversion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/gltf/writer.hpp"
#include "worker/jobs/effect_options.hpp"
#include "worker/jobs/humanoid_output.hpp"
#include "worker/jobs/idle_options.hpp"
#include "worker/jobs/joint_output.hpp"
#include "worker/jobs/unit.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::jobs {
namespace {

constexpr size_t k_most_frames_a_model = 4 * rig::k_most_frames;

// For a file other than the source, which the options about the source's rig and ranges do not describe.
Options on_rig(const std::string& model, const NameTable& bones = {}) {
  Options options;
  options.set(*find_option("model"), model);
  options.set(*find_option("bones"), bones);
  return options;
}

double highest_sample_rate(const Options& options) {
  double rate = options.get<double>("sample_rate");
  for (const Options& clip : options.get<Records>("clips")) rate = std::max(rate, clip.get<double>("sample_rate"));
  return rate;
}

class Conversion {
 public:
  Conversion(const ConversionRequest& request, Artifacts& artifacts, const Context& context)
      : m_request(request),
        m_source(request.job.source),
        m_options(request.job.options),
        m_format(format_of(m_source, m_options)),
        m_artifacts(artifacts),
        m_context(context) {}

  void run() {
    open_assets();
    choose_clips();
    if (m_jobs.empty() && !holds_model(m_format)) {
      if (m_request.job.is_requested)
        m_context.diagnostics.push_back(warning("no-animation", {m_source}, "the model has no animation"));
      return;
    }
    size_t frames = 0;
    for (const ClipJob& job : m_jobs) frames += job.plan.timing.frame_count;
    if (frames > k_most_frames_a_model) {
      throw InputError("limit", {m_source},
                       fmt::format("a model's clips may have {} frames in all", k_most_frames_a_model));
    }
    if (m_format == Format::humanoid && is_passed_over()) return;
    warn_of_idle_options(m_request, m_jobs, m_context.diagnostics);
    for (ClipJob& job : m_jobs) find_reference(job);
    if (m_format == Format::humanoid) return write_humanoid_clips();

    JointOutput output(*m_body, m_options, m_jobs, m_context);
    if (holds_model(m_format)) return write_model(output);
    for (const ClipJob& job : m_jobs) write_clip(job, m_format, output);
  }

 private:
  Asset& open(const std::string& path, Options options, bool has_appearance = false) try {
    return m_assets.emplace_back(
        m_context, path, std::move(options),
        rig::ReadRequest{has_appearance, highest_sample_rate(m_options), {}, m_options.get<bool>("spring_bones")});
  } catch (const InputError& fault) {
    Diagnostic problem = fault.diagnostic();
    if (problem.code != "source-missing" || problem.location.file == m_source) throw;
    problem.hint = fmt::format("it is needed to convert `{}`", m_source);
    throw InputError(problem);
  }

  // A bare clip with no model of its own is read straight onto the target.
  void open_assets() {
    const bool needs_no_body = m_format == Format::humanoid && !has_effects(m_options) &&
                               std::ranges::none_of(m_options.get<Records>("clips"), has_effects);
    const std::string& target =
        needs_no_body && !is_bare_clip(m_source) ? std::string() : m_options.get<std::string>("target");
    const bool is_on_target = is_bare_clip(m_source) && m_options.get<std::string>("model").empty() && !target.empty();
    Options options = m_options;
    if (is_on_target) options.set_all(on_rig(target, m_options.get<NameTable>("target_bones")));
    const bool is_own_body = is_on_target || target.empty() || needs_no_body;
    m_body_path = target.empty() ? (is_bare_clip(m_source) ? m_options.get<std::string>("model") : m_source) : target;
    m_body = &open(m_source, std::move(options), is_own_body && holds_model(m_format));
    if (m_request.take != nullptr) m_body->replace_clips({*m_request.take});
    if (!m_options.get<Records>("path").empty() && std::ranges::none_of(m_body->model.clips, has_motion) &&
        !m_body->model.skeleton.empty())
      m_body->replace_clips({{.name = "Walk", .tracks = {{0}}}});  // The rest pose, to be taken along the path.
    if (!is_own_body)
      m_body = &open(target, on_rig("", m_options.get<NameTable>("target_bones")), holds_model(m_format));
    if (m_body->model.skeleton.empty() && m_format != Format::humanoid)
      throw InputError("no-model", {m_body_path}, "the model is empty");
  }

  // A library's clip does not replace one of the same name. Exporters give a lone take a name that says nothing.
  void add_library(const std::string& path, std::set<std::string>& names) {
    Asset& library = open(path, on_rig(m_body_path));
    Options options = m_options;
    for (const char* name : {"clips", "start", "end"}) options.erase(name);
    std::vector<ClipPlan> plans = plan_clips(library, options, m_context.diagnostics);
    if (plans.empty()) m_context.diagnostics.push_back(warning("no-animation", {path}, "the library has no animation"));
    for (ClipPlan& plan : plans) {
      const std::string_view stem = stem_of(path);
      if (plans.size() == 1 && (plan.name == "mixamo.com" || plan.name == "Take 001"))
        plan.timing.name = plan.name = valid_utf8(stem.substr(stem.rfind('@') + 1));
      if (names.insert(plan.name).second) m_jobs.push_back({{&library, std::move(plan)}});
    }
  }

  void choose_clips() {
    Asset& source = m_assets.front();
    std::set<std::string> names;
    for (ClipPlan& plan : plan_clips(source, m_options, m_context.diagnostics)) {
      names.insert(plan.name);
      m_jobs.push_back({{&source, std::move(plan)}});
    }
    for (const std::string& path : m_options.get<TextList>("library")) add_library(path, names);
    name_files();

    const auto& wanted = m_options.get<std::string>("clip");
    const bool needs_one = m_request.is_one_file && !holds_model(m_format);
    if ((!wanted.empty() && !m_jobs.empty()) || (m_request.is_one_file && (needs_one || !wanted.empty())))
      keep_only(wanted);
    if (m_jobs.size() != 1) return;
    // An entry of `clips` has a name of its own, unless it was chosen by that in order to rename it.
    const std::string name = m_options.has("clips") && wanted.empty() ? "" : m_options.get<std::string>("name");
    if (needs_one || !name.empty()) m_jobs.front().stem = needs_one && !name.empty() ? name : m_request.stem;
    if (!name.empty()) m_jobs.front().plan.timing.name = m_jobs.front().plan.name = name;
  }

  void keep_only(const std::string& name) {
    if (const auto job = std::ranges::find(m_jobs, name, [](const ClipJob& j) { return j.plan.name; });
        job != m_jobs.end()) {
      m_jobs = {ClipJob(*job)};
    } else if (!name.empty() || m_jobs.size() != 1) {
      std::vector<ClipPlan> plans;
      for (const ClipJob& other : m_jobs) plans.push_back(other.plan);
      m_jobs = {{{&m_assets.front(), select_plan(m_assets.front(), plans, name, m_options)},
                 m_request.stem + "@" + safe_file_name(name)}};
    }
  }

  // Clips whose names differ only in what a file name cannot hold are numbered.
  void name_files() {
    std::set<std::string> taken;
    for (size_t i = 0; i < m_jobs.size(); ++i) {
      const std::string wanted =
          m_jobs.size() == 1 ? m_request.stem : m_request.stem + "@" + safe_file_name(m_jobs[i].plan.name);
      std::string& chosen = m_jobs[i].stem = wanted;
      for (size_t n = i + 1; !taken.insert(fold_name(chosen)).second; ++n) chosen = fmt::format("{} {}", wanted, n);
    }
  }

  void find_reference(ClipJob& job) {
    const ClipPlan& plan = job.plan;
    const auto& file = plan.options.get<std::string>("additive_source");
    const auto& clip = plan.options.get<std::string>("additive_clip");
    const bool is_described = !file.empty() || !clip.empty() || plan.options.has("additive_frame");
    if (job.asset->has_other_reference && !is_described && !plan.options.has("additive")) {
      m_context.diagnostics.push_back(warning("not-stored", {job.asset->path},
                                              "the additive reference is in another clip, and is not carried over",
                                              "name it with `additive_source`"));
    }
    if (!plan.options.find<bool>("additive").value_or(is_described || plan.additive_frame)) return;

    Asset* holder = job.asset;
    if (!file.empty() && file != holder->path) {
      const auto known = std::ranges::find(m_assets, file, &Asset::path);
      holder = known != m_assets.end() ? &*known : &open(file, on_rig(m_body_path));
    }
    Diagnostics repeated;
    Options cuts;
    if (holder == &m_assets.front()) cuts.set(*find_option("clips"), m_options.get<Records>("clips"));
    const ClipPlan within = holder == job.asset && clip.empty()
                                ? plan
                                : select_plan(*holder, plan_clips(*holder, cuts, repeated), clip, {});
    const double frame = is_described || !plan.additive_frame
                             ? frame_within(within, plan.options, "additive_frame", holder->path, m_context.diagnostics)
                             : *plan.additive_frame;
    job.reference = {holder, plan_still(within.take, frame, plan)};
    job.reference->plan.options.erase("path");
    if (holder != job.asset || within.take != plan.take || frame < plan.first || frame > plan.last) return;
    job.reference_time =
        plan.last > plan.first ? plan.timing.duration * (frame - plan.first) / (plan.last - plan.first) : 0;
  }

  // A folder of assets holds props and animals too, which are not worth an error unless they were asked for.
  bool is_passed_over() try {
    for (const ClipJob& job : m_jobs) job.asset->character();
    return false;
  } catch (const InputError& fault) {
    const bool is_capture = extension_of(m_source) == ".bvh";
    if (m_request.job.is_requested || is_capture || fault.diagnostic().code != humanoid::k_not_humanoid) throw;
    Diagnostic& note = m_context.diagnostics.emplace_back(fault.diagnostic());
    note.severity = Severity::note;
    note.message.insert(0, "passed over, because ");
    return true;
  }

  ClipReport finish(ClipReport report, const ClipJob& job, std::string artifact) {
    report.artifact = std::move(artifact);
    judge(report, job.plan.timing.playback, job.asset->path, m_context.diagnostics);
    m_artifacts.report(report);
    return report;
  }

  void write_humanoid_clips() {
    std::map<const rig::Clip*, size_t> uses;
    for (const ClipJob& job : m_jobs) {
      ++uses[&job.take()];
      if (job.reference) ++uses[&job.reference->take()];
    }
    for (const ClipJob& job : m_jobs) {
      const std::string file = job.stem + ".anim";
      finish(write_humanoid(job, *m_body, --uses[&job.take()] == 0 ? TakeUse::last : TakeUse::shared,
                            m_artifacts.open(file), m_context),
             job, file);
    }
  }

  ClipReport write_clip(const ClipJob& job, Format format, JointOutput& output) {
    const std::string file = job.stem + std::string(extension_for(format));
    ByteSink& sink = m_artifacts.open(file);
    return finish(format == Format::humanoid ? write_humanoid(job, *m_body, TakeUse::shared, sink, m_context)
                                             : output.write(job, format, sink),
                  job, file);
  }

  void write_model(JointOutput& output) {
    const bool is_unit = m_format == Format::unit;
    const std::string file = m_request.stem + (m_format == Format::gltf ? ".gltf" : ".glb");
    const UnitParts parts =
        is_unit ? find_unit_parts(output.model, m_body->model.comment, m_options, m_body->path) : UnitParts();
    for (const ClipJob& job : m_jobs) {
      const ClipReport report = output.add_to_model(job);
      if (!is_unit) finish(report, job, file);
    }
    gltf::write(output.model, m_format == Format::gltf ? gltf::Container::text : gltf::Container::binary, m_source,
                m_artifacts.open(file));
    if (!is_unit) return;

    std::vector<UnitClip> clips;
    for (const ClipJob& job : m_jobs) {
      const bool is_humanoid = m_body->find_character() != nullptr && job.asset->find_character() != nullptr;
      clips.push_back({write_clip(job, is_humanoid ? Format::humanoid : Format::generic, output), is_humanoid});
    }
    m_artifacts.open(m_request.stem + ".json").write(describe_unit(m_request.stem, file, output.model, parts, clips));
  }

  const ConversionRequest& m_request;
  const std::string& m_source;
  const Options& m_options;
  Format m_format;
  Artifacts& m_artifacts;
  const Context& m_context;
  std::deque<Asset> m_assets;  // The source comes first.
  Asset* m_body = nullptr;     // Whose joints the outputs move.
  std::string m_body_path;
  std::vector<ClipJob> m_jobs;
};

}  // namespace

void convert(const ConversionRequest& request, Artifacts& artifacts, const Context& context) try {
  Conversion(request, artifacts, context).run();
} catch (const InputError& fault) {
  Diagnostic problem = fault.diagnostic();
  if (problem.code != humanoid::k_not_humanoid ||
      problem.location.file != request.job.options.get<std::string>("target"))
    throw;
  problem.hint = "choose its joints with `target_bones` in sinew.toml, or with --target-bone BONE=JOINT";
  throw InputError(problem);
}

}  // namespace sinew::jobs
