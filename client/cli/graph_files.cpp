#include "client/cli/graph_files.hpp"

#include "worker/base/path.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/formats/unity/asset_reader.hpp"
#include "worker/formats/unity/references.hpp"

namespace sinew::cli {
void AssetIndex::resolve(controller::Graph& graph) {
  for (controller::Asset& asset : graph.assets) resolve(asset);
  for (controller::Behaviour& behaviour : graph.behaviours) resolve(behaviour.script);
}

void AssetIndex::resolve(controller::Asset& asset) {
  if (!asset.path.empty()) return;
  const std::string path = m_guids.find(asset.guid).value_or("");
  if (path.empty()) return;
  os::DiskSources sources(m_root);
  const auto takes = [&](const unity::AssetChoice& choice) {
    try {
      const controller::Asset found = unity::find_asset(sources, path, choice, {});
      if (found.is(asset) && found.type == asset.type) asset = found;
    } catch (const InputError&) {
      return false;
    }
    return !asset.path.empty();
  };
  if (takes({})) return;
  try {
    for (const auto& [id, name] :
         unity::listed_clips(sources.read_required(path + ".meta", unity::k_largest_asset), path)) {
      if (id == asset.file_id && takes(name)) return;
    }
  } catch (const InputError&) {
    return;
  }
  takes(asset.file_id);
}

std::optional<controller::Graph> load_graph(console::SingleFile& file) {
  if (extension_of(file.path) != ".rhai") return unity::read_graph(file.sources, file.path, file.diagnostics);
  dsl::Evaluation evaluation = dsl::evaluate(file.sources, file.path);
  file.diagnostics = std::move(evaluation.diagnostics);
  return has_errors(file.diagnostics) ? std::nullopt : std::move(evaluation.graph);
}

}  // namespace sinew::cli
