#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "worker/rig/geometry.hpp"

// Unity's humanoid: its bones, its muscles and the curves of a clip.
//
// Model space is Unity's: left-handed, +Y up, facing +Z, with the right hand on +X.
namespace sinew::humanoid {

// The numbers are those of HumanBodyBones, and index arrays. A right bone follows its left one, fingers aside.
enum Bone : uint8_t {
  hips,
  left_upper_leg,
  right_upper_leg,
  left_lower_leg,
  right_lower_leg,
  left_foot,
  right_foot,
  spine,
  chest,
  neck,
  head,
  left_shoulder,
  right_shoulder,
  left_upper_arm,
  right_upper_arm,
  left_lower_arm,
  right_lower_arm,
  left_hand,
  right_hand,
  left_toes,
  right_toes,
  left_eye,
  right_eye,
  jaw,
  first_phalanx,
  upper_chest = 54,
};

inline constexpr size_t k_bone_count = 55;
inline constexpr size_t k_muscle_count = 95;
inline constexpr int k_finger_count = 5;  // From the thumb to the little finger.
inline constexpr int k_no_muscle = -1;

enum class Side : uint8_t { left, right };
inline constexpr std::array k_sides = {Side::left, Side::right};

constexpr Bone on_side(Bone left_bone, Side side) { return static_cast<Bone>(left_bone + static_cast<int>(side)); }

constexpr Bone phalanx(Side side, int finger, int segment) {
  return static_cast<Bone>(first_phalanx + 15 * static_cast<int>(side) + 3 * finger + segment);
}

struct Limb {
  Bone upper, lower, end;
};

constexpr Limb leg(Side s) { return {on_side(left_upper_leg, s), on_side(left_lower_leg, s), on_side(left_foot, s)}; }
constexpr Limb arm(Side s) { return {on_side(left_upper_arm, s), on_side(left_lower_arm, s), on_side(left_hand, s)}; }

// In the order of a clip's IK goals.
inline constexpr std::array k_limbs = {leg(Side::left), leg(Side::right), arm(Side::left), arm(Side::right)};

struct BoneInfo {
  std::string name;  // As in a .meta file's `humanName`.
  bool is_required;
  Bone parent;                 // The hips are their own.
  std::array<int, 3> muscles;  // About the muscle frame's x (the twist), y and z.
  rig::Vec3 hint;              // With the bone's direction, fixes the muscle frame's y.
  rig::Vec3 neutral;           // The turn from the T-pose to "all muscles 0", as a quaternion's xyz over its w.
  rig::Vec3 sign;
  double mass;
};

struct MuscleInfo {
  std::string attribute;
  double min_degrees;  // At a muscle value of -1.
  double max_degrees;  // At 1.
};

const BoneInfo& info(Bone bone);
const MuscleInfo& muscle_info(size_t muscle);
std::span<const Bone> bones_parents_first();

// Ignores letter case and spaces.
std::optional<Bone> find_bone(std::string_view name);

// A clip's curves are five transforms (the root, then the goals of k_limbs) of T.xyz and Q.xyzw, then the muscles.
inline constexpr size_t k_curves_a_transform = 7;
inline constexpr size_t k_first_muscle_curve = 5 * k_curves_a_transform;
inline constexpr size_t k_curve_count = k_first_muscle_curve + k_muscle_count;

std::string curve_attribute(size_t curve);

}  // namespace sinew::humanoid
