#include "worker/rig/pose.hpp"

#include <glm/gtc/quaternion.hpp>

#include "worker/rig/sampling.hpp"

namespace sinew::rig {
namespace {

std::array<float, 4> value_at(const Channel& channel, double time) {
  std::array<float, 4> value{};
  sample(channel, {&time, 1}, {value.data(), &value[1], &value[2], &value[3]});
  return value;
}

Vec3 vector_at(const Channel& channel, double time) {
  const auto [x, y, z, unused] = value_at(channel, time);
  return {x, y, z};
}

}  // namespace

LocalPose rest_pose(const Skeleton& skeleton) {
  LocalPose pose;
  pose.reserve(skeleton.size());
  for (const Joint& joint : skeleton) pose.push_back(joint.rest);
  return pose;
}

LocalPose pose_at(const Skeleton& skeleton, const Clip& clip, double time) {
  LocalPose pose = rest_pose(skeleton);
  for (const Track& track : clip.tracks) {
    Transform& local = pose[track.joint];
    if (track.translation.has_keys()) local.translation = vector_at(track.translation, time);
    if (track.scale.has_keys()) local.scale = vector_at(track.scale, time);
    if (track.rotation.has_keys()) {
      const auto [x, y, z, w] = value_at(track.rotation, time);
      local.rotation = glm::normalize(Quat(w, x, y, z));
    }
  }
  return pose;
}

WorldPose to_world(const Skeleton& skeleton, const LocalPose& pose) {
  const std::vector<Vec3> signs = reflection_signs(skeleton, pose);
  std::vector<glm::dmat3> bases(skeleton.size());
  WorldPose world(skeleton.size());
  for (size_t i = 0; i < skeleton.size(); ++i) {
    const auto& [translation, rotation, scale] = pose[i];
    const bool is_root = skeleton[i].parent == k_no_joint;
    const WorldJoint parent = is_root ? WorldJoint() : world[skeleton[i].parent];
    const glm::dmat3 parent_basis = is_root ? glm::dmat3(1) : bases[skeleton[i].parent];

    bases[i] = parent_basis * glm::mat3_cast(rotation);
    for (int axis = 0; axis < 3; ++axis) bases[i][axis] *= scale[axis];
    world[i].position = parent.position + parent_basis * translation;
    world[i].rotation = parent.rotation * Quat(rotation.w, signs[i] * Vec3(rotation.x, rotation.y, rotation.z));
    world[i].tip = world[i].position + bases[i] * skeleton[i].tip.value_or(Vec3(0));
  }
  return world;
}

std::vector<Vec3> reflection_signs(const Skeleton& skeleton, const LocalPose& pose) {
  std::vector<Vec3> signs(skeleton.size(), Vec3(1));
  for (size_t i = 0; i < skeleton.size(); ++i) {
    const int parent = skeleton[i].parent;
    if (parent == k_no_joint) continue;
    const Vec3& scale = pose[parent].scale;
    const Vec3 s(scale.x < 0 ? -1 : 1, scale.y < 0 ? -1 : 1, scale.z < 0 ? -1 : 1);
    signs[i] = signs[parent] * Vec3(s.y * s.z, s.x * s.z, s.x * s.y);
  }
  return signs;
}

}  // namespace sinew::rig
