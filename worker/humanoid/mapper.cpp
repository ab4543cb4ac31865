#include "worker/humanoid/mapper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "worker/base/diagnostic.hpp"
#include "worker/base/text.hpp"
#include "worker/humanoid/extremities.hpp"
#include "worker/humanoid/mapping_errors.hpp"
#include "worker/humanoid/stance.hpp"
#include "worker/humanoid/torso.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::humanoid {
namespace {

using rig::Vec3;

struct Body {
  LimbPair legs;
  LimbPair arms;
  Torso torso;

  double score() const { return legs.score + arms.score + torso.score; }
};

Vec3 between(const rig::WorldPose& pose, int from, int to) { return pose[to].position - pose[from].position; }

// From the second limb to the first.
Vec3 across(const rig::WorldPose& pose, const LimbPair& pair) {
  return rig::unit(between(pose, pair.limbs[1].joints[0], pair.limbs[0].joints[0]));
}

// Positive if the user's choices, or failing that the names, put the first limb on the left.
double stated_side(const Survey& survey, const LimbPair& pair, const Limb& left, const BoneMap& pinned) {
  double votes = 0;
  for (size_t slot = 0; slot < 3; ++slot) {
    const Bone bone = std::array{left.upper, left.lower, left.end}[slot];
    for (size_t i = 0; i < 2; ++i) {
      const int joint = pair.limbs[i].joints[slot];
      const double if_left = i == 0 ? 1 : -1;
      if (const std::optional<Side> side = survey.names[joint].side) votes += side == Side::left ? if_left : -if_left;
      if (pinned[bone] == joint) votes += 1000 * if_left;
      if (pinned[on_side(bone, Side::right)] == joint) votes -= 1000 * if_left;
    }
  }
  return votes;
}

// Knees bend backwards and feet point forwards, which tells left from right in any pose. From -1 to 1.
double bend_side(const Survey& survey, const rig::WorldPose& pose, const LimbPair& legs) {
  double sum = 0;
  for (const LimbCandidate& limb : legs.limbs) {
    const auto [thigh, shin, foot] = limb.joints;
    const int toes = find_toes(survey, foot);
    const Vec3 down = rig::unit(between(pose, shin, foot));
    const Vec3 forward = toes != rig::k_no_joint ? between(pose, foot, toes) : pose[foot].tip - pose[foot].position;
    sum += glm::dot(glm::cross(rig::unit(between(pose, thigh, shin)) + rig::unit(forward), down), across(pose, legs));
  }
  return std::clamp(sum / 2, -1.0, 1.0);
}

// The motion is asked only if the rest pose does not tell, or is no body because its legs do not hang from the torso.
double bend_side(const Survey& survey, const Body& body) {
  const LimbPair& legs = body.legs;
  const Vec3 torso = between(survey.rest, legs.fork, body.arms.fork);
  const bool is_standing = std::ranges::all_of(legs.limbs, [&](const LimbCandidate& limb) {
    return rig::degrees_between(between(survey.rest, limb.joints[2], limb.joints[0]), torso) < 60;
  });
  const double at_rest = bend_side(survey, survey.rest, legs);
  if ((is_standing && std::abs(at_rest) > 0.5) || survey.frames.empty()) return at_rest;
  double sum = 0;
  for (const rig::WorldPose& pose : survey.frames) sum += bend_side(survey, pose, legs);
  return sum / static_cast<double>(survey.frames.size());
}

// Puts the left limbs first. Clear shape outweighs names, since some rigs have them swapped; with neither, the figure
// is taken to face +Z.
void sort_sides(const Survey& survey, const BoneMap& pinned, Body& body) {
  const double bend = bend_side(survey, body);
  const double legs_vote =
      stated_side(survey, body.legs, leg(Side::left), pinned) + 20 * bend + 0.5 * across(survey.shape(), body.legs).x;
  if (legs_vote < 0) std::swap(body.legs.limbs[0], body.legs.limbs[1]);

  const double agreement = glm::dot(across(survey.shape(), body.arms), across(survey.shape(), body.legs));
  if (stated_side(survey, body.arms, arm(Side::left), pinned) + 10 * agreement < 0) {
    std::swap(body.arms.limbs[0], body.arms.limbs[1]);
  }
}

// An animal rests with a level back and its legs hanging from it, whatever its forelegs or wings are called. A person
// who was saved while bowing still has an upright bind pose.
bool is_animal(const Survey& survey, const BoneMap& map) {
  const Figure rest{survey.rest, map};
  const Vec3 legs = rig::unit(rest.midpoint(left_foot) - rest.midpoint(left_upper_leg));
  if (!survey.model.declares_y_up || std::abs(rig::unit(rest.torso()).y) > 0.5 || legs.y > -0.5) return false;
  const std::optional<rig::LocalPose> bound = bind_pose(survey.skeleton, map);
  return !bound || !Figure{rig::to_world(survey.skeleton, *bound), map}.is_body();
}

std::optional<Body> find_body(const Survey& survey, const std::vector<LimbPair>& all_legs,
                              const std::vector<LimbPair>& all_arms, const BoneMap& pinned) {
  const double best_torso = pinned.has(head) ? 100 : 6;
  std::optional<Body> best;
  for (const LimbPair& legs : all_legs) {
    for (const LimbPair& arms : all_arms) {
      if (best && legs.score + arms.score + best_torso <= best->score()) break;
      const std::optional<Torso> torso = find_torso(survey, legs, arms, pinned);
      if (torso && (!best || Body{legs, arms, *torso}.score() > best->score())) best = {legs, arms, *torso};
    }
  }
  return best;
}

int find_shoulder(const Survey& survey, int chest_joint, int upper_arm) {
  std::vector<int> links = rig::joints_between(survey.skeleton, chest_joint, upper_arm);
  std::erase_if(links, [&](int joint) { return survey.distance(joint, upper_arm) == 0; });
  const auto named = std::ranges::find_if(links, [&](int joint) {
    const JointName& name = survey.names[joint];
    return !name.is_helper && (name.part == Part::clavicle || name.part == Part::shoulder);
  });
  return named != links.end() ? *named : (links.empty() ? rig::k_no_joint : links.back());
}

BoneMap to_map(const Survey& survey, const Body& body) {
  BoneMap map = body.torso.map;
  for (const Side side : k_sides) {
    const auto assign = [&](const Limb& limb, const LimbPair& pair) {
      const std::array<int, 3>& joints = pair.limbs[static_cast<size_t>(side)].joints;
      map[limb.upper] = joints[0];
      map[limb.lower] = joints[1];
      map[limb.end] = joints[2];
    };
    assign(leg(side), body.legs);
    assign(arm(side), body.arms);
    map[on_side(left_shoulder, side)] = find_shoulder(survey, body.arms.fork, map[arm(side).upper]);
  }
  return map;
}

BoneMap search(const Survey& survey, const BoneMap& pinned, const std::string& path) {
  const std::vector<LimbPair> legs = find_limb_pairs(survey, LimbKind::leg, pinned);
  const std::vector<LimbPair> arms = find_limb_pairs(survey, LimbKind::arm, pinned);
  std::optional<Body> body = find_body(survey, legs, arms, pinned);
  if (!body) return map_by_name_alone(survey);
  sort_sides(survey, pinned, *body);
  BoneMap map = to_map(survey, *body);
  if (!pinned.has(hips) && is_animal(survey, map)) {
    throw InputError(std::string(k_not_humanoid), {path}, "the rig rests with its back level, like an animal",
                     "to convert it all the same, choose its Hips with `bones` in sinew.toml or with --bone");
  }
  map_extremities(survey, map);
  return map;
}

// A choice takes its joint from whichever bone the mapper gave it to.
void apply_choices(const BoneChoices& choices, const BoneMap& pinned, BoneMap& map) {
  for (const auto& [chosen, choice] : choices) {
    for (const Bone bone : bones_parents_first()) {
      if (map[bone] == pinned[chosen] && !choices.contains(bone)) map[bone] = rig::k_no_joint;
    }
    map[chosen] = pinned[chosen];
  }
}

}  // namespace

BoneChoice choose_joint(const rig::Skeleton& skeleton, Bone bone, const std::string& name, std::string chooser,
                        const Location& origin) {
  const std::vector<int> joints = name.empty() ? std::vector{rig::k_no_joint} : rig::find_joints(skeleton, name);
  if (joints.size() == 1) return {joints.front(), std::move(chooser)};
  const std::vector<std::string> labels = rig::joint_labels(skeleton);
  const std::string subject = fmt::format("`{}`, chosen for {},", shorten(name), info(bone).name);
  if (joints.empty())
    return {.fault = error("bone-choice", origin, subject + " is not a joint", did_you_mean(name, labels))};
  return {.fault = error("bone-choice", origin,
                         fmt::format("{} could be `{}` or `{}`", subject, labels[joints[0]], labels[joints[1]]),
                         "write the joint's path")};
}

void overrule(BoneChoices& choices, const BoneChoices& later) {
  for (auto& [bone, earlier] : choices) {
    const auto takes_joint = [&](const auto& entry) { return entry.second.joint == earlier.joint; };
    if (std::ranges::any_of(later, takes_joint)) earlier.joint = rig::k_no_joint;
  }
  for (const auto& [bone, choice] : later) choices[bone] = choice;
}

BoneMap map_bones(const Survey& survey, const BoneChoices& choices, const std::string& path) {
  BoneMap pinned;
  for (const auto& [bone, choice] : choices) {
    if (choice.fault) throw InputError(*choice.fault);
    pinned[bone] = choice.joint;
  }
  BoneMap map = choices.size() == k_bone_count ? pinned : search(survey, pinned, path);
  apply_choices(choices, pinned, map);
  require_complete(survey, map, path);
  require_hierarchy(survey, map, choices.empty() ? k_not_humanoid : "bone-choice", path);
  return map;
}

}  // namespace sinew::humanoid
