#include "worker/jobs/controller_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/controller/lowering.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/formats/tallow/controller.hpp"
#include "worker/formats/unity/graph_writer.hpp"
#include "worker/jobs/checking.hpp"
#include "worker/jobs/conversion.hpp"
#include "worker/jobs/effect_options.hpp"
#include "worker/jobs/formats.hpp"
#include "worker/jobs/playback_loader.hpp"

namespace sinew::jobs {
namespace {

using controller::Link;

// The project, and one file that exists only in memory.
class WithFile final : public Sources {
 public:
  WithFile(Sources& project, std::string path, std::string text)
      : m_project(project), m_path(std::move(path)), m_text(std::move(text)) {}

  std::unique_ptr<ByteStream> open(const std::string& path) override {
    return path == m_path ? std::make_unique<MemoryStream>(m_text) : m_project.open(path);
  }
  std::unique_ptr<Helper> start_helper(const std::string& program) override { return m_project.start_helper(program); }

 private:
  Sources& m_project;
  std::string m_path;
  std::string m_text;
};

bool is_played_differently(const controller::Clip& clip) {
  const auto differs = [&](std::string_view key, double usual) {
    const auto setting = clip.settings.find(key);
    return setting != clip.settings.end() && std::abs(setting->second - usual) > 1e-5;
  };
  return clip.additive_reference != Link() || differs("m_StartTime", 0) || differs("m_Mirror", 0) ||
         differs("m_HasAdditiveReferencePose", 0) || differs("m_StopTime", controller::natural_length(clip));
}

class ControllerBuild {
 public:
  ControllerBuild(const Job& job, Artifacts& artifacts, const Context& context)
      : m_job(job),
        m_artifacts(artifacts),
        m_context(context),
        m_stem(stem_of(job.source)),
        m_is_for_tallow(job.options.get<std::string>("engine") == "tallow") {}

  void run(controller::Graph graph) {
    const bool has_live_effects = has_effects(live_effects_of(graph));
    unity::check_stored_clips(graph, m_context.sources, m_context.diagnostics);
    std::vector<Requirement> requirements;
    for (const controller::Clip& clip : graph.clips) {
      try {
        if (!clip.model.empty()) requirements.push_back(requirement_for(clip));
      } catch (const InputError& fault) {
        m_context.diagnostics.push_back(fault.diagnostic());
      }
    }
    if (has_errors(m_context.diagnostics)) return;

    m_avatar_files = avatar_files(graph, m_job.options);
    const std::optional<controller::Hierarchy> avatar = read_avatar(m_avatar_files, m_context);
    check_graph(graph, m_job.options, avatar ? &*avatar : nullptr, Depth::own_clips, m_context);
    m_graph = lower_for_unity(std::move(graph), m_job.options.get<bool>("write_defaults"));
    if (has_live_effects && !has_errors(m_context.diagnostics)) try_live_effects();
    if (m_is_for_tallow) {
      write_for_tallow(avatar ? &*avatar : nullptr);
    } else {
      unity::write_graph(m_graph,
                         {m_stem, [&](const std::string& name) -> ByteSink& { return m_artifacts.open(name); },
                          [&](const std::string& name) { return m_artifacts.guid_of(name); }},
                         m_context.sources);
    }
    for (const Requirement& requirement : requirements) m_artifacts.require(requirement);
  }

 private:
  // Only playback uses them, but a mistake should not wait for that. No model clip is converted for this.
  void try_live_effects() {
    const std::string model = avatar_model(m_avatar_files);
    if (!model.empty()) PlaybackLoader(m_artifacts.surroundings(), m_context).prepare({m_graph, m_job.source, model});
  }

  Requirement requirement_for(const controller::Clip& clip) const {
    Requirement requirement{clip.model, unity::own_file_stem(m_stem, clip), clip.options, clip.origin};
    const Format format = format_of(clip.model, read_options(requirement));
    if (clip.options.has("format") && (m_is_for_tallow ? format != Format::tanim : format > Format::generic)) {
      throw InputError("clip-option", clip.origin,
                       m_is_for_tallow ? "Tallow plays only the format `tanim`"
                                       : "an Animator plays only the formats `humanoid` and `generic`");
    }
    requirement.options.set("format", m_is_for_tallow ? "tanim" : (format == Format::generic ? "generic" : "humanoid"));
    return requirement;
  }

  void refuse(const Location& origin, std::string_view what, std::string hint = {}) {
    m_context.diagnostics.push_back(
        error("not-in-tallow", origin, fmt::format("Tallow has no {}", what), std::move(hint)));
  }

  // Tallow's keys are offsets from the rest pose, so a script's own clip needs the model.
  tallow::ClipUse export_clip(const controller::Clip& clip) {
    const std::string stem = unity::own_file_stem(m_stem, clip);
    if (!clip.model.empty()) {
      const Options options = read_options({clip.model, stem, clip.options, clip.origin});
      return {stem + ".tanim", options.get<bool>("loop") || options.get<std::string>("wrap") == "loop" ||
                                   options.get<std::string>("wrap") == "ping_pong"};
    }
    const auto is_motion = [](const controller::Curve& curve) {
      return curve.class_id == controller::k_transform || curve.class_id == controller::k_animator;
    };
    if (!clip.events.empty() || !std::ranges::all_of(clip.curves, is_motion)) {
      refuse(clip.origin, "events, or curves other than those of transforms");
    } else if (is_played_differently(clip)) {
      refuse(clip.origin, "start or stop time, mirror or additive reference on a script's clip");
    } else if (m_avatar_files.empty() || !is_model(m_avatar_files.back().value)) {
      refuse(clip.origin, "clip without a rest pose", "name the model with aac.avatar");
    } else {
      const std::string path = join_path(folder_of(m_job.source), stem + ".anim");
      const std::string text = unity::clip_file(m_graph, clip, m_context.sources);
      WithFile sources(m_context.sources, path, text);
      Job job{JobKind::conversion, path};
      job.options.set(*find_option("format"), std::string("tanim"));
      job.options.set(*find_option("model"), m_avatar_files.back().value);
      convert({job, stem, true}, m_artifacts, {sources, m_context.diagnostics, m_context.stop});
      return {stem + ".tanim", text.find("    m_LoopTime: 1\n") != std::string::npos};
    }
    return {};
  }

  void write_for_tallow(const controller::Hierarchy* avatar) {
    for (const controller::Part& own : m_graph.overrides) refuse(own.origin, "override controllers");
    for (const controller::Part& menu : m_graph.menus) refuse(menu.origin, "menus");
    std::map<Link, tallow::ClipUse> uses;
    const auto find_clip = [&](const Link& motion, const Location& user) {
      const auto [entry, is_new] = uses.try_emplace(motion);
      if (motion.kind == Link::Kind::asset)
        refuse(user, "references to Unity's assets", "take the clip from an AnimationStore, or with aac.model_clip");
      if (is_new && motion.kind == Link::Kind::clip) entry->second = export_clip(m_graph.clips[motion.index]);
      return entry->second;
    };
    const std::string text = tallow::write_controller(m_graph, {find_clip, avatar}, m_context.diagnostics);
    m_artifacts.open(m_stem + ".tcontroller").write(text);
  }

  const Job& m_job;
  Artifacts& m_artifacts;
  const Context& m_context;
  std::string m_stem;
  bool m_is_for_tallow;
  std::vector<controller::Setting> m_avatar_files;
  controller::Graph m_graph;  // Lowered.
};

}  // namespace

void build_controller(const Job& job, Artifacts& artifacts, const Context& context) {
  dsl::Evaluation evaluation = dsl::evaluate(context.sources, job.source, {}, context.stop);
  context.diagnostics = std::move(evaluation.diagnostics);
  if (evaluation.graph) ControllerBuild(job, artifacts, context).run(std::move(*evaluation.graph));
  dsl::tidy(context.diagnostics);
}

}  // namespace sinew::jobs
