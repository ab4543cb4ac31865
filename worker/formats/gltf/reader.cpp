#include "worker/formats/gltf/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>
#include <map>
#include <utility>

#include "worker/formats/gltf/animations.hpp"
#include "worker/formats/gltf/materials.hpp"
#include "worker/formats/gltf/meshes.hpp"
#include "worker/formats/gltf/springs.hpp"
#include "worker/formats/gltf/vrm.hpp"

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
std::vector<int> read_nodes(const Document& document, rig::ValueBudget& budget, rig::Skeleton& skeleton) {
  const std::vector<Json> nodes = document.root().list("nodes");
  if (nodes.size() > rig::k_most_joints) rig::fail_too_many_joints({document.path()});
  std::vector<int> parents(nodes.size(), rig::k_no_joint);
  for (int node = 0; node < std::ssize(nodes); ++node) {
    for (const Json& entry : nodes[node].list("children")) {
      const size_t child = entry.index(nodes.size());
      if (parents[child] != rig::k_no_joint && parents[child] != node) nodes[child].fail("has two parents");
      parents[child] = node;
    }
  }

  const std::vector<Json> meshes = document.root().list("meshes");
  std::vector<int> joint_of_node(nodes.size(), rig::k_no_joint);
  for (const size_t node : rig::order_parents_first(parents, {document.path()})) {
    joint_of_node[node] = static_cast<int>(skeleton.size());
    const std::string_view name = nodes[node].text_or("name", "");
    skeleton.push_back({.name = name.empty() ? fmt::format("node{}", node) : std::string(name),
                        .parent = parents[node] == rig::k_no_joint ? rig::k_no_joint : joint_of_node[parents[node]],
                        .rest = read_transform(nodes[node]),
                        .has_mesh = nodes[node].find("mesh").has_value(),
                        .blend_shapes = read_shape_names(nodes[node], meshes)});
    budget.spend(100 * skeleton.back().blend_shapes.size());
  }
  if (const auto lost = std::ranges::find(joint_of_node, rig::k_no_joint); lost != joint_of_node.end()) {
    nodes[lost - joint_of_node.begin()].fail("is in or below a cycle of nodes");
  }
  return joint_of_node;
}

// Skins can have different mesh spaces. The largest sets the space, and another joins in through a joint that they
// share.
void read_bind_pose(const Document& document, Accessors& accessors, const std::vector<int>& joint_of_node,
                    rig::Skeleton& skeleton) {
  std::multimap<size_t, Json, std::greater<>> skins;
  for (const Json& skin : document.root().list("skins")) {
    if (skin.find("inverseBindMatrices")) skins.emplace(skin.list("joints").size(), skin);
  }
  bool is_first = true;
  for (const auto& [size, skin] : skins) {
    std::vector<std::optional<rig::Quat>*> binds;
    for (const Json& node : skin.list("joints"))
      binds.push_back(&skeleton[joint_of_node[node.index(joint_of_node.size())]].bind_rotation);
    if (std::ranges::all_of(binds, [](const auto* bind) { return bind->has_value(); })) continue;

    std::optional<rig::Quat> space = std::exchange(is_first, false) ? std::optional(rig::k_identity) : std::nullopt;
    std::vector<std::pair<std::optional<rig::Quat>*, rig::Quat>> added;
    const std::vector<glm::dmat4> matrices = read_inverse_binds(skin, accessors);
    for (size_t i = 0; i < size; ++i) {
      const rig::Transform unbind = rig::decompose(glm::value_ptr(matrices[i]));
      if (unbind.scale.x <= 0) continue;  // A reflection has no one rotation.
      if (!*binds[i]) added.emplace_back(binds[i], rig::inverse(unbind.rotation));
      if (*binds[i] && !space) space = **binds[i] * unbind.rotation;
    }
    if (!space) continue;
    for (const auto& [bind, rotation] : added) *bind = *space * rotation;
  }
}

}  // namespace

rig::Model read(Sources& sources, const std::string& path, const rig::ReadRequest& request, Diagnostics& warnings) {
  const Document document(sources, path);
  Accessors accessors(document, sources);
  rig::Model model{.declares_y_up = true};
  const std::vector<int> joint_of_node = read_nodes(document, accessors.budget(), model.skeleton);
  read_bind_pose(document, accessors, joint_of_node, model.skeleton);
  model.clips = read_animations(document, accessors, joint_of_node, model.skeleton);
  model.declared_bones = read_vrm_bones(document, joint_of_node);
  if (request.springs) model.springs = read_springs(document, joint_of_node, model.skeleton);
  if (!request.appearance) return model;
  image::Textures textures(sources, path, model.appearance, warnings);
  model.appearance.materials = read_materials(document, accessors, textures);
  read_meshes(document, accessors, joint_of_node, model);
  return model;
}

}  // namespace sinew::gltf
