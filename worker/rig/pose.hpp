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

// Each joint's scaled axes in the world.
std::vector<glm::dmat3> world_bases(const Skeleton& skeleton, const LocalPose& pose);

// A scale that is negative on two axes is a half turn. This adds such turns to the world rotations, as splitting each
// joint's matrix would.
WorldPose to_world_as_seen(const Skeleton& skeleton, const LocalPose& pose);

// The local pose that has the positions and rotations of `world`, and the scales of `scaled`.
LocalPose to_local(const Skeleton& skeleton, const WorldPose& world, const LocalPose& scaled);

// The local vector that `basis` takes to `world`; `fallback` if the basis is flat.
Vec3 into_basis(const glm::dmat3& basis, const Vec3& world, const Vec3& fallback);

// With the signs of `reflection_signs`, between a local rotation and the one to multiply by.
inline Quat reflected(const Quat& rotation, const Vec3& signs) {
  return {rotation.w, signs * Vec3(rotation.x, rotation.y, rotation.z)};
}

// A reflection above a joint reverses the sense of its rotation about some axes. For each joint, this gives the signs
// to apply to the x, y and z of its local rotation before multiplying rotations together.
std::vector<Vec3> reflection_signs(const Skeleton& skeleton, const LocalPose& pose);

}  // namespace sinew::rig
