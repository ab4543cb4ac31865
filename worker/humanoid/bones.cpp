#include "worker/humanoid/bones.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "worker/base/text.hpp"

namespace sinew::humanoid {
namespace {

using rig::Vec3;

constexpr Vec3 k_x = rig::k_x_axis;
constexpr Vec3 k_y = rig::k_y_axis;
constexpr Vec3 k_z = rig::k_z_axis;
constexpr Vec3 k_back(-1, 0, 0);
constexpr Vec3 k_none(0);
constexpr int k_no = k_no_muscle;

struct Tables {
  std::array<BoneInfo, k_bone_count> bones;
  std::array<MuscleInfo, k_muscle_count> muscles;
  std::vector<Bone> order;

  Tables() {
    add_torso();
    for (const Side side : k_sides) {
      add_eye(side);
      add_leg(side);
      add_arm(side);
      for (int finger = 0; finger < k_finger_count; ++finger) add_finger(side, finger);
    }
  }

  static std::string word(Side side) { return side == Side::left ? "Left" : "Right"; }

  static Vec3 signs(Side side, std::string_view left, std::string_view right) {
    const std::string_view text = side == Side::left ? left : right;
    return {text[0] == '+' ? 1 : -1, text[1] == '+' ? 1 : -1, text[2] == '+' ? 1 : -1};
  }

  static Vec3 neutral(Side side, const Vec3& left) {
    return side == Side::left ? left : Vec3(left.x, -left.y, -left.z);
  }

  void add(Bone bone, BoneInfo row) {
    bones[bone] = std::move(row);
    order.push_back(bone);
  }

  void add_muscles(int first, const std::string& prefix, std::initializer_list<MuscleInfo> rows) {
    for (const MuscleInfo& row : rows) muscles[first++] = {prefix + row.attribute, row.min_degrees, row.max_degrees};
  }

  void add_torso() {
    const Vec3 plus(1);
    add(hips, {"Hips", true, hips, {k_no, k_no, k_no}, k_back, k_none, plus, 12});
    add(spine, {"Spine", true, hips, {2, 1, 0}, k_back, k_none, plus, 2.5});
    add(chest, {"Chest", false, spine, {5, 4, 3}, k_back, k_none, plus, 12});
    add(upper_chest, {"UpperChest", false, chest, {8, 7, 6}, k_back, k_none, plus, 12});
    add(neck, {"Neck", false, upper_chest, {11, 10, 9}, k_back, k_none, plus, 1});
    add(head, {"Head", true, neck, {14, 13, 12}, k_back, k_none, plus, 4});
    add(jaw, {"Jaw", false, head, {k_no, 20, 19}, k_x, {0.09, 0, 0}, {1, 1, -1}, 0});

    for (const Bone bone : {spine, chest, upper_chest}) {
      const double most = bone == upper_chest ? 20 : 40;
      add_muscles(bones[bone].muscles[2], bones[bone].name,
                  {{" Front-Back", -most, most}, {" Left-Right", -most, most}, {" Twist Left-Right", -most, most}});
    }
    for (const Bone bone : {neck, head}) {
      add_muscles(bones[bone].muscles[2], bones[bone].name,
                  {{" Nod Down-Up", -40, 40}, {" Tilt Left-Right", -40, 40}, {" Turn Left-Right", -40, 40}});
    }
    add_muscles(19, "Jaw", {{" Close", -10, 10}, {" Left-Right", -10, 10}});
  }

  void add_eye(Side s) {
    const int m = s == Side::left ? 15 : 17;
    add(on_side(left_eye, s), {word(s) + "Eye", false, head, {k_no, m + 1, m}, k_x, k_none, signs(s, "++-", "+--"), 0});
    add_muscles(m, word(s), {{" Eye Down-Up", -10, 15}, {" Eye In-Out", -20, 20}});
  }

  // clang-format off
  void add_leg(Side s) {
    const auto [upper, lower, foot] = leg(s);
    const Bone toes = on_side(left_toes, s);
    const std::string side = word(s);
    const int m = s == Side::left ? 21 : 29;
    add(upper, {side + "UpperLeg", true,  hips,  {m + 2, m + 1, m},    k_x, {-0.268, 0, 0}, signs(s, "+++", "--+"), 10});
    add(lower, {side + "LowerLeg", true,  upper, {m + 4, k_no, m + 3}, k_x, {0.839, 0, 0},  signs(s, "++-", "-+-"), 4});
    add(foot,  {side + "Foot",     true,  lower, {k_no, m + 6, m + 5}, k_x, k_none,         signs(s, "+++", "+-+"), 0.8});
    add(toes,  {side + "Toes",     false, foot,  {k_no, k_no, m + 7},  k_x, k_none,         signs(s, "+++", "+++"), 0.2});
    add_muscles(m, side, {
        {" Upper Leg Front-Back", -90, 50}, {" Upper Leg In-Out", -60, 60}, {" Upper Leg Twist In-Out", -60, 60},
        {" Lower Leg Stretch", -80, 80}, {" Lower Leg Twist In-Out", -90, 90},
        {" Foot Up-Down", -50, 50}, {" Foot Twist In-Out", -30, 30}, {" Toes Up-Down", -50, 50}});
  }

  void add_arm(Side s) {
    const auto [upper, lower, hand] = arm(s);
    const Bone collar = on_side(left_shoulder, s);
    const std::string side = word(s);
    const int m = s == Side::left ? 37 : 46;
    const Vec3 raised = neutral(s, {0, 0.268, 0.364});
    const Vec3 bent = neutral(s, {0, 0.839, 0});
    add(collar, {side + "Shoulder", false, upper_chest, {k_no, m + 1, m},      k_z, k_none, signs(s, "++-", "+++"), 0.5});
    add(upper,  {side + "UpperArm", true,  collar,      {m + 4, m + 3, m + 2}, k_z, raised, signs(s, "++-", "-++"), 2});
    add(lower,  {side + "LowerArm", true,  upper,       {m + 6, k_no, m + 5},  k_y, bent,   signs(s, "++-", "-++"), 1.5});
    add(hand,   {side + "Hand",     true,  lower,       {k_no, m + 8, m + 7},  k_z, k_none, signs(s, "++-", "+++"), 0.5});
    add_muscles(m, side, {
        {" Shoulder Down-Up", -15, 30}, {" Shoulder Front-Back", -15, 15},
        {" Arm Down-Up", -60, 100}, {" Arm Front-Back", -100, 100}, {" Arm Twist In-Out", -90, 90},
        {" Forearm Stretch", -80, 80}, {" Forearm Twist In-Out", -90, 90},
        {" Hand Down-Up", -80, 80}, {" Hand In-Out", -40, 40}});
  }
  // clang-format on

  void add_finger(Side s, int finger) {
    constexpr std::array k_names = {"Thumb", "Index", "Middle", "Ring", "Little"};
    constexpr std::array k_segments = {"Proximal", "Intermediate", "Distal"};
    constexpr std::array k_fan = {0.125, 0.08, 0.04, -0.04, -0.08};
    constexpr std::array k_spread = {25.0, 20.0, 7.5, 7.5, 20.0};
    const bool is_thumb = finger == 0;
    const int m = 55 + 20 * static_cast<int>(s) + 4 * finger;

    for (int segment = 0; segment < 3; ++segment) {
      BoneInfo row{.name = fmt::format("{} {} {}", word(s), k_names[finger], k_segments[segment]),
                   .is_required = false,
                   .hint = is_thumb ? k_y : k_z};
      if (segment == 0) {
        row.parent = arm(s).end;
        row.muscles = {k_no, m + 1, m};
        row.neutral = neutral(s, {0, k_fan[finger], is_thumb ? 0.125 : 0.3});
        row.sign = is_thumb ? signs(s, "--+", "+--") : (finger < 3 ? signs(s, "---", "+-+") : signs(s, "-+-", "+++"));
      } else {
        row.parent = phalanx(s, finger, segment - 1);
        row.muscles = {k_no, k_no, m + 1 + segment};
        row.neutral = neutral(s, is_thumb ? Vec3(0, -0.2, 0) : Vec3(0, 0, 0.33));
        row.sign = is_thumb ? signs(s, "-++", "++-") : signs(s, "-+-", "+++");
      }
      add(phalanx(s, finger, segment), std::move(row));
    }

    const double base = is_thumb ? 20 : 50;
    const double low = is_thumb ? -40 : -45;
    const double high = is_thumb ? 35 : 45;
    add_muscles(m, fmt::format("{}Hand.{}.", word(s), k_names[finger]),
                {{"1 Stretched", -base, base},
                 {"Spread", -k_spread[finger], k_spread[finger]},
                 {"2 Stretched", low, high},
                 {"3 Stretched", low, high}});
  }
};

const Tables& tables() {
  static const Tables instance;
  return instance;
}

std::string comparable(std::string_view name) {
  std::string text = ascii_lower(name);
  std::erase(text, ' ');
  return text;
}

}  // namespace

const BoneInfo& info(Bone bone) { return tables().bones[bone]; }

const MuscleInfo& muscle_info(size_t muscle) { return tables().muscles[muscle]; }

std::span<const Bone> bones_parents_first() { return tables().order; }

std::optional<Bone> find_bone(std::string_view name) {
  static const auto bones = [] {
    std::unordered_map<std::string, Bone> by_name;
    for (const Bone bone : bones_parents_first()) by_name[comparable(info(bone).name)] = bone;
    return by_name;
  }();
  const auto entry = bones.find(comparable(name));
  return entry == bones.end() ? std::nullopt : std::optional(entry->second);
}

std::string suggest_bone(std::string_view name) {
  std::vector<std::string> names;
  for (const Bone bone : bones_parents_first()) names.push_back(info(bone).name);
  return did_you_mean(name, names);
}

std::optional<size_t> find_curve(const std::string& attribute) {
  static const auto curves = [] {
    std::unordered_map<std::string, size_t> by_name;
    for (size_t curve = 0; curve < k_curve_slots; ++curve) by_name[curve_attribute(curve)] = curve;
    return by_name;
  }();
  const auto entry = curves.find(attribute);
  return entry == curves.end() ? std::nullopt : std::optional(entry->second);
}

bool moves_landmarks(size_t curve) {
  const size_t first_finger_curve = k_first_muscle_curve + info(first_phalanx).muscles[2];
  return curve < k_curves_a_transform || (curve >= k_first_muscle_curve && curve < first_finger_curve) ||
         curve >= k_curve_count;
}

// The parts are the root, the trunk, the head, then legs, arms, fingers, foot goals and hand goals, each left and
// right.
CurveMask curves_of_part(size_t part) {
  constexpr size_t k_first_goal_part = 9;
  constexpr std::array k_tops = {hips,          spine,          neck,      left_upper_leg, right_upper_leg,
                                 left_shoulder, right_shoulder, left_hand, right_hand};
  CurveMask mask;
  if (part == 0 || (part >= k_first_goal_part && part < k_first_goal_part + k_limbs.size())) {
    const size_t transform = part == 0 ? 0 : part - k_first_goal_part + 1;
    for (size_t c = 0; c < k_curves_a_transform; ++c) mask.set(transform * k_curves_a_transform + c);
    return mask;
  }
  for (const Bone bone : bones_parents_first()) {
    // A hand belongs to its arm, and what hangs from it to the fingers.
    Bone top = bone == left_hand || bone == right_hand ? info(bone).parent : bone;
    while (std::ranges::count(k_tops, top) == 0) top = info(top).parent;
    if (part >= k_tops.size() || top != k_tops[part]) continue;
    for (size_t axis = 0; axis < 3; ++axis) {
      mask.set(translation_curve(bone) + axis);
      if (info(bone).muscles[axis] != k_no_muscle) mask.set(k_first_muscle_curve + info(bone).muscles[axis]);
    }
  }
  return mask;
}

std::string curve_attribute(size_t curve) {
  if (curve >= k_curve_count) {
    return info(static_cast<Bone>((curve - k_curve_count) / 3)).name + "TDOF." + "xyz"[(curve - k_curve_count) % 3];
  }
  if (curve >= k_first_muscle_curve) return muscle_info(curve - k_first_muscle_curve).attribute;
  constexpr std::array k_components = {"T.x", "T.y", "T.z", "Q.x", "Q.y", "Q.z", "Q.w"};
  const size_t transform = curve / k_curves_a_transform;
  return (transform == 0 ? "Root" : info(k_limbs[transform - 1].end).name) + k_components[curve % k_curves_a_transform];
}

}  // namespace sinew::humanoid
