#pragma once

#include "client/cli/commands.hpp"
#include "client/console/console.hpp"
#include "server/project/surroundings.hpp"
#include "worker/controller/graph.hpp"

// Controllers and their kin, as files named on the command line.
namespace sinew::cli {

class AssetIndex {
 public:
  explicit AssetIndex(std::string root) : m_root(root), m_guids(std::move(root)) {}

  // Gives each of the graph's assets that lies in the project its path, as `aac.asset` takes it, and its name.
  void resolve(controller::Graph& graph);

 private:
  void resolve(controller::Asset& asset);

  std::string m_root;
  project::GuidIndex m_guids;
};

// A script's graph, or the one in a Unity file. Nothing for a script that has an error or makes none.
std::optional<controller::Graph> load_graph(console::SingleFile& file);

// Runs `inspect` on a script or a Unity file.
int inspect_graph(const Arguments& arguments);

}  // namespace sinew::cli
