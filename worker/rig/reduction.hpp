#pragma once

#include <stop_token>

#include "worker/rig/model.hpp"

namespace sinew::rig {

// How far a written clip may be from its samples, on any frame. Lengths are on a figure of about human size.
struct Tolerance {
  double degrees = 0.25;
  double millimetres = 1;
};

// A metre in the model's unit, for a figure that is 1.8 m across. A model in real metres that is larger keeps them.
double metre_of(const Model& model);

// How much a joint's errors matter to the joints below it.
struct Leverage {
  double reach = 0;         // To the farthest of them, at most.
  double parent_scale = 1;  // From the unit of its translation to the world's.
  double own_scale = 1;     // The largest of its scale's components.
  int chain = 0;            // The most channels that vary on a line from a root to a leaf through it.
};

std::vector<Leverage> leverage_of(const Skeleton& skeleton, const Clip& clip);

// Drops keys from a baked clip, keeping each joint's world position and rotation within the tolerance.
// Throws Cancelled.
Clip reduce(const Skeleton& skeleton, const Clip& clip, Interpolation interpolation, const Tolerance& tolerance,
            double metre, const std::stop_token& stop = {});

// Weights are kept within a thousandth at the default tolerance.
double weight_tolerance(const Tolerance& tolerance);

}  // namespace sinew::rig
