#pragma once

#include <array>
#include <span>

#include "worker/rig/model.hpp"

namespace sinew::rig {

// Evaluates a channel that has keys at ascending `times`, into one array a component. A channel with four components
// is a rotation: it takes the short way round, and is normalised wherever it is interpolated.
void sample(const Channel& channel, std::span<const double> times, const std::array<float*, 4>& out);

}  // namespace sinew::rig
