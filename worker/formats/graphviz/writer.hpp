#pragma once

#include "worker/controller/graph.hpp"

namespace sinew::graphviz {

// The layers of a graph in the DOT language, each machine as a box around its states.
std::string to_dot(const controller::Graph& graph);

}  // namespace sinew::graphviz
