#include "client/cli/graph_files.hpp"

#include "server/project/layout.hpp"
#include "worker/base/path.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/formats/unity/asset_reader.hpp"
#include "worker/formats/unity/meta.hpp"
#include "worker/formats/unity/references.hpp"

namespace sinew::cli {
namespace {

std::map<std::string, std::string> find_paths(const std::string& root) {
  os::DiskSources sources(root);
  std::map<std::string, std::string> paths;
  const auto add_file = [&](const std::string& path) {
    constexpr std::string_view k_meta = ".meta";
    std::array<char, 256> start{};  // The GUID is on the second line.
    try {
      const std::unique_ptr<ByteStream> stream = path.ends_with(k_meta) ? sources.open(path) : nullptr;
      const auto guid = stream ? unity::find_guid({start.data(), stream->read(start)}) : std::nullopt;
      if (!guid) return;
      // Of copies, the same one must win whatever the order of the listing.
      const std::string asset = path.substr(0, path.size() - k_meta.size());
      std::string& known = paths.try_emplace(*guid, asset).first->second;
      known = std::min(known, asset);
    } catch (const InputError&) {
      return;  // Its asset is then known only by GUID.
    }
  };
  project::walk(root, "", {.file = add_file, .unreadable = [](const std::string&, const std::system_error&) {}});
  return paths;
}

}  // namespace

void AssetIndex::resolve(controller::Graph& graph) {
  for (controller::Asset& asset : graph.assets) resolve(asset);
  for (controller::Behaviour& behaviour : graph.behaviours) resolve(behaviour.script);
}

void AssetIndex::resolve(controller::Asset& asset) {
  if (!asset.path.empty()) return;
  if (!m_paths) m_paths = find_paths(m_root);
  const auto entry = m_paths->find(asset.guid);
  if (entry == m_paths->end()) return;
  const std::string& path = entry->second;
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
