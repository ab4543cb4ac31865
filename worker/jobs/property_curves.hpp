#pragma once

#include "worker/runtime/program.hpp"

namespace sinew::jobs {

// A curve for each property that the program's clips animate, through its values in some poses at even steps. The
// curves' links are those of the program's graph.
std::vector<controller::Curve> property_curves(const runtime::Program& program, std::span<const float> poses,
                                               double frame_rate);

}  // namespace sinew::jobs
