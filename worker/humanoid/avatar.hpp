#pragma once

#include <array>

#include "worker/humanoid/bone_map.hpp"
#include "worker/rig/pose.hpp"

namespace sinew::humanoid {

// A bone's muscle frame has x along the bone. Working in these frames removes the rig's own axes and unmapped joints.
struct AvatarBone {
  Bone parent = hips;                 // The nearest mapped one.
  rig::Quat frame = rig::k_identity;  // The muscle frame in the T-pose, in model space.
  rig::Quat post = rig::k_identity;   // From the joint's rotation to its muscle frame: Unity's m_PostQ.
  rig::Quat pre = rig::k_identity;    // The muscle frame with all muscles at 0, in the parent's muscle frame.
  rig::Vec3 offset{0};                // From the parent, in the parent's muscle frame.
  double mass_share = 0;              // This joint's weight in the centre of mass.
};

// What a user sets under Muscles & Settings.
struct AvatarSettings {
  AvatarSettings();

  std::array<std::pair<double, double>, k_muscle_count> limits;  // Degrees at -1 and at 1.
  std::array<double, 2> arm_twist{0.5, 0.5};  // The share of its twist that the upper and lower bone keep.
  std::array<double, 2> leg_twist{0.5, 0.5};
  bool has_translation_dof = false;
};

// What Unity derives from a bone map and a T-pose. Lengths are in the rig's own unit.
struct Avatar {
  BoneMap map;
  AvatarSettings settings;
  rig::WorldPose t_pose;  // Of every joint, in model space, standing on y = 0.
  std::array<AvatarBone, k_bone_count> bones;
  std::vector<Bone> massive_bones;  // The mapped ones that have mass, parents first.
  rig::Vec3 centre_of_mass{0};
  rig::Quat body_orientation = rig::k_identity;

  // Positions in a clip are divided by this: Unity's m_Scale.
  double human_scale() const { return centre_of_mass.y; }
  const rig::Vec3& position(Bone bone) const { return t_pose[map[bone]].position; }
};

// `map` has every required bone.
Avatar make_avatar(const BoneMap& map, rig::WorldPose t_pose, const AvatarSettings& settings = {});

}  // namespace sinew::humanoid
