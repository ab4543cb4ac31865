#include "worker/formats/gltf/reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/formats/gltf/animations.hpp"

namespace sinew::gltf {
namespace {

rig::Transform read_transform(const Json& node) {
  if (std::array<double, 16> matrix{}; node.numbers("matrix", matrix)) return rig::decompose(matrix.data());
  rig::Transform transform;
  std::array<double, 3> v{};
  if (node.numbers("translation", v)) transform.translation = {v[0], v[1], v[2]};
  if (node.numbers("scale", v)) transform.scale = {v[0], v[1], v[2]};
  if (std::array<double, 4> q{}; node.numbers("rotation", q)) {
    transform.rotation = glm::normalize(rig::Quat(q[3], q[0], q[1], q[2]));
  }
  return transform;
}

// Adds every node, parents first, and returns each node's joint.
std::vector<int> read_nodes(const Document& document, rig::Skeleton& skeleton) {
  const std::vector<Json> nodes = document.root().list("nodes");
  const auto fail_limit = [&] {
    throw InputError(
        "limit", {document.path()},
        fmt::format("a model may have {} nodes, nested {} deep", rig::k_most_joints, rig::k_deepest_joint));
  };
  if (nodes.size() > rig::k_most_joints) fail_limit();

  std::vector<std::vector<size_t>> children(nodes.size());
  std::vector<bool> has_parent(nodes.size());
  for (size_t node = 0; node < nodes.size(); ++node) {
    for (const Json& entry : nodes[node].list("children")) {
      const size_t child = entry.index(nodes.size());
      if (std::ranges::find(children[node], child) != children[node].end()) continue;
      if (has_parent[child]) nodes[child].fail("has two parents");
      has_parent[child] = true;
      children[node].push_back(child);
    }
  }

  std::vector<int> joint_of_node(nodes.size(), rig::k_no_joint);
  const auto add = [&](const auto& self, size_t node, int parent, size_t depth) -> void {
    if (depth == rig::k_deepest_joint) fail_limit();
    const int joint = joint_of_node[node] = static_cast<int>(skeleton.size());
    const std::string_view name = nodes[node].text_or("name", "");
    skeleton.push_back({.name = name.empty() ? fmt::format("node{}", node) : std::string(name),
                        .parent = parent,
                        .rest = read_transform(nodes[node]),
                        .has_mesh = nodes[node].find("mesh").has_value()});
    for (const size_t child : children[node]) self(self, child, joint, depth + 1);
  };
  for (size_t node = 0; node < nodes.size(); ++node) {
    if (!has_parent[node]) add(add, node, rig::k_no_joint, 0);
  }
  if (const auto lost = std::ranges::find(joint_of_node, rig::k_no_joint); lost != joint_of_node.end()) {
    nodes[lost - joint_of_node.begin()].fail("is in or below a cycle of nodes");
  }
  return joint_of_node;
}

// Skins can have different mesh spaces, so only the largest gives bind rotations.
void read_bind_pose(const Document& document, Accessors& accessors, const std::vector<int>& joint_of_node,
                    rig::Skeleton& skeleton) {
  std::vector<Json> joints;
  std::optional<Json> reference;
  for (const Json& skin : document.root().list("skins")) {
    if (std::vector<Json> listed = skin.list("joints"); listed.size() > joints.size()) {
      joints = std::move(listed);
      reference = skin.find("inverseBindMatrices");
    }
  }
  if (!reference) return;
  const std::vector<float> matrices = accessors.read(*reference, "MAT4", 16);
  if (matrices.size() < 16 * joints.size()) reference->fail("has fewer matrices than the skin has joints");
  for (size_t i = 0; i < joints.size(); ++i) {
    std::array<double, 16> matrix{};
    std::copy_n(&matrices[16 * i], 16, matrix.begin());
    const rig::Transform unbind = rig::decompose(matrix.data());
    if (unbind.scale.x <= 0) continue;  // A reflection has no one rotation.
    skeleton[joint_of_node[joints[i].index(joint_of_node.size())]].bind_rotation = rig::inverse(unbind.rotation);
  }
}

}  // namespace

rig::Model read(Sources& sources, const std::string& path, Diagnostics& /*warnings*/) {
  const Document document(sources, path);
  Accessors accessors(document, sources);
  rig::Model model{.declares_y_up = true};
  const std::vector<int> joint_of_node = read_nodes(document, model.skeleton);
  read_bind_pose(document, accessors, joint_of_node, model.skeleton);
  model.clips = read_animations(document, accessors, joint_of_node);
  return model;
}

}  // namespace sinew::gltf
