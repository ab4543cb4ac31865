#include "worker/humanoid/limb_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "worker/rig/skeleton.hpp"

namespace sinew::humanoid {
namespace {

constexpr size_t k_most_skipped = 3;  // Twist joints within one limb bone.
constexpr size_t k_kept_limbs = 64;
constexpr size_t k_kept_pairs = 24;
constexpr double k_pinned = 100;

// Only a few from each place are kept. Without names, variations on the legs would crowd out the arms.
template <typename Candidate, typename PlaceOf>
void keep_best(std::vector<Candidate>& candidates, size_t count, PlaceOf place_of) {
  constexpr int k_most_a_place = 4;
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
  std::map<int, int> kept;
  std::erase_if(candidates, [&](const Candidate& candidate) { return ++kept[place_of(candidate)] > k_most_a_place; });
  if (candidates.size() > count) candidates.resize(count);
}

double part_fit(Part part, LimbKind kind, size_t slot) {
  using Fits = std::array<double, 3>;
  constexpr Fits k_unfit = {-4, -4, -4};
  if (part == Part::unknown) return 0;
  const auto arm_fits = [&]() -> Fits {
    switch (part) {
      case Part::shoulder: return {1, -3, -3};
      case Part::arm: return {2, 0.5, -1};
      case Part::upper_arm: return {3, -2, -3};
      case Part::lower_arm: return {-3, 3, -1};
      case Part::hand: return {-3, -3, 3};
      case Part::palm: return {-4, -4, 0};
      default: return k_unfit;
    }
  };
  const auto leg_fits = [&]() -> Fits {
    switch (part) {
      case Part::hips: return {1, -3, -3};
      case Part::leg: return {1.5, 1.5, -1};
      case Part::upper_leg: return {3, -2, -3};
      case Part::lower_leg: return {-3, 3, -1};
      case Part::foot: return {-3, -3, 3};
      default: return k_unfit;
    }
  };
  return (kind == LimbKind::arm ? arm_fits() : leg_fits())[slot];
}

class LimbSearch {
 public:
  LimbSearch(const Survey& survey, LimbKind kind, const BoneMap& pinned)
      : m_survey(survey), m_kind(kind), m_pinned(pinned) {}

  std::vector<LimbCandidate> limbs() const {
    std::vector<LimbCandidate> found;
    for (int end = 0; end < std::ssize(m_survey.skeleton); ++end) {
      for_each_bone_to(end, [&](int lower, double lower_detour) {
        for_each_bone_to(lower, [&](int upper, double upper_detour) {
          add_limb({upper, lower, end}, upper_detour + lower_detour, found);
        });
      });
    }
    keep_best(found, k_kept_limbs, [](const LimbCandidate& limb) { return limb.joints[0]; });
    return found;
  }

  void add_pair(const LimbCandidate& a, const LimbCandidate& b, std::vector<LimbPair>& pairs) const {
    const int fork = rig::common_ancestor(m_survey.skeleton, a.joints[0], b.joints[0]);
    if (fork == rig::k_no_joint || fork == a.joints[0] || fork == b.joints[0]) return;
    const double likeness = std::min(a.length, b.length) / std::max(a.length, b.length);
    const auto upper_share = [&](const LimbCandidate& limb) {
      return m_survey.distance(limb.joints[0], limb.joints[1]) / limb.length;
    };
    // Shoulders are about two thirds of an arm apart, and hip joints a quarter of a leg.
    const double width = m_survey.distance(a.joints[0], b.joints[0]) / a.length + 1e-9;
    const double misfit =
        m_kind == LimbKind::arm ? octaves_outside(width, 0.5, 1.3) : octaves_outside(width, 0.15, 0.7);
    double score =
        a.score + b.score + 20 * (likeness - 1) - 20 * std::abs(upper_share(a) - upper_share(b)) - 3 * misfit;
    for (size_t slot = 0; slot < 3; ++slot) {
      const std::optional<Side> side_a = m_survey.names[a.joints[slot]].side;
      const std::optional<Side> side_b = m_survey.names[b.joints[slot]].side;
      if (side_a && side_b) score += side_a == side_b ? -5 : 1;
    }
    if (likeness > 0.5) pairs.push_back({{a, b}, fork, score});
  }

 private:
  // Visits each ancestor that a limb bone ending at `joint` could start at, with a penalty for the joints between:
  // small for twist joints, which lie on the bone, and large for a real bend or for a hand.
  template <typename Visit>
  void for_each_bone_to(int joint, Visit visit) const {
    double path = 0;
    double penalty = 0;
    int previous = joint;
    for (size_t skipped = 0; skipped <= k_most_skipped; ++skipped) {
      const int start = m_survey.skeleton[previous].parent;
      if (start == rig::k_no_joint) return;
      path += m_survey.distance(start, previous);
      const double straight = m_survey.distance(start, joint);
      if (straight > 0) visit(start, penalty + 10 * (path / straight - 1));
      penalty += m_survey.names[start].is_helper ? 0.3 : (m_survey.fans[start] >= 2 ? 3 : 0.8);
      previous = start;
    }
  }

  double joint_fit(int joint, size_t slot) const {
    for (const Side side : k_sides) {
      const auto [upper, lower, end] = m_kind == LimbKind::arm ? arm(side) : leg(side);
      if (m_pinned[std::array{upper, lower, end}[slot]] == joint) return k_pinned;
    }
    return name_fit(m_survey.names[joint], m_kind, slot) - (m_survey.is_attached_mesh(joint) ? 2 : 0);
  }

  // A hand or foot is shorter than its limb, though a cartoon's can come close. It has fingers, toes or a tip, while
  // a joint with nothing below is more likely to be that tip. A modeller's limbs rest nearly straight.
  double shape_fit(const std::array<int, 3>& joints, double length) const {
    const auto [upper, lower, end] = joints;
    double fit = -2 * octaves_outside(m_survey.reaches[end] / length + 1e-9, 0, 1.1);
    if (m_kind == LimbKind::arm && m_survey.fans[end] >= 2) fit += 2.5;
    if (m_survey.reaches[end] == 0) fit -= 1.5;
    if (!m_survey.model.declares_y_up) return fit;
    const auto at = [&](int joint) { return m_survey.rest[joint].position; };
    return fit - std::clamp(rig::degrees_between(at(lower) - at(upper), at(end) - at(lower)) / 20 - 2, 0.0, 2.0);
  }

  void add_limb(const std::array<int, 3>& joints, double detour, std::vector<LimbCandidate>& found) const {
    const double upper = m_survey.distance(joints[0], joints[1]);
    const double lower = m_survey.distance(joints[1], joints[2]);
    const double balance = std::min(upper, lower) / std::max(upper, lower);
    const double names = joint_fit(joints[0], 0) + joint_fit(joints[1], 1) + joint_fit(joints[2], 2);
    if (names < -3 || (balance < 0.4 && names < 4)) return;
    const double length = upper + lower;
    // Length counts by its logarithm, so that the file's unit adds the same to every candidate.
    found.push_back(
        {joints, length, names + 3 * balance + 1.5 * std::log2(length) + shape_fit(joints, length) - detour});
  }

  const Survey& m_survey;
  LimbKind m_kind;
  const BoneMap& m_pinned;
};

}  // namespace

double octaves_outside(double value, double least, double most) {
  return std::log2(std::clamp(std::max(least / value, value / most), 1.0, 16.0));
}

double name_fit(const JointName& name, LimbKind kind, size_t slot) {
  return part_fit(name.part, kind, slot) - (name.is_helper ? 3 : 0) - (name.is_tip ? 1 : 0);
}

std::vector<LimbPair> find_limb_pairs(const Survey& survey, LimbKind kind, const BoneMap& pinned) {
  const LimbSearch search(survey, kind, pinned);
  const std::vector<LimbCandidate> limbs = search.limbs();
  std::vector<LimbPair> pairs;
  for (size_t a = 0; a < limbs.size(); ++a) {
    for (size_t b = a + 1; b < limbs.size(); ++b) search.add_pair(limbs[a], limbs[b], pairs);
  }
  keep_best(pairs, k_kept_pairs, [](const LimbPair& pair) { return pair.fork; });
  return pairs;
}

}  // namespace sinew::humanoid
