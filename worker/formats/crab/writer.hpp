#pragma once

#include <string>

#include "worker/controller/graph.hpp"

namespace sinew::crab {

// Animator As Crab's wire format, whose readers refuse any key that they do not know. `graph` is valid.
std::string to_json(const controller::Graph& graph);

}  // namespace sinew::crab
