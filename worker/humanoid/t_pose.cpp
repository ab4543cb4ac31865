#include "worker/humanoid/t_pose.hpp"

#include <algorithm>
#include <cmath>

#include "worker/humanoid/pose_editor.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::humanoid {
namespace {

using rig::Quat;
using rig::Vec3;

// The pose is made in right-handed space, where a figure facing +Z has its left on +X, and mirrored at the end.
Vec3 outwards(Side side) { return side == Side::left ? rig::k_x_axis : -rig::k_x_axis; }

rig::LocalPose mean_pose(const std::vector<rig::LocalPose>& poses) {
  rig::LocalPose mean = poses.front();
  for (size_t joint = 0; joint < mean.size(); ++joint) {
    Quat sum(0, 0, 0, 0);
    for (const rig::LocalPose& pose : poses) {
      sum += glm::dot(sum, pose[joint].rotation) < 0 ? -pose[joint].rotation : pose[joint].rotation;
    }
    mean[joint].rotation = glm::normalize(sum);
  }
  return mean;
}

// Bends a reference pose into a T.
class Straightener {
 public:
  Straightener(const Survey& survey, const BoneMap& map, Reference reference, const rig::LocalPose& start)
      : m_survey(survey), m_map(map), m_reference(reference), m_editor(survey, map, start) {}

  PoseEditor& editor() { return m_editor; }

  void stand_up() {
    if (is_from_motion()) {
      for (const int joint : rig::joints_between(m_survey.skeleton, m_map[hips], m_map[head])) settle(joint);
      settle(m_map[head]);
    }
    m_editor.turn_all(figure().upright());
    if (is_from_motion()) m_editor.turn_all(snap(m_map[hips]));
  }

  // Returns how far the limb was swung, in degrees.
  double fix_arm(Side side) {
    const Limb limb = arm(side);
    const double swung = straighten(limb, outwards(side), rig::k_z_axis, k_arm_slack);
    if (swung > 0 || is_from_motion()) flatten_hand(side);
    return swung;
  }

  double fix_leg(Side side, std::span<const rig::WorldPose> motion, const Vec3& up) {
    const Limb limb = leg(side);
    const Quat flat = m_editor.rotation(m_map[limb.end]);
    const double swung = straighten(limb, -rig::k_y_axis, -rig::k_z_axis, k_leg_slack);
    // A modeller stands spread legs on flat feet, but a capture skeleton's feet are spread with its legs.
    if (m_reference == Reference::bind_pose) m_editor.set_rotation(m_map[limb.end], flat);

    const bool is_on_tiptoe = rig::degrees_between(foot_direction(side), -rig::k_y_axis) < 10 &&
                              glm::length(foot_direction(side)) > 0 && m_reference != Reference::bind_pose;
    if (!motion.empty() && (is_from_motion() || is_on_tiptoe)) level_foot(side, motion, up);
    const Vec3 heading = rig::reject(foot_direction(side), rig::k_y_axis);
    const bool has_heading = glm::length(heading) > 0.2 * glm::length(foot_direction(side));
    if (has_heading && (is_from_motion() || rig::degrees_between(heading, rig::k_z_axis) > k_foot_slack)) {
      m_editor.turn(m_map[limb.end], roll(heading, rig::k_z_axis, rig::k_y_axis));
    }
    return swung;
  }

 private:
  // How far a T-pose that an artist made may be from the ideal one, in degrees.
  static constexpr double k_arm_slack = 10;
  static constexpr double k_leg_slack = 15;
  static constexpr double k_foot_slack = 30;

  Figure figure() const { return m_editor.figure(); }
  bool is_from_motion() const { return m_reference == Reference::motion; }

  static Quat roll(const Vec3& from, const Vec3& to, const Vec3& axis) {
    const Vec3 start = rig::unit(rig::reject(from, axis));
    return glm::dot(start, to) < -1 + 1e-9 ? Quat(0, axis) : rig::arc(start, to);
  }

  // A rig whose zero pose is no body has its axes along its bones, so in a T they follow the world's axes, and
  // neighbours in a straight chain differ by quarter turns: usually none. That removes the clip's own bias.
  Quat snap(int joint) const {
    const Quat turn = nearest_quarter_turns(m_editor.rotation(joint)) * rig::inverse(m_editor.rotation(joint));
    return rig::degrees_of(turn) < 30 ? turn : rig::k_identity;
  }

  void settle(int joint) {
    const Quat& parent = m_editor.rotation(m_survey.skeleton[joint].parent);
    const Quat local = rig::inverse(parent) * m_editor.rotation(joint);
    const Quat& rest = m_survey.skeleton[joint].rest.rotation;
    const bool is_near_rest = rig::degrees_of(rig::inverse(rest) * local) < 70;
    m_editor.set_rotation(joint, parent * (is_near_rest ? rest : nearest_quarter_turns(local)));
  }

  // Lays a limb along `direction`, rolled so that it would bend towards `bend_direction`.
  double straighten(const Limb& limb, const Vec3& direction, const Vec3& bend_direction, double slack) {
    const auto upper = [&] { return figure().from_to(limb.upper, limb.lower); };
    const auto lower = [&] { return figure().from_to(limb.lower, limb.end); };
    const double swing = rig::degrees_between(figure().from_to(limb.upper, limb.end), direction);
    const double bend = rig::degrees_between(upper(), lower());
    if (!is_from_motion() && swing <= slack && bend <= 2 * slack) return 0;

    const Quat raise = rig::arc(upper(), direction);
    m_editor.turn(m_map[limb.upper], raise);
    // A slight bend says little about the hinge, unless it is the mean of a whole clip.
    if (bend > (is_from_motion() ? 3 : 25)) m_editor.turn(m_map[limb.upper], roll(lower(), bend_direction, direction));
    if (is_from_motion()) {
      m_editor.turn(m_map[limb.upper], snap(m_map[limb.upper]));
      m_editor.turn(m_map[limb.upper], rig::arc(upper(), direction));
    }
    m_editor.turn(m_map[limb.lower], rig::arc(lower(), direction));
    if (is_from_motion()) {
      settle(m_map[limb.lower]);
      m_editor.turn(m_map[limb.lower], rig::arc(lower(), direction));
    }
    return std::max(swing, rig::degrees_of(raise));
  }

  void flatten_hand(Side side) {
    const Bone hand = arm(side).end;
    const Bone index = phalanx(side, 1, 0);
    const Bone middle = phalanx(side, 2, 0);
    const Bone little = phalanx(side, 4, 0);
    if (is_from_motion()) settle(m_map[hand]);
    if (m_map.has(middle) && rig::degrees_between(figure().from_to(hand, middle), outwards(side)) > 2 * k_arm_slack) {
      m_editor.turn(m_map[hand], rig::arc(figure().from_to(hand, middle), outwards(side)));
    }
    if (m_map.has(index) && m_map.has(little)) {
      const Quat palm_down = roll(figure().from_to(little, index), rig::k_z_axis, outwards(side));
      if (rig::degrees_of(palm_down) > 30) m_editor.turn(m_map[arm(side).lower], palm_down);
    }
    if (is_from_motion()) {
      for (int finger = 0; finger < k_finger_count; ++finger) extend_finger(side, finger);
    }
  }

  void extend_finger(Side side, int finger) {
    const Vec3 direction = finger == 0 ? outwards(side) + rig::k_z_axis : outwards(side);
    for (int segment = 0; segment < 3 && m_map.has(phalanx(side, finger, segment)); ++segment) {
      const Bone bone = phalanx(side, finger, segment);
      const bool has_next = segment < 2 && m_map.has(phalanx(side, finger, segment + 1));
      if (has_next) {
        m_editor.turn(m_map[bone], rig::arc(figure().from_to(bone, phalanx(side, finger, segment + 1)), direction));
      } else {
        settle(m_map[bone]);
      }
    }
  }

  Vec3 foot_direction(Side side) const {
    const Bone foot = leg(side).end;
    const Bone toes = on_side(left_toes, side);
    return m_map.has(toes) ? figure().from_to(foot, toes) : m_editor.pose()[m_map[foot]].tip - figure().at(foot);
  }

  // A foot is flat in the frames where its ankle is lowest.
  void level_foot(Side side, std::span<const rig::WorldPose> motion, const Vec3& up) {
    std::vector<const rig::WorldPose*> planted;
    for (const rig::WorldPose& pose : motion) planted.push_back(&pose);
    const int ankle = m_map[leg(side).end];
    std::ranges::stable_sort(planted, {}, [&](const auto* pose) { return glm::dot((*pose)[ankle].position, up); });
    planted.resize((planted.size() + 3) / 4);
    for (const int joint : {ankle, m_map[on_side(left_toes, side)]}) {
      if (joint == rig::k_no_joint) continue;
      Vec3 local_up(0);
      for (const rig::WorldPose* pose : planted) local_up += rig::inverse((*pose)[joint].rotation) * up;
      m_editor.turn(joint, rig::arc(m_editor.rotation(joint) * local_up, rig::k_y_axis));
    }
  }

  const Survey& m_survey;
  const BoneMap& m_map;
  Reference m_reference;
  PoseEditor m_editor;
};

// From the ankle down to the lowest joint of the foot, or a usual figure if the foot has none.
double foot_depth(const Survey& survey, const Figure& figure) {
  double lowest = INFINITY;
  for (const Side side : k_sides) {
    const int foot = figure.map[leg(side).end];
    lowest = std::min(lowest, figure.pose[foot].tip.y);
    for (const int joint : survey.below(foot, 3)) {
      if (!survey.skeleton[joint].has_mesh) lowest = std::min(lowest, figure.pose[joint].tip.y);
    }
  }
  const double depth = figure.lowest_ankle(rig::k_y_axis) - lowest;
  const bool is_plausible = depth > 0.02 * figure.leg_length() && depth < 0.6 * figure.leg_length();
  return is_plausible ? depth : 0.08 * figure.leg_length();
}

// Joints are not soles. Where the file's own floor is believable, it says how high the ankles are. Otherwise the
// foot's shape does, and a figure sunk into the floor, as when the hips are the origin, is lifted out of it.
void stand_on_floor(const Survey& survey, const BoneMap& map, PoseEditor& editor, TPoseOrigin& result) {
  const bool rest_stands = survey.frames.empty() || (survey.model.declares_y_up && Figure{survey.rest, map}.is_body());
  const double in_file =
      planted_ankle_height(rest_stands ? std::span(&survey.rest, 1) : std::span(survey.frames), map, result.file_up);
  const Figure figure = editor.figure();
  const double depth = foot_depth(survey, figure);
  const double clearance = (in_file - depth) / figure.leg_length();
  const double thickest_sole = rest_stands ? 0.3 : 0.06;  // A modeller's floor is exact, and shoes can be big.
  const double ankle = clearance > -0.01 && clearance < thickest_sole ? in_file : depth;
  if (clearance < -0.25) result.placement.lift = depth - in_file;
  editor.move_all({-figure.at(hips).x, ankle - figure.lowest_ankle(rig::k_y_axis), -figure.at(hips).z});
}

rig::WorldPose to_model_space(rig::WorldPose pose) {
  for (rig::WorldJoint& joint : pose)
    joint = {rig::mirror_x(joint.position), rig::mirror_x(joint.rotation), rig::mirror_x(joint.tip)};
  return pose;
}

}  // namespace

std::string_view to_string(Reference reference) {
  switch (reference) {
    case Reference::chosen_pose: return "chosen pose";
    case Reference::import_settings: return ".meta file";
    case Reference::bind_pose: return "bind pose";
    case Reference::rest_pose: return "rest pose";
    case Reference::motion: return "motion";
  }
  return {};
}

TPose make_t_pose(const Survey& survey, const BoneMap& map, const TPoseRequest& request) {
  constexpr size_t k_motion_samples = 48;
  const rig::Skeleton& skeleton = survey.skeleton;
  const Quat file_turn = find_file_turn(survey, map, request.up);
  TPoseOrigin result{.placement = {rig::mirror_x(file_turn)},
                     .file_up = rig::nearest_axis(rig::inverse(file_turn) * rig::k_y_axis)};

  rig::LocalPose start = rig::rest_pose(skeleton);
  std::vector<rig::WorldPose> motion;
  if (request.pose) {
    result.reference = Reference::chosen_pose;
    start = *request.pose;
  } else if (auto bound = bind_pose(skeleton, map); bound && Figure{rig::to_world(skeleton, *bound), map}.is_body()) {
    result.reference = Reference::bind_pose;
    start = std::move(*bound);
  } else if (!Figure{survey.rest, map}.is_body() && !survey.model.clips.empty()) {
    result.reference = Reference::motion;
    const std::vector<rig::LocalPose> poses = spread_poses(skeleton, survey.model.clips.front(), k_motion_samples);
    for (const rig::LocalPose& pose : poses) motion.push_back(rig::to_world(skeleton, pose));
    start = mean_pose(poses);
  }

  Straightener straightener(survey, map, result.reference, start);
  straightener.stand_up();
  for (const Side side : k_sides) {
    const auto index = static_cast<size_t>(side);
    result.limb_degrees[index] = straightener.fix_leg(side, motion.empty() ? survey.frames : motion, result.file_up);
    result.limb_degrees[2 + index] = straightener.fix_arm(side);
  }
  stand_on_floor(survey, map, straightener.editor(), result);
  return {to_model_space(straightener.editor().pose()), result};
}

TPose adopt_t_pose(const rig::Skeleton& skeleton, const rig::LocalPose& pose) {
  return {to_model_space(rig::to_world(skeleton, pose)), {.reference = Reference::import_settings}};
}

}  // namespace sinew::humanoid
