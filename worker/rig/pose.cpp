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

Vec3 signs_of(const Vec3& scale) { return {scale.x < 0 ? -1 : 1, scale.y < 0 ? -1 : 1, scale.z < 0 ? -1 : 1}; }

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

std::vector<glm::dmat3> world_bases(const Skeleton& skeleton, const LocalPose& pose) {
  std::vector<glm::dmat3> bases(skeleton.size());
  for (size_t i = 0; i < skeleton.size(); ++i) {
    bases[i] = basis_of(pose[i]);
    if (skeleton[i].parent != k_no_joint) bases[i] = bases[skeleton[i].parent] * bases[i];
  }
  return bases;
}

WorldPose to_world(const Skeleton& skeleton, const LocalPose& pose) {
  const std::vector<Vec3> signs = reflection_signs(skeleton, pose);
  const std::vector<glm::dmat3> bases = world_bases(skeleton, pose);
  WorldPose world(skeleton.size());
  for (size_t i = 0; i < skeleton.size(); ++i) {
    world[i] = {pose[i].translation, reflected(pose[i].rotation, signs[i])};
    if (const int parent = skeleton[i].parent; parent != k_no_joint) {
      world[i] = {world[parent].position + bases[parent] * pose[i].translation,
                  world[parent].rotation * world[i].rotation};
    }
    world[i].tip = world[i].position + bases[i] * skeleton[i].tip.value_or(Vec3(0));
  }
  return world;
}

WorldPose to_world_as_seen(const Skeleton& skeleton, const LocalPose& pose) {
  WorldPose world = to_world(skeleton, pose);
  const std::vector<Vec3> signs = reflection_signs(skeleton, pose);
  std::vector<bool> is_reflected(skeleton.size());
  for (size_t i = 0; i < skeleton.size(); ++i) {
    const Vec3 s = signs_of(pose[i].scale);
    is_reflected[i] = (s.x * s.y * s.z < 0) != (skeleton[i].parent != k_no_joint && is_reflected[skeleton[i].parent]);
    const Vec3 turned = signs[i] * Vec3(s.y * s.z, s.x * s.z, s.x * s.y);
    if (!is_reflected[i] && turned != Vec3(1)) world[i].rotation *= Quat(0, (turned + 1.0) / 2.0);
  }
  return world;
}

LocalPose to_local(const Skeleton& skeleton, const WorldPose& world, const LocalPose& scaled) {
  const std::vector<Vec3> signs = reflection_signs(skeleton, scaled);
  const auto above = [&](size_t i) {
    return skeleton[i].parent == k_no_joint ? WorldJoint() : world[skeleton[i].parent];
  };
  LocalPose pose = scaled;
  for (size_t i = 0; i < skeleton.size(); ++i) {
    pose[i].rotation = reflected(glm::normalize(inverse(above(i).rotation) * world[i].rotation), signs[i]);
  }
  const std::vector<glm::dmat3> bases = world_bases(skeleton, pose);
  for (size_t i = 0; i < skeleton.size(); ++i) {
    const glm::dmat3 basis = skeleton[i].parent == k_no_joint ? glm::dmat3(1) : bases[skeleton[i].parent];
    pose[i].translation = into_basis(basis, world[i].position - above(i).position, scaled[i].translation);
  }
  return pose;
}

Vec3 into_basis(const glm::dmat3& basis, const Vec3& world, const Vec3& fallback) {
  const double volume = glm::length(basis[0]) * glm::length(basis[1]) * glm::length(basis[2]);
  return volume > 1e-36 && std::abs(glm::determinant(basis)) > 1e-9 * volume ? glm::inverse(basis) * world : fallback;
}

std::vector<Vec3> reflection_signs(const Skeleton& skeleton, const LocalPose& pose) {
  std::vector<Vec3> signs(skeleton.size(), Vec3(1));
  for (size_t i = 0; i < skeleton.size(); ++i) {
    const int parent = skeleton[i].parent;
    if (parent == k_no_joint) continue;
    const Vec3 s = signs_of(pose[parent].scale);
    signs[i] = signs[parent] * Vec3(s.y * s.z, s.x * s.z, s.x * s.y);
  }
  return signs;
}

}  // namespace sinew::rig
