#include "worker/humanoid/joint_fit.hpp"

#include "worker/rig/euler.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::humanoid {
namespace {

using rig::Vec3;

Vec3 to_file(const Placement& placement, const Vec3& point) {
  return rig::mirror_x(rig::inverse(placement.rotation) * (point - placement.lift * rig::k_y_axis));
}

}  // namespace

rig::WorldPose standing_pose(const Character& character) {
  const Placement& placement = character.origin.placement;
  rig::WorldPose pose;
  for (const auto& [position, rotation, tip] : character.avatar.t_pose) {
    pose.push_back({to_file(placement, position), rig::mirror_x(rig::inverse(placement.rotation) * rotation),
                    to_file(placement, tip)});
  }
  return pose;
}

JointFit::JointFit(const rig::Skeleton& skeleton, const Character& character)
    : m_placement(character.origin.placement),
      m_human_scale(character.avatar.human_scale()),
      m_base(rig::rest_pose(skeleton)) {
  const Avatar& avatar = character.avatar;
  const std::vector<Vec3> signs = rig::reflection_signs(skeleton, m_base);
  const rig::LocalPose standing = rig::to_local(skeleton, standing_pose(character), m_base);
  for (int joint = 0; joint < std::ssize(skeleton); ++joint) {
    if (rig::descends_from(skeleton, joint, avatar.map[hips])) m_base[joint] = standing[joint];
  }
  const rig::WorldPose world = rig::to_world(skeleton, m_base);
  const std::vector<glm::dmat3> bases = rig::world_bases(skeleton, m_base);
  for (const Bone bone : bones_parents_first()) {
    if (!avatar.map.has(bone)) continue;
    BoneFit& fit = m_bones[bone];
    fit.joint = avatar.map[bone];
    const int parent = skeleton[fit.joint].parent;
    if (parent != rig::k_no_joint) {
      fit.parent = world[parent];
      fit.parent_basis = bases[parent];
    }
    fit.before = bone == hips
                     ? rig::inverse(m_placement.rotation * rig::mirror_x(fit.parent.rotation))
                     : rig::inverse(avatar.t_pose[parent].rotation) * avatar.bones[avatar.bones[bone].parent].frame;
    fit.after = rig::inverse(avatar.bones[bone].post);
    fit.signs = signs[fit.joint] * Vec3(1, -1, -1);
  }
}

Vec3 JointFit::BoneFit::into_parent(const Vec3& world) const {
  return parent_basis ? rig::into_basis(*parent_basis, world, Vec3(0)) : world;
}

void JointFit::to_rotations(Bone bone, size_t count, const std::array<float*, 4>& frames) const {
  const BoneFit& fit = m_bones[bone];
  rig::surround(fit.before, fit.after, count, frames);
  for (int c = 0; c < 3; ++c) {
    for (float& value : std::span(frames[c], count)) value *= static_cast<float>(fit.signs[c]);
  }
}

Vec3 JointFit::hips_translation(const Vec3& position) const {
  return m_bones[hips].into_parent(to_file(m_placement, position) - m_bones[hips].parent.position);
}

Vec3 JointFit::translation(Bone bone, const Vec3& shift) const {
  const BoneFit& fit = m_bones[bone];
  return m_base[fit.joint].translation +
         fit.into_parent(fit.parent.rotation * rig::mirror_x(fit.before * (shift * m_human_scale)));
}

}  // namespace sinew::humanoid
