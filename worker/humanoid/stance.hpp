#pragma once

#include <optional>
#include <span>

#include "worker/humanoid/bone_map.hpp"
#include "worker/humanoid/survey.hpp"

// How a figure stands in its file's own, right-handed space.
namespace sinew::humanoid {

// A mapped pose's main lines.
struct Figure {
  const rig::WorldPose& pose;
  const BoneMap& map;

  const rig::Vec3& at(Bone bone) const { return pose[map[bone]].position; }
  rig::Vec3 from_to(Bone from, Bone to) const { return at(to) - at(from); }
  rig::Vec3 midpoint(Bone left) const { return (at(left) + at(on_side(left, Side::right))) / 2.0; }
  rig::Vec3 leftwards(Bone left) const { return from_to(on_side(left, Side::right), left); }
  rig::Vec3 torso() const { return midpoint(left_upper_arm) - midpoint(left_upper_leg); }
  double leg_length() const;
  double lowest_ankle(const rig::Vec3& up) const;

  // False for the zero pose of a file whose offsets all run along the bones' own axes.
  bool is_body() const;

  // The turn that stands the figure along +Y, facing +Z. A figure that nearly follows the axes keeps its slight lean.
  rig::Quat upright() const;
};

// Bind rotations on the rest pose's bone lengths, because a mesh's space can have any scale. Nothing unless
// every required bone has one.
std::optional<rig::LocalPose> bind_pose(const rig::Skeleton& skeleton, const BoneMap& map);

// The rotation that takes each axis to the axis nearest its image.
rig::Quat nearest_quarter_turns(const rig::Quat& rotation);

// The turn, in steps of 90 degrees, that brings the file's motion to Y up and its rest pose to face +Z.
rig::Quat find_file_turn(const Survey& survey, const BoneMap& map, const std::optional<rig::Vec3>& stated_up);

// How high the ankle is when the foot is down, in these poses: a low quantile, so that jumps do not count.
double planted_ankle_height(std::span<const rig::WorldPose> poses, const BoneMap& map, const rig::Vec3& up);

}  // namespace sinew::humanoid
