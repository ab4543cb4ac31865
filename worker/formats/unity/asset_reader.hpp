#pragma once

#include "worker/base/sources.hpp"
#include "worker/controller/graph.hpp"

namespace sinew::unity {

// By its extension.
bool is_graph_file(std::string_view path);

// Reads a controller, override controller, clip or mask; or an .asset file with a blend tree, or with VRChat's
// expression parameters or a menu. The result is valid. Throws InputError.
controller::Graph read_graph(Sources& sources, const std::string& path, Diagnostics& warnings);

}  // namespace sinew::unity
