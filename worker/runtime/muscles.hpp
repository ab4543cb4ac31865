#pragma once

#include "worker/runtime/program.hpp"

namespace sinew::runtime {

// Sets the joints of a humanoid's bones from its muscles, in up to rig::k_most_lanes poses. The layout has a fit.
void pose_bones(const Program& program, std::span<float* const> poses);

}  // namespace sinew::runtime
