#include "worker/formats/gltf/springs.hpp"

#include <algorithm>

#include "worker/rig/limits.hpp"
#include "worker/rig/pose.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::gltf {
namespace {

using rig::Vec3;

Vec3 listed_vector(const Json& owner, std::string_view key, const Vec3& fallback = Vec3(0)) {
  std::array<double, 3> values{};
  return owner.numbers(key, values) ? Vec3(values[0], values[1], values[2]) : fallback;
}

Vec3 named_vector(const Json& owner, std::string_view key, const Vec3& fallback = Vec3(0)) {
  const std::optional<Json> own = owner.find(key);
  return own ? Vec3(own->number_or("x", 0), own->number_or("y", 0), own->number_or("z", 0)) : fallback;
}

// VRM adds its forces to a position once a frame, so at the step rate they are accelerations this much larger.
rig::SpringLink link_settings(const Json& own, std::string_view stiffness, const Vec3& down) {
  return {.radius = std::max(0.0, own.number_or("hitRadius", 0)),
          .gravity = down * own.number_or("gravityPower", 0) * rig::k_step_rate,
          .drag = std::clamp(own.number_or("dragForce", 0.5), 0.0, 1.0),
          .push = std::max(0.0, own.number_or(stiffness, 1)) * rig::k_step_rate};
}

class SpringReader {
 public:
  SpringReader(const std::vector<int>& joint_of_node, const rig::Skeleton& skeleton)
      : m_joints(joint_of_node), m_skeleton(skeleton) {}

  std::vector<rig::Spring> read_current(const Json& extension) {
    std::vector<rig::Collider> colliders;
    for (const Json& entry : extension.list("colliders")) {
      const std::optional<Json> capsule = entry["shape"].find("capsule");
      const Json shape = capsule ? *capsule : entry["shape"]["sphere"];
      const rig::Anchor start{joint(entry["node"]), listed_vector(shape, "offset")};
      colliders.push_back({start, capsule ? rig::Anchor{start.joint, listed_vector(shape, "tail")} : start,
                           shape.number_or("radius", 0)});
    }
    for (const Json& group : extension.list("colliderGroups")) {
      std::vector<rig::Collider>& own = m_groups.emplace_back();
      for (const Json& index : group.list("colliders")) own.push_back(colliders[index.index(colliders.size())]);
    }
    std::vector<rig::Spring> springs;
    for (const Json& entry : extension.list("springs")) {
      rig::Spring& spring = springs.emplace_back(surroundings_of(entry));
      const std::vector<Json> joints = entry.list("joints");
      for (size_t i = 0; i + 1 < joints.size(); ++i) {
        rig::SpringLink link =
            link_settings(joints[i], "stiffness", listed_vector(joints[i], "gravityDir", -rig::k_y_axis));
        link.joint = joint(joints[i]["node"]);
        link.tail.joint = joint(joints[i + 1]["node"]);
        link.parent = static_cast<int>(i) - 1;
        if (link.joint == link.tail.joint || !rig::descends_from(m_skeleton, link.tail.joint, link.joint))
          joints[i + 1].fail("is not below the joint before it");
        spend(entry, 1);
        spring.links.push_back(link);
      }
    }
    return springs;
  }

  // Offsets are in Unity's space there, and everything below a listed joint swings.
  std::vector<rig::Spring> read_old(const Json& animation) {
    for (const Json& group : animation.list("colliderGroups")) {
      std::vector<rig::Collider>& own = m_groups.emplace_back();
      for (const Json& entry : group.number_or("node", -1) < 0 ? std::vector<Json>() : group.list("colliders")) {
        const rig::Anchor centre{joint(group["node"]), named_vector(entry, "offset") * Vec3(1, 1, -1)};
        own.push_back({centre, centre, entry.number_or("radius", 0)});
      }
    }
    m_children.resize(m_skeleton.size());
    for (int i = 0; i < std::ssize(m_skeleton); ++i) {
      if (m_skeleton[i].parent != rig::k_no_joint) m_children[m_skeleton[i].parent].push_back(i);
    }
    m_bases = rig::world_bases(m_skeleton, rig::rest_pose(m_skeleton));
    std::vector<rig::Spring> springs;
    for (const Json& entry : animation.list("boneGroups")) {
      const rig::SpringLink settings =
          link_settings(entry, "stiffiness", named_vector(entry, "gravityDir", -rig::k_y_axis));
      for (const Json& root : entry.list("bones")) {
        if (root.minified().starts_with('-')) continue;  // How exporters write a bone that was deleted.
        add_tree(entry, joint(root), settings, springs.emplace_back(surroundings_of(entry)));
      }
    }
    return springs;
  }

 private:
  int joint(const Json& node) const { return m_joints[node.index(m_joints.size())]; }

  void spend(const Json& entry, size_t parts) {
    m_parts += parts;
    if (m_parts > 10 * rig::k_most_joints) entry.fail("brings the springs' joints and colliders past the limit");
  }

  rig::Spring surroundings_of(const Json& entry) {
    rig::Spring spring;
    if (entry.number_or("center", -1) >= 0) spring.centre = joint(entry["center"]);
    for (const Json& index : entry.list("colliderGroups")) {
      const std::vector<rig::Collider>& group = m_groups[index.index(m_groups.size())];
      spend(entry, group.size());
      spring.colliders.insert(spring.colliders.end(), group.begin(), group.end());
    }
    return spring;
  }

  // A joint aims at its first child, or else 7 cm on from its parent.
  void add_tree(const Json& entry, int own, rig::SpringLink link, rig::Spring& spring) {
    constexpr double k_last_length = 0.07;
    spend(entry, 1);
    link.joint = own;
    link.tail = {m_children[own].empty() ? own : m_children[own][0]};
    if (const rig::Joint& leaf = m_skeleton[own]; m_children[own].empty() && leaf.parent != rig::k_no_joint) {
      const Vec3 onwards = rig::unit(m_bases[leaf.parent] * leaf.rest.translation);
      link.tail.offset = rig::into_basis(m_bases[own], onwards * k_last_length, Vec3(0));
    }
    spring.links.push_back(link);
    link.parent = static_cast<int>(spring.links.size()) - 1;
    for (const int child : m_children[own]) add_tree(entry, child, link, spring);
  }

  const std::vector<int>& m_joints;
  const rig::Skeleton& m_skeleton;
  std::vector<std::vector<rig::Collider>> m_groups;
  std::vector<std::vector<int>> m_children;
  std::vector<glm::dmat3> m_bases;
  size_t m_parts = 0;
};

}  // namespace

std::vector<rig::Spring> read_springs(const Document& document, const std::vector<int>& joint_of_node,
                                      const rig::Skeleton& skeleton) {
  SpringReader reader(joint_of_node, skeleton);
  std::vector<rig::Spring> springs;
  if (const std::optional<Json> current = document.root().dig({"extensions", "VRMC_springBone"})) {
    springs = reader.read_current(*current);
  } else if (const std::optional<Json> old = document.root().dig({"extensions", "VRM", "secondaryAnimation"})) {
    springs = reader.read_old(*old);
  }
  std::erase_if(springs, [](const rig::Spring& spring) { return spring.links.empty(); });
  std::ranges::stable_sort(springs, {}, [](const rig::Spring& spring) { return spring.links[0].joint; });
  return springs;
}

}  // namespace sinew::gltf
