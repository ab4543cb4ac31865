#pragma once

#include <vector>

#include "worker/rig/model.hpp"

namespace sinew::rig {

// Each joint relative to its parent.
using LocalPose = std::vector<Transform>;

struct WorldJoint {
  Vec3 position{0};
  Quat rotation = k_identity;  // The product of the local rotations, unaffected by the size of any scale.
  Vec3 tip{0};                 // The joint's tip if it has one, or else its position.
};

using WorldPose = std::vector<WorldJoint>;

LocalPose rest_pose(const Skeleton& skeleton);
LocalPose pose_at(const Skeleton& skeleton, const Clip& clip, double time);
WorldPose to_world(const Skeleton& skeleton, const LocalPose& pose);

// A reflection above a joint reverses the sense of its rotation about some axes. For each joint, this gives the signs
// to apply to the x, y and z of its local rotation before multiplying rotations together.
std::vector<Vec3> reflection_signs(const Skeleton& skeleton, const LocalPose& pose);

}  // namespace sinew::rig
