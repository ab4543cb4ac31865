#pragma once

#include <string_view>

#include "worker/base/sources.hpp"
#include "worker/controller/graph.hpp"

namespace sinew::unity {

struct ControllerSettings {
  bool writes_defaults = false;  // States that play a direct tree always do, or the tree would feed on its own output.
};

// Writes a valid graph as one .controller that holds its clips and trees. Clips from a store are read from `sources`;
// if any of them cannot be used, each fault is added to `diagnostics` and nothing is written. Throws InputError.
void write_controller(controller::Graph graph, std::string_view name, const ControllerSettings& settings,
                      Sources& sources, ByteSink& sink, Diagnostics& diagnostics);

// Adds the faults of the stored clips, so that a graph with other errors has all of them reported in one run.
void check_stored_clips(const controller::Graph& graph, Sources& sources, Diagnostics& diagnostics);

}  // namespace sinew::unity
