#include "server/preview/staging.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "server/build/messages.hpp"
#include "server/preview/curves.hpp"
#include "server/project/surroundings.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/unity/asset_file.hpp"
#include "worker/jobs/formats.hpp"
#include "worker/jobs/playback_loader.hpp"

namespace sinew::preview {
namespace {

using jobs::Asset;
using jobs::ClipPlan;
using jobs::Options;

// The project with one artifact added, since the output folder may lie outside it. It also knows the options that the
// artifact's job gave its model.
class Scene final : public Sources, public jobs::Surroundings, public ByteSink {
 public:
  Scene(build::Engine& engine, const std::stop_token& stop)
      : m_files(engine.files(), stop), m_guids(engine.root()), m_project(m_guids, m_files) {}

  std::unique_ptr<ByteStream> open(const std::string& path) override {
    return path == artifact ? std::make_unique<MemoryStream>(m_bytes) : m_files.open(path);
  }
  std::unique_ptr<Helper> start_helper(const std::string& program) override { return m_files.start_helper(program); }

  Options options_of(const std::string& path, jobs::JobKind kind) override {
    return path == body ? body_options : m_project.options_of(path, kind);
  }
  std::optional<std::string> path_of_guid(const std::string& guid) override { return m_project.path_of_guid(guid); }

  void write(std::string_view bytes) override {
    if (m_bytes.size() + bytes.size() > unity::k_largest_asset)
      throw InputError("limit", {artifact}, "the inspector shows outputs of up to 128 MiB");
    m_bytes += bytes;
  }

  std::string artifact;
  std::string body;
  Options body_options;

 private:
  build::RecordingSources m_files;
  project::GuidIndex m_guids;
  project::ProjectSurroundings m_project;
  std::string m_bytes;
};

Options only(std::string_view name, jobs::OptionValue value) {
  Options options;
  options.set(*jobs::find_option(name), std::move(value));
  return options;
}

void add_bones(inspector::Sheet& sheet, Asset& asset) try {
  const std::map<humanoid::Bone, humanoid::Reason> reasons = asset.explain_bones();
  for (const humanoid::Bone own : humanoid::bones_parents_first()) {
    inspector::Sheet::Bone& bone = *sheet.add_bones();
    bone.set_name(std::string(humanoid::info(own).name));
    if (!reasons.contains(own)) continue;
    bone.set_joint(asset.character().avatar.map[own]);
    bone.set_reason(reasons.at(own).text);
    bone.set_doubtful(reasons.at(own).is_doubtful);
  }
} catch (const InputError& fault) {
  sheet.set_not_humanoid(valid_utf8(fault.what()));
}

// The clip was made for a scaled copy of the model that it is shown on.
void undo_scale(controller::Clip& clip, double scale) {
  for (controller::Curve& curve : clip.curves) {
    if (!curve.property.starts_with("m_LocalPosition")) continue;
    for (controller::Key& key : curve.keys) {
      for (double* number : {&key.value, &key.in_slope, &key.out_slope}) *number /= scale;
    }
  }
}

class Staging {
 public:
  Staging(build::Engine& engine, const inspector::PreviewRequest::Open& wanted, inspector::Sheet& sheet,
          const std::stop_token& stop)
      : m_engine(engine),
        m_wanted(wanted),
        m_sheet(sheet),
        m_scene(engine, stop),
        m_context{m_scene, m_warnings, stop} {}

  std::pair<Poser, Poser> run() {
    if (jobs::is_model(m_wanted.source()) || jobs::is_bare_clip(m_wanted.source())) {
      attempt([&] {
        const jobs::Job job = job_of_artifact();
        attempt([&] { show_source(job, m_wanted.clip()); });
        if (!m_wanted.artifact_name().empty()) show_artifact(job);
      });
    } else {
      attempt([&] { show_clip_of_script(); });
    }
    return {std::move(m_source), std::move(m_result)};
  }

 private:
  void attempt(const std::function<void()>& work) try { work(); } catch (const InputError& fault) {
    *m_sheet.add_diagnostics() = build::to_message(fault.diagnostic());
  }

  jobs::Job job_of_artifact() {
    const std::string& source = m_wanted.source();
    Diagnostics faults;
    const std::optional<project::Manifest> manifest = project::read_manifest(m_scene, faults);
    for (const project::Target& target : manifest ? manifest->targets_of(source) : std::vector<project::Target>()) {
      if (target.folder == folder_of(m_wanted.artifact_name())) return target.job;
    }
    return {jobs::JobKind::conversion, source, m_scene.options_of(source, jobs::JobKind::conversion)};
  }

  void show_take(Asset& asset, const Options& options, const ClipPlan* plan, inspector::Performer& performer,
                 Poser& poser) {
    poser = perform_take(asset, plan, performer);
    fill(*performer.mutable_figure(), asset, options);
    if (plan == nullptr) return;
    m_sheet.set_duration(plan->timing.duration);
    m_sheet.set_frame_rate(plan->timing.frame_rate);
  }

  // True if the file has that clip, or if it is the last that could.
  bool show_source_in(const std::string& path, const Options& options, const std::string& name, bool is_last) {
    Asset asset(m_context, path, options, {.appearance = true});
    const std::vector<ClipPlan> plans = plan_clips(asset, options, m_warnings);
    auto plan = std::ranges::find(plans, name, &ClipPlan::name);
    // A lone clip may have been named by an option, or after its file.
    const bool is_lone = plans.size() == 1 && (is_last || stem_of(path).ends_with(name));
    if (plan == plans.end() && (is_lone || name.empty())) plan = plans.begin();
    if (plan == plans.end() && !is_last) return false;
    add_bones(m_sheet, asset);
    show_take(asset, options, plan != plans.end() ? &*plan : nullptr, *m_sheet.mutable_source(), m_source);
    return true;
  }

  void show_source(const jobs::Job& job, const std::string& name) {
    const auto& libraries = job.options.get<jobs::TextList>("library");
    Options options = job.options;
    const std::string target = options.get<std::string>("target");
    if (options.get<std::string>("model").empty()) options.set_all(only("model", target));
    options.erase("target");
    if (show_source_in(job.source, options, name, libraries.empty())) return;
    for (const std::string& path : libraries) {
      if (show_source_in(path, only("model", target.empty() ? job.source : target), name, &path == &libraries.back()))
        return;
    }
  }

  void choose_body(const jobs::Job& job) {
    const auto& target = job.options.get<std::string>("target");
    const auto& model = job.options.get<std::string>("model");
    const std::string& own = jobs::is_bare_clip(job.source) ? model : job.source;
    m_scene.body = target.empty() ? own : target;
    m_scene.body_options =
        target.empty() ? job.options : only("bones", job.options.get<jobs::NameTable>("target_bones"));
  }

  void show_artifact(const jobs::Job& job) {
    choose_body(job);
    const std::optional<cache::Digest> digest = cache::Digest::from_hex(m_wanted.artifact_digest());
    const std::string& path = m_scene.artifact = "output:" + m_wanted.artifact_name();
    if (!digest || !m_engine.download(m_wanted.artifact_name(), *digest, m_scene).ok())
      throw InputError("source-missing", {m_wanted.artifact_name()}, "this output is no longer there");
    if (extension_of(path) == ".anim")
      return show_played(m_loader.read({path, m_scene.body}), 0, job.options.get<double>("scale"));
    const Options options = jobs::is_bare_clip(path) ? only("model", m_scene.body) : Options();
    Asset asset(m_context, path, options, {.appearance = true});
    const std::vector<ClipPlan> plans = plan_clips(asset, {}, m_warnings);
    const ClipPlan plan = select_plan(asset, plans, plans.size() == 1 ? "" : m_wanted.clip(), {});
    add_curves(m_sheet, asset.model.skeleton, asset.model.clips[plan.take]);
    show_take(asset, only("up", "y"), &plan, *m_sheet.mutable_result(), m_result);
  }

  void show_played(jobs::PlaybackLoader::Gathered gathered, controller::Index index, double scale = 1) {
    controller::Clip& clip = gathered.graph.clips[index];
    add_curves(m_sheet, clip);
    undo_scale(clip, scale);
    const auto rate = clip.settings.find("m_SampleRate");
    m_sheet.set_frame_rate(rate != clip.settings.end() ? rate->second : 1 / controller::k_one_frame);
    jobs::play_only(gathered.graph, {index});
    gathered.graph.live_effects = {controller::Field::Kind::map};
    const std::string model = gathered.model;
    const std::shared_ptr<const runtime::Program> program = m_loader.prepare(std::move(gathered));
    m_sheet.set_duration(program->layers[0].roles[0].motions[0]->length);
    m_result = perform_program(program, *m_sheet.mutable_result());
    if (model.empty()) return;
    const Options options = jobs::rig_options(m_scene, model);
    Asset body(m_context, model, options, {.appearance = true});
    // Joint curves were stood upright when they were written.
    fill(*m_sheet.mutable_result()->mutable_figure(), body, program->layout.has_muscles ? options : only("up", "y"));
  }

  // Gathering leaves a clip that names a model in the graph, and adds the converted one after it.
  void show_clip_of_script() {
    jobs::PlaybackLoader::Gathered gathered = m_loader.read({m_wanted.source()});
    const std::vector<controller::Clip>& clips = gathered.graph.clips;
    const auto first = std::ranges::find(clips, m_wanted.clip(), &controller::Clip::name);
    if (first == clips.end())
      throw InputError("unknown-clip", {m_wanted.source()}, fmt::format("there is no clip `{}`", m_wanted.clip()));
    if (!first->model.empty()) {
      const jobs::Job job = jobs::job_for({first->model, "clip", first->options, first->origin});
      attempt([&] { show_source(job, job.options.get<std::string>("clip")); });
    }
    const auto last = std::ranges::find(std::views::reverse(clips), m_wanted.clip(), &controller::Clip::name);
    const auto index = static_cast<controller::Index>(&*last - clips.data());
    show_played(std::move(gathered), index);
  }

  build::Engine& m_engine;
  const inspector::PreviewRequest::Open& m_wanted;
  inspector::Sheet& m_sheet;
  Scene m_scene;
  Diagnostics m_warnings;  // The source's own build reports them.
  jobs::Context m_context;
  jobs::PlaybackLoader m_loader{m_scene, m_context};
  Poser m_source;
  Poser m_result;
};

}  // namespace

std::pair<Poser, Poser> stage(build::Engine& engine, const inspector::PreviewRequest::Open& wanted,
                              inspector::Sheet& sheet, const std::stop_token& stop) {
  return Staging(engine, wanted, sheet, stop).run();
}

}  // namespace sinew::preview
