#pragma once

#include <functional>

#include "worker/base/sources.hpp"
#include "worker/controller/graph.hpp"

namespace sinew::unity {

// Where a graph's files go. Their names start with the stem.
struct GraphOutput {
  std::string stem;
  std::function<ByteSink&(const std::string& name)> open;
  std::function<std::string(const std::string& name)> guid_of;
};

// Without the extension.
std::string own_file_stem(const std::string& stem, const controller::Part& part);

// Writes a lowered graph: a .controller that holds its clips, trees and masks, and a file for each thing that needs its
// own, apart from the clips of models. Throws InputError.
void write_graph(const controller::Graph& graph, const GraphOutput& output, Sources& sources);

// One clip of a lowered graph as an .anim file whose references to the graph's other parts are empty. Throws
// InputError.
std::string clip_file(const controller::Graph& graph, const controller::Clip& clip, Sources& sources);

// Adds the faults of the clips from stores, so that one run reports them all.
void check_stored_clips(const controller::Graph& graph, Sources& sources, Diagnostics& diagnostics);

}  // namespace sinew::unity
