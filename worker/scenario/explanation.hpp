#pragma once

#include "worker/scenario/simulation.hpp"

namespace sinew::scenario {

// Why a layer is not in this state: what keeps, or kept, each transition to it from being taken.
std::vector<std::string> explain_absence(const Simulation& simulation, Index state);

// The last transitions, each with its time.
std::vector<std::string> recent_history(const Simulation& simulation);

}  // namespace sinew::scenario
