#include "worker/humanoid/extremities.hpp"

#include <algorithm>

#include "worker/rig/skeleton.hpp"

namespace sinew::humanoid {
namespace {

using Chain = std::vector<int>;

bool is_plain(const Survey& survey, int joint) {
  const JointName& name = survey.names[joint];
  return !name.is_helper && !name.is_tip && !survey.is_attached_mesh(joint);
}

// The highest joint below `top` that passes the test.
template <typename Test>
int find_below(const Survey& survey, int top, int depth, Test test) {
  for (const int joint : survey.below(top, depth)) {
    if (is_plain(survey, joint) && test(survey.names[joint])) return joint;
  }
  return rig::k_no_joint;
}

// Follows children of the same part for as long as there is one, taking the one that leads farthest.
Chain follow(const Survey& survey, int first) {
  Chain chain{first};
  for (;;) {
    int next = rig::k_no_joint;
    for (const int child : survey.children[chain.back()]) {
      const auto reach = [&](int joint) { return survey.distance(chain.back(), joint) + survey.reaches[joint]; };
      if (!is_plain(survey, child) || survey.names[child].part != survey.names[first].part) continue;
      if (next == rig::k_no_joint || reach(child) > reach(next)) next = child;
    }
    if (next == rig::k_no_joint) return chain;
    chain.push_back(next);
  }
}

// Four joints are either a metacarpal and three phalanges, or three phalanges and a tip.
void drop_metacarpal(const Survey& survey, int hand, Chain& chain) {
  if (chain.size() < 4) return;
  const std::optional<int> first =
      survey.names[chain[0]].part == Part::unknown ? std::nullopt : survey.names[chain[0]].number;
  const bool is_numbered_from_second =
      first.value_or(0) == 0 && survey.names[chain[1]].number == 1 && survey.names[chain[1]].part != Part::unknown;
  // A knuckle is two or three times as far from the wrist as from the next joint.
  const bool starts_at_wrist =
      survey.distance(hand, chain[0]) < (first ? 0.7 : 1.3) * survey.distance(chain[0], chain[1]);
  const bool is_thumb = survey.names[chain[0]].part == Part::thumb;
  if (!is_thumb && (starts_at_wrist || (is_numbered_from_second && !first))) chain.erase(chain.begin());
}

// Chains below the hand whose names do not say which finger they are.
std::vector<Chain> anonymous_fingers(const Survey& survey, int hand) {
  std::vector<Chain> chains;
  for (const int joint : survey.below(hand, 3)) {
    const Part part = survey.names[joint].part;
    const auto holds_joint = [&](const Chain& c) { return rig::descends_from(survey.skeleton, joint, c.front()); };
    if ((part != Part::finger && part != Part::unknown) || !is_plain(survey, joint)) continue;
    if (survey.children[joint].empty() || survey.fans[joint] > 1 || std::ranges::any_of(chains, holds_joint)) continue;
    Chain chain = follow(survey, joint);
    if (chain.size() >= 2) chains.push_back(std::move(chain));
  }
  // Any more than five are props, which have fewer joints.
  std::ranges::stable_sort(chains, std::greater(), &Chain::size);
  if (chains.size() > k_finger_count) chains.resize(k_finger_count);
  return chains;
}

// The thumb starts nearest the wrist, and the other fingers follow in order of their distance from it.
void place_by_shape(const Survey& survey, int hand, std::vector<Chain> chains,
                    std::array<Chain, k_finger_count>& fingers) {
  const auto sort_from = [&](int origin) {
    std::ranges::stable_sort(chains, {}, [&](const Chain& chain) { return survey.distance(origin, chain[0]); });
  };
  if (fingers[0].empty() && chains.size() >= 2) {
    sort_from(hand);
    fingers[0] = chains.front();
    chains.erase(chains.begin());
  }
  if (fingers[0].empty()) return;
  for (Chain& chain : chains) drop_metacarpal(survey, hand, chain);
  sort_from(fingers[0].back());
  auto next = chains.begin();
  for (Chain& finger : fingers) {
    if (finger.empty() && next != chains.end()) finger = *next++;
  }
}

void map_fingers(const Survey& survey, Side side, BoneMap& map) {
  const int hand = map[arm(side).end];
  std::array<Chain, k_finger_count> fingers;
  for (int finger = 0; finger < k_finger_count; ++finger) {
    const auto part = static_cast<Part>(static_cast<int>(Part::thumb) + finger);
    for (const int joint : survey.below(hand, 4)) {
      if (!is_plain(survey, joint) || survey.names[joint].part != part) continue;
      if (Chain chain = follow(survey, joint); chain.size() > fingers[finger].size())
        fingers[finger] = std::move(chain);
    }
    drop_metacarpal(survey, hand, fingers[finger]);
  }
  place_by_shape(survey, hand, anonymous_fingers(survey, hand), fingers);

  for (int finger = 0; finger < k_finger_count; ++finger) {
    const Chain& chain = fingers[finger];
    // Some capture skeletons have a lone thumb joint on the wrist, which points nowhere.
    if (chain.size() == 1 && survey.distance(hand, chain[0]) == 0) continue;
    for (int segment = 0; segment < std::min<int>(3, static_cast<int>(chain.size())); ++segment) {
      map[phalanx(side, finger, segment)] = chain[segment];
    }
  }
}

}  // namespace

int find_toes(const Survey& survey, int foot) {
  const int named = find_below(survey, foot, 2, [](const JointName& name) { return name.part == Part::toes; });
  if (named != rig::k_no_joint) return named;
  // A heel is nearer the ankle than the tips of the toes are.
  int toes = rig::k_no_joint;
  double farthest = -1;
  for (const int joint : survey.children[foot]) {
    const Part part = survey.names[joint].part;
    const double reach = survey.distance(foot, joint) + survey.reaches[joint];
    if (!is_plain(survey, joint) || (part != Part::unknown && part != Part::foot) || reach <= farthest) continue;
    toes = joint;
    farthest = reach;
  }
  return toes;
}

void map_extremities(const Survey& survey, BoneMap& map) {
  const bool names_are_swapped = survey.names[map[left_upper_leg]].side == Side::right;
  for (const Side side : k_sides) {
    map[on_side(left_toes, side)] = find_toes(survey, map[leg(side).end]);
    map[on_side(left_eye, side)] = find_below(survey, map[head], 3, [&](const JointName& name) {
      return name.part == Part::eye && name.side && (name.side == side) != names_are_swapped;
    });
    map_fingers(survey, side, map);
  }
  // One joint for both eyes can follow only one eye's muscles.
  if (!map.has(left_eye) && !map.has(right_eye)) {
    map[right_eye] =
        find_below(survey, map[head], 3, [](const JointName& name) { return name.part == Part::eye && !name.side; });
  }
  map[jaw] = find_below(survey, map[head], 3, [](auto& name) { return name.part == Part::jaw && !name.side; });
}

}  // namespace sinew::humanoid
