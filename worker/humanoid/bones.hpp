#pragma once

#include <array>
#include <bitset>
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

// The same bone on the other side, or itself on the midline.
constexpr Bone opposite(Bone bone) {
  if (bone == hips || (bone >= spine && bone <= head) || bone == jaw || bone == upper_chest) return bone;
  if (bone >= first_phalanx) return static_cast<Bone>(first_phalanx + (bone - first_phalanx + 15) % 30);
  return static_cast<Bone>(bone % 2 == 1 ? bone + 1 : bone - 1);
}

struct Limb {
  Bone upper, lower, end;
};

constexpr Limb leg(Side s) { return {on_side(left_upper_leg, s), on_side(left_lower_leg, s), on_side(left_foot, s)}; }
constexpr Limb arm(Side s) { return {on_side(left_upper_arm, s), on_side(left_lower_arm, s), on_side(left_hand, s)}; }

// In the order of a clip's IK goals.
inline constexpr std::array k_limbs = {leg(Side::left), leg(Side::right), arm(Side::left), arm(Side::right)};

// The points that a round trip is judged by: pairs, left first, and then the head. For a foot it is the sole.
inline constexpr std::array k_landmarks = {left_foot,       right_foot,     left_lower_leg,
                                           right_lower_leg, left_lower_arm, right_lower_arm,
                                           left_hand,       right_hand,     head};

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

// "did you mean ...?", or nothing.
std::string suggest_bone(std::string_view name);

// A clip's curves are five transforms (the root, then the goals of k_limbs) of T.xyz and Q.xyzw, then the muscles.
inline constexpr size_t k_curves_a_transform = 7;
inline constexpr size_t k_first_muscle_curve = 5 * k_curves_a_transform;
inline constexpr size_t k_curve_count = k_first_muscle_curve + k_muscle_count;

// With translation DoF, the x, y and z of each bone's translation follow, though only bones with mass have any.
inline constexpr size_t k_curve_slots = k_curve_count + 3 * k_bone_count;
constexpr size_t translation_curve(Bone bone) { return k_curve_count + 3 * size_t{bone}; }

std::string curve_attribute(size_t curve);
std::optional<size_t> find_curve(const std::string& attribute);

// False for the goals and the fingers, among others.
bool moves_landmarks(size_t curve);

// The curves that a clip leaves out.
using CurveMask = std::bitset<k_curve_slots>;

// Of a part of an avatar mask, by its number in AvatarMaskBodyPart.
CurveMask curves_of_part(size_t part);

}  // namespace sinew::humanoid
