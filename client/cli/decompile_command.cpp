#include <fmt/core.h>

#include "client/cli/graph_files.hpp"
#include "worker/base/path.hpp"
#include "worker/controller/unused_values.hpp"
#include "worker/formats/rhai/writer.hpp"
#include "worker/formats/unity/asset_reader.hpp"
#include "worker/script/machine.hpp"

namespace sinew::cli {
namespace {

// Paths must be those of the project that the script goes into. From any other, only names are of use.
void find_assets(controller::Graph& graph, const std::string& home, const std::string& source_root) {
  AssetIndex(home).resolve(graph);
  if (source_root == home) return;
  controller::Graph elsewhere{.assets = graph.assets};
  AssetIndex(source_root).resolve(elsewhere);
  for (size_t i = 0; i < graph.assets.size(); ++i) graph.assets[i].name = elsewhere.assets[i].name;
}

void save(const std::string& path, const std::string& script, bool replaces) {
  const std::string folder = std::string(folder_of(path)) + "/";
  const std::string name(name_of(path));
  if (!replaces && os::type_of(path) != os::FileType::missing &&
      os::DiskSources(folder, name).read(name, script::k_largest_script) != script) {
    throw InputError("output-in-the-way", {path}, "this file exists, and may hold your own work",
                     "choose another name, or add --force");
  }
  os::make_folders(folder);
  os::StagedFile file(folder);
  file.write(script);
  file.commit(path);
}

}  // namespace

int decompile(const Arguments& arguments) {
  if (!arguments.out.empty() && extension_of(arguments.out) != ".rhai") {
    console::print_error("sinew: --output must end in .rhai\nSee `sinew decompile --help`.\n");
    return console::k_usage_error;
  }
  return console::with_file(arguments.file, [&](console::SingleFile& file) {
    controller::Graph graph = unity::read_graph(file.sources, file.path, file.diagnostics);
    if (!graph.has_controller && !graph.blend_trees.empty()) {
      throw InputError("unknown-format", {file.path}, "a script cannot make a blend tree without a controller",
                       "refer to this one with aac.asset");
    }
    if (arguments.tidy) clear_unused_values(graph);
    const std::string out = arguments.out.empty() ? "" : os::real_path(arguments.out);
    find_assets(graph, out.empty() ? file.sources.root() : console::project_of(std::string(folder_of(out))),
                file.sources.root());
    const std::string script = rhai::write_script(graph);
    if (script.size() > script::k_largest_script) {
      throw InputError(
          "limit", {file.path},
          fmt::format("its script would be larger than the limit of {} MiB", script::k_largest_script >> 20),
          "bring it into a script with `merge`, or a clip with aac.asset");
    }
    if (out.empty()) return console::print(script);
    save(out, script, arguments.force);
  });
}

}  // namespace sinew::cli
