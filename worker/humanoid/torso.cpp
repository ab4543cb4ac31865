#include "worker/humanoid/torso.hpp"

#include <algorithm>
#include <cmath>

#include "worker/rig/skeleton.hpp"

namespace sinew::humanoid {
namespace {

class TorsoSearch {
 public:
  TorsoSearch(const Survey& survey, const LimbPair& legs, const LimbPair& arms)
      : m_survey(survey),
        m_skeleton(survey.skeleton),
        m_legs(legs),
        m_arms(arms),
        m_base(rig::common_ancestor(m_skeleton, legs.fork, arms.fork)) {}

  std::optional<Torso> find(const BoneMap& pinned) const {
    if (m_base == rig::k_no_joint || m_base == m_arms.fork || is_in_limb(m_arms.fork) || is_in_limb(m_legs.fork)) {
      return std::nullopt;
    }
    const double proportion = m_arms.limbs[0].length / m_legs.limbs[0].length;
    if (proportion < 0.25 || proportion > 4) return std::nullopt;

    Torso torso{.score = -1};
    for (const int joint : m_survey.below(m_arms.fork, 6)) {
      const double score = joint == pinned[head] ? 100 : head_fit(joint);
      if (score <= torso.score) continue;
      torso.score = score;
      torso.map[head] = joint;
    }
    if (!torso.map.has(head)) return std::nullopt;
    torso.score += proportion_fit();
    torso.map[hips] = pinned.has(hips) ? pinned[hips] : find_hips();
    map_spine_and_neck(torso.map);
    if (!torso.map.has(spine) && !pinned.has(spine)) return std::nullopt;
    return torso;
  }

 private:
  bool is_in_limb(int joint) const {
    const auto holds = [&](const LimbCandidate& limb) { return rig::descends_from(m_skeleton, joint, limb.joints[0]); };
    return std::ranges::any_of(m_legs.limbs, holds) || std::ranges::any_of(m_arms.limbs, holds);
  }

  bool is_beside_arms(int joint) const {
    return std::ranges::all_of(m_arms.limbs, [&](const LimbCandidate& limb) {
      return rig::common_ancestor(m_skeleton, joint, limb.joints[0]) == m_arms.fork;
    });
  }

  double head_fit(int joint) const {
    if (!is_beside_arms(joint)) return -1;
    const JointName& name = m_survey.names[joint];
    const std::vector<int> above = rig::joints_between(m_skeleton, m_arms.fork, joint);
    const bool is_leaf = m_survey.children[joint].empty();
    double score =
        (name.is_helper || name.is_tip ? -4 : 0) + (name.side ? -4 : 0) + (m_survey.is_attached_mesh(joint) ? -2 : 0);
    if (name.part == Part::head) return score + 6 - 0.2 * static_cast<double>(above.size());
    if (name.part != Part::unknown && name.part != Part::spine) score -= name.part == Part::neck ? 1.5 : 4;

    // Without a name: on the midline, beyond the chest, and at the end of an unbranched neck.
    const int left = m_arms.limbs[0].joints[0];
    const int right = m_arms.limbs[1].joints[0];
    const double width = m_survey.distance(left, right);
    if (width > 0) score -= 2 * std::abs(m_survey.distance(joint, left) - m_survey.distance(joint, right)) / width;
    score += m_survey.distance(m_base, joint) > m_survey.distance(m_base, m_arms.fork) ? 1 : -2;
    // A neck may have a helper beside it, but a joint from which several chains hang is the head itself.
    const bool is_past_head =
        std::ranges::any_of(above, [&](int j) { return m_survey.fans[j] > 1 || m_survey.children[j].size() > 2; });
    // A face's joints lie ahead of the head rather than above it.
    const auto at = [&](int j) { return m_survey.shape()[j].position; };
    const bool is_in_face =
        above.size() >= 2 && rig::degrees_between(at(joint) - at(above.back()), middle(m_arms) - middle(m_legs)) > 50;
    const bool has_tip = m_skeleton[joint].tip.has_value();
    const bool may_be_crown = is_leaf && !has_tip && name.part != Part::spine && above.size() >= 2;
    if (is_past_head || is_in_face || may_be_crown || above.size() > 3) return score - 0.5;
    if (has_tip) score += 0.2;
    return score + 0.5 * static_cast<double>(std::min<size_t>(above.size(), 1)) +
           0.1 * static_cast<double>(above.size()) +
           0.2 * static_cast<double>(std::min<size_t>(m_survey.children[joint].size(), 3));
  }

  rig::Vec3 middle(const LimbPair& pair) const {
    return (m_survey.shape()[pair.limbs[0].joints[0]].position + m_survey.shape()[pair.limbs[1].joints[0]].position) /
           2.0;
  }

  // Arms are about two thirds as long as legs, and start about as far above them. Cartoons have short legs.
  double proportion_fit() const {
    const LimbCandidate& leg = m_legs.limbs[0];
    return -4 * octaves_outside(m_arms.limbs[0].length / leg.length, 0.5, 1.7) -
           4 * octaves_outside(glm::distance(middle(m_arms), middle(m_legs)) / leg.length + 1e-9, 0.35, 2);
  }

  // Biped rigs hang the legs from the first spine joint, below the pelvis.
  int find_hips() const {
    const int parent = m_skeleton[m_base].parent;
    if (parent == rig::k_no_joint || m_survey.names[m_base].part == Part::hips) return m_base;
    const bool are_unnamed =
        m_survey.names[parent].part == Part::unknown && m_survey.names[m_base].part == Part::unknown;
    const auto from_legs = [&](int joint) { return glm::distance(m_survey.shape()[joint].position, middle(m_legs)); };
    return m_survey.names[parent].part == Part::hips || (are_unnamed && from_legs(parent) < 0.2 * from_legs(m_base))
               ? parent
               : m_base;
  }

  bool coincide(int a, int b) const { return m_survey.distance(a, b) < 1e-3 * m_legs.limbs[0].length; }

  void map_spine_and_neck(BoneMap& map) const {
    std::vector<int> column;
    std::vector<int> necks;
    for (const int joint : rig::joints_between(m_skeleton, m_base, map[head])) {
      const bool is_neck = joint > m_arms.fork || (m_survey.names[joint].part == Part::neck && !column.empty());
      // A bone of no length has no direction to build a muscle frame on.
      const bool is_usable = !m_survey.names[joint].is_helper && !coincide(joint, map[head]) &&
                             !coincide(joint, column.empty() ? map[hips] : column.back());
      if (is_usable) (is_neck ? necks : column).push_back(joint);
    }
    if (column.empty()) column.push_back(m_arms.fork);
    std::erase(necks, column.back());

    map[spine] = column.front();
    if (column.size() == 2) map[chest] = column[1];
    if (column.size() > 2) {
      map[upper_chest] = column.back();
      map[chest] = column[(column.size() - 1) / 2];
    }
    // A neck that also carries the arms is the second choice.
    const auto free_neck = std::ranges::find_if(necks, [&](int joint) { return joint > m_arms.fork; });
    if (!necks.empty()) map[neck] = free_neck != necks.end() ? *free_neck : necks.front();
  }

  const Survey& m_survey;
  const rig::Skeleton& m_skeleton;
  const LimbPair& m_legs;
  const LimbPair& m_arms;
  int m_base;  // Where the legs and the upper body meet.
};

}  // namespace

std::optional<Torso> find_torso(const Survey& survey, const LimbPair& legs, const LimbPair& arms,
                                const BoneMap& pinned) {
  return TorsoSearch(survey, legs, arms).find(pinned);
}

}  // namespace sinew::humanoid
