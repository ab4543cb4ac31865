#pragma once

#include "worker/scenario/results.hpp"
#include "worker/scenario/simulation.hpp"

namespace sinew::scenario {

Visits no_visits(const runtime::Program& program);
Coverage measure_coverage(std::string controller, const runtime::Program& program, const Visits& visits);

}  // namespace sinew::scenario
