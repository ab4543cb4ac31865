#pragma once

#include "worker/humanoid/t_pose.hpp"

namespace sinew::humanoid {

// A skeleton as a humanoid.
struct Character {
  Avatar avatar;
  TPoseOrigin origin;
};

// The T-pose in the file's own space.
rig::WorldPose standing_pose(const Character& character);

// From played bones, in model space, to a character's local joint transforms, in its file's space. Allocates only when
// it is made.
class JointFit {
 public:
  JointFit(const rig::Skeleton& skeleton, const Character& character);

  // Joints below the hips have the T-pose, and all the others their rest pose.
  const rig::LocalPose& base() const { return m_base; }

  // Replaces muscle frames by local rotations. The arrays have room for rig::padded(count) values.
  void to_rotations(Bone bone, size_t count, const std::array<float*, 4>& frames) const;

  rig::Vec3 hips_translation(const rig::Vec3& position) const;

  // `shift` is what the bone's translation curves say.
  rig::Vec3 translation(Bone bone, const rig::Vec3& shift) const;

 private:
  struct BoneFit {
    int joint;
    rig::Quat before, after;
    rig::Vec3 signs;
    rig::WorldJoint parent;
    std::optional<glm::dmat3> parent_basis;

    rig::Vec3 into_parent(const rig::Vec3& world) const;
  };

  Placement m_placement;
  double m_human_scale;
  rig::LocalPose m_base;
  std::array<BoneFit, k_bone_count> m_bones{};
};

}  // namespace sinew::humanoid
