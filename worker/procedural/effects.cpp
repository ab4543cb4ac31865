#include "worker/procedural/effects.hpp"

#include <algorithm>

namespace sinew::procedural {
namespace {

void list_marked(const std::vector<bool>& marks, std::vector<int>& joints, std::vector<int>& fours) {
  for (int joint = 0; joint < std::ssize(marks); ++joint) {
    if (!marks[joint]) continue;
    joints.push_back(joint);
    if (fours.empty() || fours.back() != joint / 4 * 4) fours.push_back(joint / 4 * 4);
  }
}

}  // namespace

Plan::Plan(Effects effects, const rig::Skeleton& skeleton) : Effects(std::move(effects)), state_starts{0} {
  for (const rig::Joint& joint : skeleton) parents.push_back(joint.parent);
  std::vector<bool> is_read(skeleton.size());
  std::vector<bool> is_turned(skeleton.size());
  const auto add_read = [&](int joint) {
    for (; joint != rig::k_no_joint && !is_read[joint]; joint = parents[joint]) is_read[joint] = true;
  };
  const auto add_limb = [&](const Limb& limb) {
    add_read(limb.end);
    is_turned[limb.upper] = is_turned[limb.middle] = is_turned[limb.end] = true;
  };
  for (const Gait::Leg& leg : gait.legs) add_limb(leg.limb);
  for (const Reach& reach : reaches) {
    add_limb(reach.limb);
    add_read(reach.goal_joint);
  }
  for (const Chain& chain : chains) {
    add_read(chain.centre);
    for (const rig::SpringLink& link : chain.links) {
      add_read(link.tail.joint);
      is_turned[link.joint] = true;
    }
    for (const rig::Collider& collider : chain.colliders) {
      add_read(collider.start.joint);
      add_read(collider.end.joint);
    }
    state_starts.push_back(state_starts.back() + k_chain_header + (k_link_floats * chain.links.size() + 3) / 4 * 4);
    most_links = std::max(most_links, chain.links.size());
    most_colliders = std::max(most_colliders, chain.colliders.size());
  }
  list_marked(is_read, read, read_fours);
  list_marked(is_turned, turned, turned_fours);
}

}  // namespace sinew::procedural
