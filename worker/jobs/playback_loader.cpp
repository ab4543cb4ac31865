#include "worker/jobs/playback_loader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/controller/lowering.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/formats/unity/asset_file.hpp"
#include "worker/formats/unity/asset_reader.hpp"
#include "worker/formats/unity/motion_reader.hpp"
#include "worker/jobs/checking.hpp"
#include "worker/jobs/clip_plan.hpp"
#include "worker/jobs/effect_options.hpp"
#include "worker/jobs/formats.hpp"
#include "worker/jobs/gathering.hpp"
#include "worker/jobs/requirement.hpp"

namespace sinew::jobs {
namespace {

using controller::Graph;
using controller::Link;

Graph read_script(const std::string& path, const Context& context) {
  dsl::Evaluation evaluation = dsl::evaluate(context.sources, path, {}, context.stop);
  const auto fault = std::ranges::find(evaluation.diagnostics, Severity::error, &Diagnostic::severity);
  if (fault != evaluation.diagnostics.end()) throw InputError(*fault);
  if (!evaluation.graph) throw InputError("one-controller", {path}, "the script makes no controller");
  evaluation.graph->system_name.origin = {path};
  return std::move(*evaluation.graph);
}

void replace_clips(Graph& graph, const std::map<Link, Link>& replacements) {
  const auto replace = [&](Link& motion) {
    if (const auto entry = replacements.find(motion); entry != replacements.end() && entry->second != Link())
      motion = entry->second;
  };
  for (controller::State& state : graph.states) {
    if (state.motion) replace(*state.motion);
  }
  for (controller::Layer& layer : graph.layers) {
    for (controller::SyncedState& state : layer.synced_states) {
      if (state.motion) replace(*state.motion);
    }
  }
  for (controller::BlendTree& tree : graph.blend_trees) {
    for (controller::BlendChild& child : tree.children) replace(child.motion);
  }
}

// A graph does not keep its file's ids, but it knows each clip's line.
std::map<unity::FileId, Link> inner_clips(const Graph& graph, const std::string& path, Sources& sources) {
  std::map<uint32_t, Link> by_line;
  for (controller::Index i = 0; i < graph.clips.size(); ++i) {
    if (graph.clips[i].origin.file == path) by_line[graph.clips[i].origin.line] = {Link::Kind::clip, i};
  }
  std::map<unity::FileId, Link> clips;
  if (by_line.empty()) return clips;
  for (const unity::AssetObject& object :
       unity::read_asset(sources.read_required(path, unity::k_largest_asset), path)) {
    if (by_line.contains(object.fields.line)) clips[object.id] = by_line[object.fields.line];
  }
  return clips;
}

// The avatar that is named for the lints, or else the model that the first clip is made for.
std::string usual_model(const Graph& graph, const Options& options) {
  if (std::string model = avatar_model(avatar_files(graph, options)); !model.empty()) return model;
  for (const controller::Clip& clip : graph.clips) {
    if (clip.model.empty()) continue;
    const Options own = read_options({clip.model, "", clip.options, clip.origin});
    for (const std::string& path : {own.get<std::string>("target"), own.get<std::string>("model"), clip.model}) {
      if (is_model(path)) return path;
    }
  }
  return {};
}

std::shared_ptr<const runtime::LooseClip> loosen(Asset& asset, const ClipPlan& plan) {
  const rig::Clip& take = asset.model.clips[plan.take];
  bool is_smooth = false;
  rig::for_each_channel(
      take, [&](const rig::Channel& channel) { is_smooth |= channel.interpolation == rig::Interpolation::cubic; });
  const humanoid::Character* character = asset.find_character();
  return std::make_shared<runtime::LooseClip>(asset.path, asset.model.skeleton, cut(take, plan),
                                              is_smooth ? rig::Interpolation::cubic : rig::Interpolation::linear,
                                              character != nullptr ? std::optional(*character) : std::nullopt);
}

}  // namespace

void play_only(Graph& graph, const std::vector<controller::Index>& clips) {
  graph.layers.clear();
  graph.machines.clear();
  graph.states.clear();
  graph.transitions.clear();
  graph.has_controller = true;
  const controller::Index machine = graph.layers[add_layer(graph, {"Base", graph.system_name.origin})].machine;
  for (const controller::Index clip : clips) {
    controller::State state{{graph.clips[clip].name, graph.clips[clip].origin}, machine};
    state.motion = {Link::Kind::clip, clip};
    state.writes_defaults = true;
    graph.machines[machine].states.push_back(append(graph.states, std::move(state)));
  }
}

Options rig_options(Surroundings& surroundings, const std::string& model) {
  Options options = surroundings.options_of(model, JobKind::conversion);
  constexpr std::array k_of_rigs = {"model",           "up",         "bones",          "reference", "reference_clip",
                                    "reference_frame", "frame_rate", "translation_dof"};
  for (const OptionInfo& option : option_table()) {
    if (std::ranges::count(k_of_rigs, option.name) == 0) options.erase(option.name);
  }
  return options;
}

Graph PlaybackLoader::read_controller(const std::string& path, const std::string& override, size_t depth) {
  constexpr size_t k_deepest_override = 8;
  if (depth > k_deepest_override) throw InputError("limit", {path}, "this override controller overrides itself");
  const bool is_script = extension_of(path) == ".rhai";
  Graph graph =
      is_script ? read_script(path, m_context) : unity::read_graph(m_context.sources, path, m_context.diagnostics);
  const auto chosen = override.empty() && !graph.has_controller
                          ? graph.overrides.begin()
                          : std::ranges::find(graph.overrides, override, &controller::Part::name);
  if (chosen == graph.overrides.end()) {
    if (!override.empty())
      throw InputError("unknown-name", {path}, fmt::format("there is no override controller `{}`", shorten(override)));
    if (extension_of(path) == ".anim" && !graph.clips.empty()) play_only(graph, {0});
    if (!graph.has_controller) throw InputError("one-controller", {path}, "this file holds no controller");
    return graph;
  }
  if (chosen->base.kind != Link::Kind::asset) {
    replace_clips(graph, {chosen->clips.begin(), chosen->clips.end()});
    return graph;
  }

  const controller::Asset& base_asset = graph.assets[chosen->base.index];
  const std::string base_path = path_of(base_asset, m_surroundings);
  if (base_path.empty())
    throw InputError("missing-asset", chosen->origin, "the controller that this overrides is not in the project");
  Graph base = read_controller(base_path, {}, depth + 1);
  std::map<unity::FileId, Link> inner = inner_clips(base, base_path, m_context.sources);
  Transplant transplant(graph, base);
  std::map<Link, Link> replacements;
  for (const auto& [original, replacement] : chosen->clips) {
    const bool is_inner = original.kind == Link::Kind::asset && graph.assets[original.index].guid == base_asset.guid;
    const Link key = is_inner ? inner[graph.assets[original.index].file_id] : transplant(original);
    if (key != Link()) replacements[key] = transplant(replacement);
  }
  replace_clips(base, replacements);
  base.avatar.insert(base.avatar.begin(), graph.avatar.begin(), graph.avatar.end());
  return base;
}

PlaybackLoader::Gathered PlaybackLoader::read_takes(const scenario::Casting& casting) {
  const std::string& path = casting.controller;
  const Options options = m_surroundings.options_of(path, JobKind::conversion);
  Asset asset(m_context, path, rig_options(m_surroundings, path));
  Gathered gathered{
      {.system_name = {std::string(stem_of(path)), {path}}}, path, casting.model.empty() ? path : casting.model};
  std::vector<controller::Index> clips;
  for (ClipPlan& plan : plan_clips(asset, {}, m_context.diagnostics)) {
    if (options.get<bool>("loop") || options.get<std::string>("wrap") == "loop")
      plan.timing.playback.wrap = rig::Wrap::loop;
    clips.push_back(append(gathered.graph.clips, {{plan.name, {path}}}));
    gathered.takes[clips.back()] = loosen(asset, plan);
  }
  play_only(gathered.graph, clips);
  return gathered;
}

runtime::Figure PlaybackLoader::read_figure(const std::string& path, const Graph& graph, bool has_springs,
                                            rig::Model& model, rig::Quat& upright) {
  if (!is_model(path))
    throw InputError("unknown-format", {path}, "this is not a model",
                     "name the .fbx, .glb or other file that has the skeleton");
  Diagnostics of_model;  // They belong to its own build.
  const Context quiet{m_context.sources, of_model, m_context.stop};
  const Options options = rig_options(m_surroundings, path);
  Asset asset(quiet, path, options, {.springs = has_springs});
  std::set<std::string_view> animated;
  for (const controller::Clip& clip : graph.clips) {
    for (const controller::Curve& curve : clip.curves) animated.insert(curve.path);
  }
  runtime::Figure figure{asset.model.skeleton};
  figure.file = path;
  ptrdiff_t most_matches = -1;
  for (const unity::Prefab& prefab : asset.possible_prefabs()) {
    std::vector<std::string> paths;
    for (int joint = 0; joint < std::ssize(figure.skeleton); ++joint)
      paths.push_back(prefab.path_of(figure.skeleton, joint));
    const ptrdiff_t matches =
        std::ranges::count_if(paths, [&](const std::string& own) { return !own.empty() && animated.contains(own); });
    if (matches <= most_matches) continue;
    most_matches = matches;
    figure.paths = std::move(paths);
    figure.root = prefab.root;
    figure.scale = asset.prefab().scale;
  }
  if (const humanoid::Character* character = asset.find_character()) figure.character = *character;
  upright = upright_turn(asset, options);
  model = std::move(asset.model);
  return figure;
}

std::shared_ptr<const runtime::Program> PlaybackLoader::program(const scenario::Casting& casting) {
  return prepare(read(casting), casting.playable);
}

PlaybackLoader::Gathered PlaybackLoader::read(const scenario::Casting& casting) {
  if (is_model(casting.controller) && casting.override.empty()) return read_takes(casting);
  const Options options = m_surroundings.options_of(casting.controller, JobKind::controller);
  Graph graph =
      lower_for_unity(read_controller(casting.controller, casting.override, 0), options.get<bool>("write_defaults"));
  std::string model = casting.model.empty() ? usual_model(graph, options) : casting.model;
  gather(graph, m_surroundings, m_context);
  return {std::move(graph), casting.controller, std::move(model)};
}

std::shared_ptr<const runtime::Program> PlaybackLoader::prepare(Gathered gathered, size_t playable) {
  Graph& graph = gathered.graph;
  const std::string& model = gathered.model;
  Options live = live_effects_of(graph);
  live.set_all(effects);
  rig::Model subject;
  rig::Quat upright = rig::k_identity;
  runtime::ProgramSettings settings{.playable = playable, .takes = std::move(gathered.takes)};
  if (!model.empty()) settings.figure = read_figure(model, graph, live.get<bool>("spring_bones"), subject, upright);
  settings.effects = [&](const runtime::Figure& figure) {
    if (!has_effects(live)) return procedural::Effects();
    subject.skeleton = figure.skeleton;
    procedural::Effects found = resolve_effects(live, {model.empty() ? gathered.controller : model, subject,
                                                       figure.character ? &*figure.character : nullptr, upright})
                                    .effects;
    found.upright = upright;
    return found;
  };
  return std::make_shared<runtime::Program>(std::move(graph), std::move(settings));
}

std::shared_ptr<const runtime::LooseClip> PlaybackLoader::clip(const std::string& path, const std::string& name) {
  Asset asset(m_context, path, rig_options(m_surroundings, path));
  const ClipPlan plan = select_plan(asset, plan_clips(asset, {}, m_context.diagnostics), name, {});
  return loosen(asset, plan);
}

}  // namespace sinew::jobs
