#pragma once

#include "worker/formats/fbx/nodes.hpp"
#include "worker/formats/fbx/takes.hpp"

namespace sinew::fbx {

// Samples a take on the file's frames, or on enough steps between them to reach `least_frame_rate`, and folds its
// layers, pivots and rotation orders into joint tracks. Throws InputError.
rig::Clip bake_take(const Scene& scene, const Hierarchy& hierarchy, const rig::Skeleton& skeleton, const Take& take,
                    double least_frame_rate, rig::ValueBudget& budget);

}  // namespace sinew::fbx
