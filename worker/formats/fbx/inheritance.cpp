#include "worker/formats/fbx/inheritance.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <utility>

#include "worker/base/text.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/sampling.hpp"

namespace sinew::fbx {
namespace {

using rig::Vec3;

enum class Trouble : uint8_t { none, scale, shear };

// Exporters leave noise in scales that are meant to be 1.
bool differ(const Vec3& a, const Vec3& b) { return glm::length(a - b) > 1e-4 * glm::length(b); }

// What plain inheritance would get wrong in each joint, at rest or in these clips.
std::vector<Trouble> find_trouble(const Hierarchy& hierarchy, const rig::Skeleton& skeleton,
                                  std::span<const rig::Clip> clips) {
  std::vector<bool> is_scaled(skeleton.size());
  std::vector<bool> is_uneven(skeleton.size());  // Itself, or a joint above it.
  const auto note = [&](size_t joint, const Vec3& scale) {
    if (differ(scale, Vec3(1))) is_scaled[joint] = true;
    if (differ(scale, Vec3(scale.x))) is_uneven[joint] = true;
  };
  for (const rig::Clip& clip : clips) {
    for (const rig::Track& track : clip.tracks) {
      for (size_t key = 0; key < track.scale.values[0].size(); ++key)
        note(track.joint, rig::vector_key(track.scale.values, key));
    }
  }
  std::vector<Trouble> trouble(skeleton.size());
  for (size_t joint = 0; joint < skeleton.size(); ++joint) {
    note(joint, skeleton[joint].rest.scale);
    const int parent = skeleton[joint].parent;
    if (parent == rig::k_no_joint) continue;
    const Inheritance inheritance = hierarchy.nodes[joint].inheritance;
    if (inheritance == Inheritance::compensated && is_scaled[parent]) trouble[joint] = Trouble::scale;
    if (inheritance != Inheritance::whole && is_uneven[parent]) trouble[joint] = Trouble::shear;
    if (is_uneven[parent]) is_uneven[joint] = true;
  }
  return trouble;
}

bool is_fine(const std::vector<Trouble>& trouble) {
  return std::ranges::count(trouble, Trouble::none) == std::ssize(trouble);
}

Vec3 limited(const Vec3& v) { return glm::clamp(v, -k_largest_number, k_largest_number); }

struct Placed {
  glm::dmat3 unscaled{1};  // FBX's world basis, less `scale`.
  Vec3 scale{1};           // Along the node's own axes, with what it inherits that way.
  Vec3 inherited{1};       // That inherited part.
  glm::dmat3 plain{1};     // The world basis that the rewritten pose gives.

  glm::dmat3 basis() const { return {unscaled[0] * scale.x, unscaled[1] * scale.y, unscaled[2] * scale.z}; }
};

// A helper's transform comes just before its joint's.
rig::LocalPose resolve(const Hierarchy& hierarchy, const rig::Skeleton& stored, const std::vector<bool>& has_helper,
                       const rig::LocalPose& pose) {
  std::vector<Placed> placed(stored.size());
  rig::LocalPose resolved;
  for (size_t joint = 0; joint < stored.size(); ++joint) {
    const Placed parent = stored[joint].parent == rig::k_no_joint ? Placed() : placed[stored[joint].parent];
    const Inheritance inheritance = hierarchy.nodes[joint].inheritance;
    rig::Transform local = pose[joint];
    const glm::dmat3 turn = glm::mat3_cast(local.rotation);
    Placed& own = placed[joint];
    own.unscaled = (inheritance == Inheritance::whole ? parent.basis() : parent.unscaled) * turn;
    if (inheritance != Inheritance::whole)
      own.inherited = inheritance == Inheritance::compensated ? parent.inherited : parent.scale;
    own.scale = own.inherited * local.scale;

    local.translation = limited(rig::into_basis(parent.plain, parent.basis() * local.translation, local.translation));
    glm::dmat3 above = parent.plain;
    if (has_helper[joint]) {
      resolved.push_back(
          {.translation = std::exchange(local.translation, Vec3(0)), .scale = limited(1.0 / parent.scale)});
      above = above * rig::basis_of(resolved.back());
    }
    const glm::dmat3 turned = above * turn;
    const glm::dmat3 wanted = own.basis();
    for (int axis = 0; axis < 3; ++axis) {
      const double length = glm::length(turned[axis]);
      if (length > 1e-9)
        local.scale[axis] = std::copysign(glm::length(wanted[axis]) / length, glm::dot(wanted[axis], turned[axis]));
    }
    local.scale = limited(local.scale);
    own.plain = above * rig::basis_of(local);
    resolved.push_back(local);
  }
  return resolved;
}

// Renumbers all that refers to joints, but for the clips' joint tracks.
void add_helpers(const std::vector<bool>& has_helper, rig::Model& model) {
  std::vector<int> numbers;
  for (rig::Joint& joint : std::exchange(model.skeleton, {})) {
    if (joint.parent != rig::k_no_joint) joint.parent = numbers[joint.parent];
    if (has_helper[numbers.size()]) {
      model.skeleton.push_back({joint.name + " scale helper", joint.parent});
      joint.parent = static_cast<int>(model.skeleton.size()) - 1;
    }
    numbers.push_back(static_cast<int>(model.skeleton.size()));
    model.skeleton.push_back(std::move(joint));
  }
  for (rig::Mesh& mesh : model.appearance.meshes) {
    mesh.joint = numbers[mesh.joint];
    for (rig::Bond& bond : mesh.skin) bond.joint = numbers[bond.joint];
  }
  for (rig::Clip& clip : model.clips) {
    for (rig::ShapeTrack& track : clip.shapes) track.joint = numbers[track.joint];
  }
}

}  // namespace

void resolve_inheritance(const Hierarchy& hierarchy, rig::Model& model, rig::ValueBudget& budget) {
  const std::vector<Trouble> trouble = find_trouble(hierarchy, model.skeleton, model.clips);
  if (is_fine(trouble)) return;
  const rig::Skeleton stored = model.skeleton;
  std::vector<bool> has_helper;
  for (const Trouble own : trouble) has_helper.push_back(own == Trouble::shear && !model.appearance.meshes.empty());
  add_helpers(has_helper, model);

  const rig::LocalPose rest = resolve(hierarchy, stored, has_helper, rig::rest_pose(stored));
  for (size_t joint = 0; joint < rest.size(); ++joint) model.skeleton[joint].rest = rest[joint];
  for (rig::Clip& clip : model.clips) {
    if (clip.tracks.empty() || (rest.size() == stored.size() && is_fine(find_trouble(hierarchy, stored, {&clip, 1}))))
      continue;
    budget.spend(10 * clip.frame_count * rest.size());
    rig::bake_poses(
        model.skeleton,
        [&](size_t frame) { return resolve(hierarchy, stored, has_helper, rig::pose_at_frame(stored, clip, frame)); },
        clip);
  }
}

}  // namespace sinew::fbx
