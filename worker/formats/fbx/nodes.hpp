#pragma once

#include "worker/formats/fbx/scene.hpp"
#include "worker/rig/euler.hpp"
#include "worker/rig/model.hpp"

namespace sinew::fbx {

enum class Inheritance : uint8_t {
  after_rotation,  // RrSs: the parent's scale applies along the child's own axes.
  whole,           // RSrs: plain matrix multiplication.
  compensated,     // Rrs: Maya's segment scale compensation, in which the parent's own scale is left out.
};

struct ShapeSource {
  const Object* owner;  // Of the property that holds its weight, in percent.
  std::string_view property;
  Record offsets;
  double rest_percent = 0;
};

// What an FBX node has beyond its joint. Values are in the file's own space.
struct Node {
  const Object* object = nullptr;
  const Object* geometry = nullptr;  // The node itself, before version 7000.
  std::array<rig::Vec3, 3> rest;     // Translation, Euler angles and scale.
  rig::AxisOrder order = rig::k_xyz;
  Inheritance inheritance = Inheritance::whole;

  // The local transform is: translation, `before_turn`, `pre`, rotation, `post`, `before_scale`, scale, `-scale_pivot`.
  rig::Vec3 before_turn{0};
  rig::Quat pre = rig::k_identity;
  rig::Quat post = rig::k_identity;
  rig::Vec3 before_scale{0};
  rig::Vec3 scale_pivot{0};

  rig::Transform geometric;  // Moves its mesh and not its children.
  std::vector<ShapeSource> shapes;

  bool has_pivots() const { return before_scale != rig::Vec3(0) || scale_pivot != rig::Vec3(0); }
  rig::Vec3 position(const rig::Vec3& translation, const rig::Quat& whole_rotation, const rig::Vec3& scale) const {
    return translation + before_turn + whole_rotation * (before_scale - scale * scale_pivot);
  }
};

inline constexpr std::array<std::string_view, 3> k_transform_properties = {"Lcl Translation", "Lcl Rotation",
                                                                           "Lcl Scaling"};

// A file's nodes, numbered as their joints are.
struct Hierarchy {
  std::vector<Node> nodes;
  std::unordered_map<const Object*, int> joints;

  int joint_of(const Object* object) const;
};

// Fills in the skeleton, with pivots folded into each joint. Throws InputError.
Hierarchy read_nodes(const Scene& scene, rig::Skeleton& skeleton, rig::ValueBudget& budget);

// Takes a top node's transform, already in metres, into the model's axes.
rig::Transform turn_top(const Frame& frame, const rig::Transform& transform);

// The identity if there is no record.
glm::dmat4 read_matrix(const Record& record, rig::ValueBudget& budget);

}  // namespace sinew::fbx
