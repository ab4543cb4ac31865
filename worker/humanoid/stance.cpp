#include "worker/humanoid/stance.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::humanoid {
namespace {

using rig::Quat;
using rig::Vec3;

Quat snap_axes(const Vec3& x, const Vec3& y) {
  const Vec3 up = rig::nearest_axis(y);
  const Vec3 side = rig::nearest_axis(rig::reject(x, up));
  return rig::from_axes(side, up, glm::cross(side, up));
}

// The figure can lie along any axis in a clip, so a direction other than the rest pose's needs the feet on its floor.
Vec3 find_up(const Survey& survey, const BoneMap& map) {
  const Figure rest{survey.rest, map};
  const Vec3 at_rest = rest.is_body() ? rig::nearest_axis(rest.torso()) : rig::k_y_axis;
  if (survey.frames.empty() || (survey.model.declares_y_up && at_rest == rig::k_y_axis)) return at_rest;

  Vec3 mean(0);
  for (const rig::WorldPose& pose : survey.frames) {
    const Figure figure{pose, map};
    mean += rig::unit(figure.midpoint(left_upper_arm) - figure.midpoint(left_foot));
  }
  mean /= static_cast<double>(survey.frames.size());
  const Vec3 in_motion = rig::nearest_axis(mean);
  if (glm::dot(mean, in_motion) < 0.7) return at_rest;
  if (in_motion == rig::k_y_axis) return in_motion;

  // Only Y and Z are up in any tool, and a figure lying on the Y floor is not standing along Z.
  const double leg_length = Figure{survey.shape(), map}.leg_length();
  const bool is_on_floor = std::abs(planted_ankle_height(survey.frames, map, in_motion)) < 0.3 * leg_length;
  const bool is_lying = std::ranges::all_of(survey.frames, [&](const rig::WorldPose& pose) {
    const Figure figure{pose, map};
    const double back = figure.midpoint(left_upper_leg).y;
    return back > 0.05 * leg_length && back < 0.3 * leg_length && figure.lowest_ankle(rig::k_y_axis) > 0;
  });
  return in_motion == rig::k_z_axis && is_on_floor && !is_lying ? in_motion : at_rest;
}

}  // namespace

double Figure::leg_length() const {
  return glm::length(from_to(left_upper_leg, left_lower_leg)) + glm::length(from_to(left_lower_leg, left_foot));
}

double Figure::lowest_ankle(const Vec3& up) const {
  return std::min(glm::dot(at(left_foot), up), glm::dot(at(right_foot), up));
}

bool Figure::is_body() const {
  const Vec3 up = torso();
  const Vec3 shoulders = leftwards(left_upper_arm);
  const auto hangs_down = [&](Side side) {
    return rig::degrees_between(from_to(leg(side).end, leg(side).upper), up) < 60;
  };
  return leg_length() > 0 && glm::length(shoulders) > 0.25 * glm::length(up) && glm::length(up) > 0 &&
         rig::degrees_between(shoulders, leftwards(left_upper_leg)) < 45 &&
         std::abs(rig::degrees_between(shoulders, up) - 90) < 30 && std::ranges::all_of(k_sides, hangs_down);
}

Quat Figure::upright() const {
  constexpr double k_natural_lean = 15;
  const Vec3 up = rig::unit(torso());
  const Vec3 left = rig::unit(rig::reject(leftwards(left_upper_arm) + leftwards(left_upper_leg), up));
  const Quat exact = rig::from_axes(left, up, glm::cross(left, up));
  const Quat snapped = snap_axes(left, up);
  return rig::inverse(rig::degrees_of(rig::inverse(snapped) * exact) < k_natural_lean ? snapped : exact);
}

std::optional<rig::LocalPose> bind_pose(const rig::Skeleton& skeleton, const BoneMap& map) {
  const auto is_bound = [&](Bone bone) { return !info(bone).is_required || skeleton[map[bone]].bind_rotation; };
  if (!std::ranges::all_of(bones_parents_first(), is_bound)) return std::nullopt;
  rig::LocalPose pose = rig::rest_pose(skeleton);
  std::vector<Quat> world(skeleton.size());
  for (size_t joint = 0; joint < skeleton.size(); ++joint) {
    const Quat parent = skeleton[joint].parent == rig::k_no_joint ? rig::k_identity : world[skeleton[joint].parent];
    world[joint] = skeleton[joint].bind_rotation.value_or(parent * pose[joint].rotation);
    pose[joint].rotation = rig::inverse(parent) * world[joint];
  }
  return pose;
}

Quat nearest_quarter_turns(const Quat& rotation) {
  return snap_axes(rotation * rig::k_x_axis, rotation * rig::k_y_axis);
}

Quat find_file_turn(const Survey& survey, const BoneMap& map, const std::optional<Vec3>& stated_up) {
  const Vec3 up = stated_up ? *stated_up : find_up(survey, map);
  const Figure rest{survey.rest, map};
  if (rest.is_body() && rig::nearest_axis(rest.torso()) == up) return nearest_quarter_turns(rest.upright());
  return rig::arc(up, rig::k_y_axis);
}

double planted_ankle_height(std::span<const rig::WorldPose> poses, const BoneMap& map, const Vec3& up) {
  std::vector<double> heights;
  for (const rig::WorldPose& pose : poses) heights.push_back(Figure{pose, map}.lowest_ankle(up));
  std::ranges::sort(heights);
  return heights[heights.size() / 5];
}

}  // namespace sinew::humanoid
