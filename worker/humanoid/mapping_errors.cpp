#include "worker/humanoid/mapping_errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "worker/base/diagnostic.hpp"
#include "worker/base/text.hpp"
#include "worker/humanoid/limb_search.hpp"
#include "worker/humanoid/mapper.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::humanoid {
namespace {

constexpr size_t k_listed_candidates = 12;

double required_bone_fit(const JointName& name, Bone bone) {
  for (const Side side : k_sides) {
    for (const LimbKind kind : {LimbKind::leg, LimbKind::arm}) {
      const auto [upper, lower, end] = kind == LimbKind::leg ? leg(side) : arm(side);
      const std::array slots = {upper, lower, end};
      const auto* slot = std::ranges::find(slots, bone);
      if (slot != slots.end()) return name.side == side ? name_fit(name, kind, slot - slots.begin()) : 0;
    }
  }
  const Part part = bone == hips ? Part::hips : (bone == spine ? Part::spine : Part::head);
  return name.part == part && !name.side && !name.is_tip ? 3 : 0;
}

std::set<int> joints_in(const BoneMap& map) {
  std::set<int> joints;
  for (const Bone bone : bones_parents_first()) joints.insert(map[bone]);
  return joints;
}

// Unused joints: first those next to mapped ones, where a missing bone would be, then any without a telling name.
std::vector<std::string> candidates(const Survey& survey, const BoneMap& map) {
  const std::set<int> used = joints_in(map);
  std::vector<int> joints;
  for (int joint = 0; joint < std::ssize(survey.skeleton); ++joint) {
    if (!used.contains(joint)) joints.push_back(joint);
  }
  std::ranges::stable_sort(joints, {}, [&](int joint) {
    return std::pair(survey.names[joint].part != Part::unknown, !used.contains(survey.skeleton[joint].parent));
  });
  const std::vector<std::string> labels = rig::joint_labels(survey.skeleton);
  std::vector<std::string> listed;
  for (const int joint : joints) listed.push_back(fmt::format("`{}`", shorten(labels[joint])));
  return listed;
}

}  // namespace

BoneMap map_by_name_alone(const Survey& survey) {
  BoneMap map;
  for (const Bone bone : bones_parents_first()) {
    if (!info(bone).is_required) continue;
    const std::set<int> used = joints_in(map);
    double best = 0;
    for (int joint = 0; joint < std::ssize(survey.skeleton); ++joint) {
      const double fit = required_bone_fit(survey.names[joint], bone);
      if (fit <= best || used.contains(joint)) continue;
      best = fit;
      map[bone] = joint;
    }
  }
  return map;
}

void require_complete(const Survey& survey, const BoneMap& map, const std::string& path) {
  std::vector<std::string> missing;
  for (const Bone bone : bones_parents_first()) {
    if (info(bone).is_required && !map.has(bone)) missing.push_back(info(bone).name);
  }
  if (missing.empty()) return;
  const std::vector<std::string> spare = candidates(survey, map);
  throw InputError(std::string(k_not_humanoid), {path},
                   fmt::format("the rig cannot be mapped to a humanoid: no joint was found for {}; candidates: {}",
                               join(missing, ", "), spare.empty() ? "none" : list_some(spare, k_listed_candidates)),
                   fmt::format("choose joints with `bones` in sinew.toml, or with --bone {}=JOINT", missing.front()));
}

void require_hierarchy(const Survey& survey, const BoneMap& map, std::string_view code, const std::string& path) {
  for (const Bone bone : bones_parents_first()) {
    if (bone == hips || !map.has(bone)) continue;
    const Bone parent = map.parent_of(bone);
    const auto shares_joint = [&](Bone other) { return other != bone && map[other] == map[bone]; };
    const auto twin = std::ranges::find_if(bones_parents_first(), shares_joint);
    const bool is_shared = twin != bones_parents_first().end();
    if (!is_shared && rig::descends_from(survey.skeleton, map[bone], map[parent])) continue;

    const std::vector<std::string> labels = rig::joint_labels(survey.skeleton);
    const std::string joint = shorten(labels[map[bone]]);
    throw InputError(std::string(code), {path},
                     is_shared ? fmt::format("`{}` is both {} and {}", joint, info(bone).name, info(*twin).name)
                               : fmt::format("{} (`{}`) must lie below {} (`{}`) in the hierarchy", info(bone).name,
                                             joint, info(parent).name, shorten(labels[map[parent]])));
  }
}

}  // namespace sinew::humanoid
