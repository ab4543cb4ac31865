#pragma once

#include "worker/controller/graph.hpp"

namespace sinew::controller {

// Resets the values that Unity stores but does not use, such as the exit time of a transition that has none.
void clear_unused_values(Graph& graph);

}  // namespace sinew::controller
