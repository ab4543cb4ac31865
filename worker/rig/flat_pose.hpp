#pragma once

#include <cstdint>

#include "worker/rig/geometry.hpp"
#include "worker/rig/simd.hpp"

// Local transforms in one array of floats. Joints lie sixteen to a group: their translations, rotations and scales,
// with a block of sixteen for each component.
namespace sinew::rig {

using Slot = uint32_t;
inline constexpr Slot k_block = k_most_lanes;
inline constexpr Slot k_joint_group = 10 * k_block;

constexpr Slot translation_slot(size_t joint) {
  return static_cast<Slot>(joint / k_block * k_joint_group + joint % k_block);
}
constexpr Slot rotation_slot(size_t joint) { return translation_slot(joint) + 3 * k_block; }
constexpr Slot scale_slot(size_t joint) { return translation_slot(joint) + 7 * k_block; }
constexpr Slot slots_for(size_t joints) { return translation_slot(padded(joints)); }

inline Vec3 vector_at(const float* pose, Slot slot) {
  return {pose[slot], pose[slot + k_block], pose[slot + 2 * k_block]};
}

inline Quat rotation_at(const float* pose, Slot slot) { return {pose[slot + 3 * k_block], vector_at(pose, slot)}; }

inline Transform transform_at(const float* pose, size_t joint) {
  return {vector_at(pose, translation_slot(joint)), rotation_at(pose, rotation_slot(joint)),
          vector_at(pose, scale_slot(joint))};
}

inline void set_vector(float* pose, Slot slot, const Vec3& value) {
  for (int c = 0; c < 3; ++c) pose[slot + c * k_block] = static_cast<float>(value[c]);
}

inline void set_rotation(float* pose, Slot slot, const Quat& value) {
  set_vector(pose, slot, {value.x, value.y, value.z});
  pose[slot + 3 * k_block] = static_cast<float>(value.w);
}

inline void set_transform(float* pose, size_t joint, const Transform& value) {
  set_vector(pose, translation_slot(joint), value.translation);
  set_rotation(pose, rotation_slot(joint), value.rotation);
  set_vector(pose, scale_slot(joint), value.scale);
}

}  // namespace sinew::rig
