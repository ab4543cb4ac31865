#include "worker/jobs/checking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/unity/asset_reader.hpp"
#include "worker/formats/unity/meta.hpp"
#include "worker/formats/unity/prefab_reader.hpp"
#include "worker/jobs/formats.hpp"
#include "worker/lint/lint.hpp"

namespace sinew::jobs {
namespace {

using controller::Hierarchy;

Hierarchy hierarchy_of(const Asset& asset) {
  const rig::Skeleton& skeleton = asset.model.skeleton;
  Hierarchy hierarchy;
  hierarchy.objects[""].blend_shapes.emplace();
  for (const unity::Prefab& prefab : asset.possible_prefabs()) {
    for (int joint = 0; joint < std::ssize(skeleton); ++joint)
      hierarchy.objects[prefab.path_of(skeleton, joint)].blend_shapes = skeleton[joint].blend_shapes;
  }
  return hierarchy;
}

}  // namespace

std::vector<controller::Setting> avatar_files(const controller::Graph& graph, const Options& options) {
  std::vector<controller::Setting> files = graph.avatar;
  for (const std::string& path : options.get<TextList>("avatar")) files.push_back({path, {path}});
  return files;
}

std::string avatar_model(std::span<const controller::Setting> files) {
  const auto model = std::ranges::find_if(files, is_model, &controller::Setting::value);
  return model == files.end() ? "" : model->value;
}

std::optional<Hierarchy> read_avatar(std::span<const controller::Setting> files, const Context& context) {
  std::map<std::string, Hierarchy> known;
  std::optional<Hierarchy> last;
  Diagnostics of_models;  // They belong to the models' own builds.
  const Context quiet{context.sources, of_models, context.stop};
  for (const auto& [path, origin] : files | std::views::reverse) {
    try {
      last = extension_of(path) == ".prefab"
                 ? unity::read_prefab({context.sources.read_required(path, unity::k_largest_asset), path}, known)
                 : hierarchy_of(Asset(quiet, path, {}));
    } catch (const InputError& fault) {
      if (fault.diagnostic().code != "source-missing" || fault.diagnostic().location.file != path) throw;
      throw InputError("missing-asset", origin, fmt::format("the avatar `{}` is not there", shorten(path, 200)));
    }
    if (files.size() == 1) break;
    if (const auto guid = unity::find_guid(context.sources.read(path + ".meta", unity::k_largest_asset).value_or("")))
      known[*guid] = *last;
  }
  return last;
}

void check_graph(const controller::Graph& graph, const Options& options, const Hierarchy* avatar, Depth depth,
                 const Context& context) {
  std::map<std::string, controller::Graph> files;
  const auto open_clip = [&](const std::string& path) -> const controller::Clip* {
    const auto [entry, is_new] = files.try_emplace(path);
    Diagnostics ignored;
    try {
      if (is_new && extension_of(path) == ".anim") entry->second = unity::read_graph(context.sources, path, ignored);
    } catch (const InputError&) {
      return nullptr;  // Unity may well read it, and it is only looked at.
    }
    return entry->second.clips.empty() ? nullptr : entry->second.clips.data();
  };
  lint::Settings settings{options.get<bool>("write_defaults"), options.get<TextList>("allow"), avatar};
  if (depth == Depth::all_clips || avatar != nullptr) settings.open_clip = open_clip;
  for (Diagnostic& diagnostic : lint::check(graph, settings)) context.diagnostics.push_back(std::move(diagnostic));
}

}  // namespace sinew::jobs
