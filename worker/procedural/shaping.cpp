#include "worker/procedural/shaping.hpp"

#include <algorithm>
#include <random>

#include "worker/rig/skeleton.hpp"

namespace sinew::procedural {
namespace {

// The children of each joint that belong to the chain.
std::vector<std::vector<int>> children_within(const rig::Skeleton& skeleton, int root, int tip) {
  std::vector<bool> belongs(skeleton.size());
  belongs[root] = true;
  for (int joint = tip; joint > root; joint = skeleton[joint].parent) belongs[joint] = true;
  std::vector<std::vector<int>> children(skeleton.size());
  for (int joint = root + 1; joint < std::ssize(skeleton); ++joint) {
    const int parent = skeleton[joint].parent;
    if (tip == rig::k_no_joint) belongs[joint] = parent != rig::k_no_joint && belongs[parent];
    if (belongs[joint]) children[parent].push_back(joint);
  }
  return children;
}

// Nothing if they lie all around it.
Vec3 middle_of(const rig::Skeleton& skeleton, const std::vector<int>& children) {
  Vec3 sum(0);
  double lengths = 0;
  for (const int child : children) {
    sum += skeleton[child].rest.translation;
    lengths += glm::length(skeleton[child].rest.translation);
  }
  return glm::length(sum) > lengths / 2 ? sum / static_cast<double>(children.size()) : Vec3(0);
}

struct Flex {
  Vec3 direction{0};  // In the upper joint's space.
  double degrees = 0;
};

Flex flex_of(const rig::Skeleton& skeleton, const rig::LocalPose& pose, const Limb& limb) {
  const rig::WorldPose world = rig::to_world(skeleton, pose);
  const Vec3 upper = world[limb.middle].position - world[limb.upper].position;
  const Vec3 lower = world[limb.end].position - world[limb.middle].position;
  return {rig::into_basis(rig::world_bases(skeleton, pose)[limb.upper], -rig::reject(lower, rig::unit(upper)), Vec3(0)),
          rig::degrees_between(upper, lower)};
}

}  // namespace

std::vector<rig::SpringLink> link_joints(const rig::Skeleton& skeleton, int root, int tip, double last_length) {
  const std::vector<std::vector<int>> children = children_within(skeleton, root, tip);
  std::vector<rig::SpringLink> links;
  const auto add = [&](const auto& self, int joint, int carrier) -> void {
    const rig::Joint& own = skeleton[joint];
    rig::Anchor tail{joint};
    if (children[joint].size() == 1 && skeleton[children[joint][0]].rest.translation != Vec3(0)) {
      tail.joint = children[joint][0];
    } else if (children[joint].empty()) {
      tail.offset = last_length * own.tip.value_or(rig::into_basis(basis_of(own.rest), own.rest.translation, Vec3(0)));
    } else if (joint != root) {
      tail.offset = middle_of(skeleton, children[joint]);
    }
    if (tail.joint != joint || tail.offset != Vec3(0)) {
      links.push_back({joint, tail, carrier});
      carrier = static_cast<int>(links.size()) - 1;
    }
    for (const int child : children[joint]) self(self, child, carrier);
  };
  add(add, root, -1);
  return links;
}

std::optional<Vec3> find_bend(const rig::Skeleton& skeleton, std::span<const rig::Clip> clips, const Limb& limb,
                              const Vec3& usual) {
  constexpr int k_looks = 16;
  constexpr size_t k_most_clips = 4;
  Flex most;
  for (const rig::Clip& clip : clips.first(std::min(clips.size(), k_most_clips))) {
    for (int i = 0; i < k_looks; ++i) {
      const Flex flex = flex_of(skeleton, rig::pose_at(skeleton, clip, clip.duration * (i + 0.5) / k_looks), limb);
      if (flex.degrees > most.degrees && flex.degrees < 170) most = flex;
    }
  }
  if (most.degrees > 20) return rig::unit(most.direction);
  const rig::LocalPose rest = rig::rest_pose(skeleton);
  if (const Flex flex = flex_of(skeleton, rest, limb); flex.degrees > (usual == Vec3(0) ? 1 : 10) && flex.degrees < 179)
    return rig::unit(flex.direction);
  const rig::WorldPose world = rig::to_world(skeleton, rest);
  const Vec3 across =
      rig::reject(rig::unit(usual), rig::unit(world[limb.middle].position - world[limb.upper].position));
  if (glm::length(across) < 0.01) return std::nullopt;
  return rig::unit(rig::into_basis(rig::world_bases(skeleton, rest)[limb.upper], across, across));
}

int body_of(const rig::Skeleton& skeleton, std::span<const Limb> limbs) {
  int body = skeleton[limbs[0].upper].parent;
  for (const Limb& limb : limbs) {
    const int above = skeleton[limb.upper].parent;
    if (body == rig::k_no_joint || above == rig::k_no_joint) return rig::k_no_joint;
    body = rig::common_ancestor(skeleton, body, above);
  }
  return body;
}

Gait make_gait(const rig::Skeleton& skeleton, std::span<const Limb> limbs, uint64_t seed) {
  const rig::WorldPose world = rig::to_world(skeleton, rig::rest_pose(skeleton));
  Gait gait{.body = body_of(skeleton, limbs), .leg_length = INFINITY};
  gait.body_rest = world[gait.body].rotation;
  std::mt19937_64 random(seed);  // Unlike the distributions, the engine is the same everywhere.
  for (const Limb& limb : limbs) {
    const auto [hip, knee, foot] =
        std::array{world[limb.upper].position, world[limb.middle].position, world[limb.end].position};
    const double length = glm::distance(hip, knee) + glm::distance(knee, foot);
    gait.legs.push_back({limb, foot - world[gait.body].position * Vec3(1, 0, 1),
                         std::ldexp(static_cast<double>(random() >> 11), -52) - 1});
    gait.leg_length = std::min(gait.leg_length, length);
    // The foot should reach two fifths of the leg's length ahead and behind.
    const Vec3 stretch = glm::abs(foot - hip) + Vec3(0, 0, 0.4 * length);
    const double depth = std::sqrt(std::max(0.0, length * length - stretch.x * stretch.x - stretch.z * stretch.z));
    gait.crouch = std::max(gait.crouch, std::min(hip.y - foot.y - depth, 0.2 * (hip.y - foot.y)));
  }
  gait.tuning = {0.12 * gait.leg_length, 0.02 * gait.leg_length, 0.25, 0.12 * gait.leg_length};
  return gait;
}

double size_of(const rig::Skeleton& skeleton) {
  Vec3 low(INFINITY);
  Vec3 high(-INFINITY);
  for (const rig::WorldJoint& joint : rig::to_world(skeleton, rig::rest_pose(skeleton))) {
    low = glm::min(low, glm::min(joint.position, joint.tip));
    high = glm::max(high, glm::max(joint.position, joint.tip));
  }
  return std::max({0.0, high.x - low.x, high.y - low.y, high.z - low.z});
}

}  // namespace sinew::procedural
