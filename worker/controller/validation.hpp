#pragma once

#include "worker/controller/graph.hpp"

namespace sinew::controller {

// A partial graph is from a script that stopped early, so what it lacks is no fault.
enum class Extent : uint8_t { whole, partial };

// Adds every fault in the graph's structure, each at its origin. The writers take only graphs with no errors.
void validate(const Graph& graph, Extent extent, Diagnostics& diagnostics);

}  // namespace sinew::controller
