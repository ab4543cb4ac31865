#pragma once

#include <array>
#include <optional>
#include <span>

#include "worker/humanoid/avatar.hpp"
#include "worker/rig/block.hpp"

// From joint transforms to the values of Unity's humanoid curves, for several frames at once.
// The result is the same to the bit on every vector target.
namespace sinew::humanoid {

// A mapped joint, or one above a mapped joint.
struct KernelJoint {
  int parent = rig::k_no_joint;  // Among the kernel's joints, and earlier than this one.
  std::optional<Bone> bone;
  bool is_placed = false;  // Only then are its translation and scale read.
  rig::Vec3 reflection_signs{1};
  rig::Vec3 t_pose_offset{0};  // From the parent, in the parent's rotation, in model space.
};

// Moves a clip into model space after the mirror: first the rotation, then up by `lift`.
struct Placement {
  rig::Quat rotation = rig::k_identity;
  double lift = 0;
};

struct KernelJob {
  const Avatar* avatar;
  Placement placement;
  std::span<const KernelJoint> joints;
  std::span<const rig::JointBlock> blocks;  // One a joint, in the file's right-handed space.
  size_t frame_count;                       // At most rig::k_block_frames.
  // Where each curve's values go, with room for rig::padded(frame_count). Muscles of unmapped bones are not written.
  std::array<float*, k_curve_slots> curves;
  std::array<std::array<float*, 3>, k_landmarks.size()> landmarks;  // Likewise.
};

void run_kernel(const KernelJob& job);

// The body's orientation in the avatar's T-pose, by the formula that the kernel applies to each frame.
rig::Quat t_pose_orientation(const Avatar& avatar);

}  // namespace sinew::humanoid
