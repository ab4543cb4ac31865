#include "worker/formats/fbx/nodes.hpp"

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>

namespace sinew::fbx {
namespace {

using rig::Vec3;

Node read_node(const Scene& scene, const Object& object) {
  const Properties properties = scene.properties(object);
  const auto vector = [&](std::string_view name, double fallback = 0) {
    return properties.vector(name, Vec3(fallback));
  };
  const auto turn = [&](std::string_view name) { return rig::from_euler(vector(name), rig::k_xyz); };

  Node node{&object, object.record["Vertices"] ? &object : object.child_of_kind("Geometry", "Mesh")};
  node.rest = {vector(k_transform_properties[0]), vector(k_transform_properties[1]),
               vector(k_transform_properties[2], 1)};
  if (properties.integer("RotationActive", 1) != 0 && properties.integer("RotationSpaceForLimitOnly", 0) == 0) {
    const int64_t order = properties.integer("RotationOrder", 0);
    if (order > 0 && order < std::ssize(rig::k_axis_orders)) node.order = rig::k_axis_orders[order];
    node.pre = turn("PreRotation");
    node.post = rig::inverse(turn("PostRotation"));
  }
  if (const int64_t type = properties.integer("InheritType", 1); type == 0 || type == 2) {
    node.inheritance = type == 0 ? Inheritance::after_rotation : Inheritance::compensated;
  }
  const Vec3 rotation_pivot = vector("RotationPivot");
  node.scale_pivot = vector("ScalingPivot");
  node.before_turn = vector("RotationOffset") + rotation_pivot;
  node.before_scale = vector("ScalingOffset") + node.scale_pivot - rotation_pivot;
  node.geometric = {vector("GeometricTranslation"), turn("GeometricRotation"), vector("GeometricScaling", 1)};
  return node;
}

// A channel with in-between shapes gives its last, the one at full weight.
void read_shapes(const Scene& scene, Node& node, rig::Joint& joint) {
  const Object& geometry = *node.geometry;
  for (const Object* deformer : geometry.children_of_kind("Deformer", "BlendShape")) {
    for (const Object* channel : deformer->children_of_kind("Deformer", "BlendShapeChannel")) {
      const std::vector<const Object*> shapes = channel->children_of_kind("Geometry", "Shape");
      const double percent =
          scene.properties(*channel).number("DeformPercent", channel->record["DeformPercent"].number_or(0));
      node.shapes.push_back({channel, "DeformPercent", shapes.empty() ? Record() : shapes.back()->record, percent});
      joint.blend_shapes.push_back((channel->name().empty() && !shapes.empty() ? shapes.back() : channel)->name());
    }
  }
  for_each_child(geometry.record, "Shape", [&](const Record& shape) {
    const std::string_view name = shape.text_or_empty();
    node.shapes.push_back({&geometry, name, shape, scene.properties(geometry).number(name, 0)});
    joint.blend_shapes.push_back(decode_text(name, shape.is_binary()));
  });
}

// A skin's own matrices outrank a stored pose, which may be stale but also covers joints that skin no vertex.
void read_bind_pose(const Scene& scene, const Hierarchy& hierarchy, rig::Skeleton& skeleton, rig::ValueBudget& budget) {
  const auto bind = [&](const Object* node, const Record& matrix) {
    const int joint = hierarchy.joint_of(node);
    if (joint == rig::k_no_joint || !matrix || skeleton[joint].bind_rotation) return;
    const rig::Transform world = turn_top(scene.frame(), rig::decompose(glm::value_ptr(read_matrix(matrix, budget))));
    if (world.scale.x > 0) skeleton[joint].bind_rotation = world.rotation;  // A reflection has no one rotation.
  };
  for (const Object& object : scene.objects()) {
    if (object.type == "Cluster") bind(object.child_of_kind("Model"), object.record["TransformLink"]);
  }
  for (const Object& object : scene.objects()) {
    if (object.type != "BindPose") continue;
    for_each_child(object.record, "PoseNode", [&](const Record& entry) {
      Values id = entry.require("Node").values();
      bind(scene.find(id), entry["Matrix"]);
    });
  }
}

}  // namespace

int Hierarchy::joint_of(const Object* object) const {
  const auto entry = joints.find(object);
  return entry == joints.end() ? rig::k_no_joint : entry->second;
}

Hierarchy read_nodes(const Scene& scene, rig::Skeleton& skeleton, rig::ValueBudget& budget) {
  std::vector<const Object*> models;
  Hierarchy unordered;
  for (const Object& object : scene.objects()) {
    if (object.kind != "Model") continue;
    unordered.joints[&object] = static_cast<int>(models.size());
    models.push_back(&object);
  }
  std::vector<int> parents;
  for (const Object* model : models) {
    const auto link = std::ranges::find_if(
        model->parents, [](const Connection& c) { return c.other->kind == "Model" && c.property.empty(); });
    parents.push_back(link == model->parents.end() ? rig::k_no_joint : unordered.joint_of(link->other));
  }

  Hierarchy hierarchy;
  for (const size_t index : rig::order_parents_first(parents, scene.root()["Objects"].location())) {
    const Object& object = *models[index];
    hierarchy.joints[&object] = static_cast<int>(skeleton.size());
    Node& node = hierarchy.nodes.emplace_back(read_node(scene, object));
    rig::Joint& joint = skeleton.emplace_back(rig::Joint{.name = object.name(), .has_mesh = node.geometry != nullptr});
    const auto& [translation, angles, scale] = node.rest;
    const rig::Quat rotation = node.pre * rig::from_euler(angles, node.order) * node.post;
    joint.rest = {node.position(translation, rotation, scale) * scene.frame().unit, rotation, scale};
    if (parents[index] == rig::k_no_joint) {
      joint.rest = turn_top(scene.frame(), joint.rest);
    } else {
      joint.parent = hierarchy.joint_of(models[parents[index]]);
    }
    if (joint.has_mesh) read_shapes(scene, node, joint);
    budget.spend(100 * node.shapes.size());
  }
  for (const Object* model : models) {
    if (hierarchy.joint_of(model) == rig::k_no_joint) model->record.fail("is in or below a cycle of nodes");
  }
  read_bind_pose(scene, hierarchy, skeleton, budget);
  return hierarchy;
}

rig::Transform turn_top(const Frame& frame, const rig::Transform& transform) {
  const auto& [translation, rotation, scale] = transform;
  if (!frame.is_mirrored) return {frame.turn * translation, frame.turn * rotation, scale};
  return {frame.turn * rig::mirror_x(translation), frame.turn * rig::mirror_x(rotation), rig::mirror_x(scale)};
}

glm::dmat4 read_matrix(const Record& record, rig::ValueBudget& budget) {
  if (!record) return glm::dmat4(1);
  const std::vector<double> numbers = record.array<double>(budget);
  if (numbers.size() != 16) record.fail("must have 16 numbers");
  return glm::make_mat4(numbers.data());
}

}  // namespace sinew::fbx
