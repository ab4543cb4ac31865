#pragma once

#include "worker/controller/graph.hpp"

namespace sinew::controller {

// Adds every fault in the graph's structure, each at its origin. The writers take only graphs with no errors.
void validate(const Graph& graph, Diagnostics& diagnostics);

}  // namespace sinew::controller
