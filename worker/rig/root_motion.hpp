#pragma once

#include <vector>

#include "worker/rig/pose.hpp"

// Root motion is the path of a transform that stands upright below the body. Its changes move the object, and the pose
// is what is left relative to it. Y is up, and nothing here depends on handedness.
namespace sinew::rig {

struct BodyFrame {
  Vec3 centre;
  Quat turn;    // From the body standing upright and facing forward.
  double feet;  // The height of the lower one.
};

// The root on each frame, without scale.
std::vector<Transform> find_root_path(const std::vector<BodyFrame>& body, const RootSettings& settings);

// For transforms without scale. `relative(a, b)` is b as seen from a.
Transform compose(const Transform& outer, const Transform& inner);
Transform relative(const Transform& origin, const Transform& transform);

// What one play of a clip does to its object.
struct Cycle {
  Vec3 displacement{0};  // As seen from the root at the start.
  double degrees = 0;    // About Y, counting whole turns.
};

Cycle cycle_of(const std::vector<Transform>& root_path);

}  // namespace sinew::rig
