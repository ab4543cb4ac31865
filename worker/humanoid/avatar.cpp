#include "worker/humanoid/avatar.hpp"

#include <initializer_list>

#include "worker/humanoid/kernel.hpp"

namespace sinew::humanoid {
namespace {

using rig::Quat;
using rig::Vec3;

// The next mapped bone along the spine, limb or finger, where the bone points at one.
std::optional<Bone> next_in_chain(const BoneMap& map, Bone bone) {
  bool is_past = false;
  for (const Bone link : {hips, spine, chest, upper_chest, neck, head}) {
    if (is_past && map.has(link)) return link;
    is_past = is_past || link == bone;
  }
  for (const Side side : k_sides) {
    if (bone == on_side(left_shoulder, side)) return arm(side).upper;
  }
  for (const Limb& limb : k_limbs) {
    if (bone == limb.upper) return limb.lower;
    if (bone == limb.lower) return limb.end;
  }
  const auto following = static_cast<Bone>(bone + 1);
  const bool is_inner_phalanx = bone >= first_phalanx && bone < upper_chest && (bone - first_phalanx) % 3 < 2;
  return is_inner_phalanx && map.has(following) ? std::optional(following) : std::nullopt;
}

Vec3 direction(const Avatar& avatar, Bone bone) {
  switch (bone) {
    case head: return rig::k_y_axis;
    case left_foot:
    case right_foot: return -rig::k_y_axis;
    case left_toes:
    case right_toes:
    case left_eye:
    case right_eye:
    case jaw: return rig::k_z_axis;
    default: break;
  }
  const std::optional<Bone> next = next_in_chain(avatar.map, bone);
  return rig::unit(next ? avatar.position(*next) - avatar.position(bone)
                        : avatar.position(bone) - avatar.position(avatar.bones[bone].parent));
}

Quat muscle_frame(const Avatar& avatar, Bone bone) {
  const Vec3& hint = info(bone).hint;
  Vec3 x = direction(avatar, bone);
  // A bone of no length, or one along its hint, has no frame of its own. Any will do, as it cancels out at rest.
  if (glm::length(glm::cross(hint, x)) < 1e-6) x = hint.y == 0 ? rig::k_y_axis : rig::k_x_axis;
  const Vec3 y = rig::unit(glm::cross(hint, x));
  return rig::from_axes(x, y, glm::cross(x, y));
}

// Each bone's mass sits at a mean of joints, so the centre of mass is a weighted sum of joint positions.
void share_out_mass(Avatar& avatar, Bone bone, double mass) {
  const BoneMap& map = avatar.map;
  const auto spread = [&](double amount, std::initializer_list<Bone> over) {
    for (const Bone joint : over) avatar.bones[joint].mass_share += amount / static_cast<double>(over.size());
  };
  const bool is_top_of_chest = bone == upper_chest || (bone == chest && !map.has(upper_chest));
  if (bone == hips) {
    spread(mass, {left_upper_leg, right_upper_leg, spine});
  } else if (bone == spine && !map.has(chest)) {
    spread(0.1 * mass, {spine});
    spread(0.9 * mass, {left_upper_arm, right_upper_arm});
  } else if (is_top_of_chest && map.has(neck) && map.has(left_shoulder) && map.has(right_shoulder)) {
    spread(mass, {bone, neck, left_shoulder, right_shoulder});
  } else if (is_top_of_chest) {
    spread(mass, {bone, left_upper_arm, right_upper_arm});
  } else if (bone == left_lower_arm) {
    spread(mass, {left_upper_arm, left_hand});  // Unity really is asymmetric here.
  } else {
    spread(mass, {bone, next_in_chain(map, bone).value_or(bone)});
  }
}

}  // namespace

AvatarSettings::AvatarSettings() {
  for (size_t muscle = 0; muscle < k_muscle_count; ++muscle)
    limits[muscle] = {muscle_info(muscle).min_degrees, muscle_info(muscle).max_degrees};
}

Avatar make_avatar(const BoneMap& map, rig::WorldPose t_pose, const AvatarSettings& settings) {
  constexpr double k_total_mass = 82.5;
  Avatar avatar{.map = map, .settings = settings, .t_pose = std::move(t_pose)};
  for (const Bone bone : bones_parents_first()) {
    share_out_mass(avatar, map.has(bone) ? bone : map.parent_of(bone), info(bone).mass / k_total_mass);
    if (!map.has(bone)) continue;
    if (info(bone).mass > 0) avatar.massive_bones.push_back(bone);
    AvatarBone& own = avatar.bones[bone];
    own.parent = map.parent_of(bone);
    own.frame = muscle_frame(avatar, bone);
    const Quat to_parent = rig::inverse(avatar.bones[own.parent].frame);
    own.post = rig::inverse(avatar.t_pose[map[bone]].rotation) * own.frame;
    own.pre = to_parent * glm::normalize(Quat(1, info(bone).neutral)) * own.frame;
    own.offset = to_parent * (avatar.position(bone) - avatar.position(own.parent));
  }
  for (const Bone bone : bones_parents_first()) {
    if (map.has(bone)) avatar.centre_of_mass += avatar.bones[bone].mass_share * avatar.position(bone);
  }
  avatar.body_orientation = t_pose_orientation(avatar);
  return avatar;
}

}  // namespace sinew::humanoid
