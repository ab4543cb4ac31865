#include "worker/runtime/masks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::runtime {
namespace {

using humanoid::CurveMask;

Values passes_of(const Layout& layout, const std::vector<bool>& joints, const CurveMask& curves) {
  Values passes = layout.ones;
  for (size_t joint = 0; joint < joints.size(); ++joint) {
    for (Slot plane = 0; plane < k_joint_group && !joints[joint]; plane += k_block)
      passes[translation_slot(joint) + plane] = 0;
  }
  if (!layout.has_muscles) return passes;
  for (size_t curve = 0; curve < curves.size(); ++curve) passes[layout.curve_slot(curve)] = curves[curve] ? 1 : 0;
  for (const humanoid::Side side : humanoid::k_sides)
    passes[layout.foot_ik_slot(side)] = curves[Layout::spare_curve(side)] ? 1 : 0;
  return passes;
}

CurveMask curves_of_bone(humanoid::Bone bone) {
  if (bone == humanoid::hips) return humanoid::curves_of_part(0);
  CurveMask curves;
  for (size_t axis = 0; axis < 3; ++axis) {
    curves.set(humanoid::translation_curve(bone) + axis);
    if (const int muscle = info(bone).muscles[axis]; muscle != humanoid::k_no_muscle)
      curves.set(humanoid::k_first_muscle_curve + muscle);
  }
  return curves;
}

// A joint that is no bone goes with the nearest one above it, or else with the hips.
std::vector<humanoid::Bone> bones_of_joints(const Layout& layout) {
  std::vector<humanoid::Bone> bones(layout.parents.size(), humanoid::hips);
  for (const humanoid::Bone bone : humanoid::bones_parents_first()) {
    if (const int joint = layout.figure.character->avatar.map[bone]; joint != rig::k_no_joint) bones[joint] = bone;
  }
  for (size_t joint = 0; joint < bones.size(); ++joint) {
    if (bones[joint] == humanoid::hips && layout.parents[joint] != rig::k_no_joint)
      bones[joint] = bones[layout.parents[joint]];
  }
  return bones;
}

}  // namespace

Mask layer_mask(const Layout& layout, const controller::Mask& mask) {
  const bool passes_all = mask.paths.empty() && mask.passes_transforms;
  std::vector<bool> joints(layout.parents.size(), passes_all);
  std::set<std::string_view> enabled;
  for (const auto& [path, is_on] : mask.paths) {
    if (is_on) enabled.insert(path);
    if (const int joint = layout.find_joint(path); joint != rig::k_no_joint) joints[joint] = is_on;
  }
  CurveMask curves;
  for (size_t part = 0; part < mask.parts.size(); ++part) {
    if (mask.parts[part]) curves |= humanoid::curves_of_part(part);
  }
  Values passes = passes_of(layout, joints, curves);
  for (const auto& [property, channel] : layout.channels) {
    if (!property.name.starts_with("m_Materials.Array.data[")) continue;
    passes[channel.slot] = property.name.ends_with("[0]") && (passes_all || enabled.contains(property.path)) ? 1 : 0;
  }
  return {std::move(passes), mask.parts[0]};
}

Mask named_mask(const Layout& layout, std::span<const std::string> names) {
  const Figure& figure = layout.figure;
  std::vector<bool> joints(layout.parents.size());
  CurveMask parts;
  for (const std::string& name : names) {
    if (const std::vector<int> found = rig::find_joints(figure.skeleton, name); !found.empty()) {
      for (const int joint : found) joints[joint] = true;
    } else if (const auto* part = std::ranges::find(controller::k_body_parts, name);
               part != controller::k_body_parts.end() && figure.character) {
      parts |= humanoid::curves_of_part(part - controller::k_body_parts.begin());
    } else if (const auto bone = humanoid::find_bone(name);
               bone && figure.character && figure.character->avatar.map.has(*bone)) {
      joints[figure.character->avatar.map[*bone]] = true;
    } else {
      throw InputError("missing-joint", {}, fmt::format("the figure has no joint or body part `{}`", shorten(name)),
                       did_you_mean(name, rig::joint_labels(figure.skeleton)));
    }
  }
  bool has_top = false;
  for (size_t joint = 0; joint < joints.size(); ++joint) {
    const int parent = layout.parents[joint];
    has_top |= joints[joint] && parent == rig::k_no_joint;
    joints[joint] = joints[joint] || (parent != rig::k_no_joint && joints[parent]);
  }
  if (!figure.character) return {passes_of(layout, joints, {}), has_top};

  CurveMask curves = parts;
  for (const humanoid::Bone bone : humanoid::bones_parents_first()) {
    const int joint = figure.character->avatar.map[bone];
    if (joint != rig::k_no_joint && joints[joint]) curves |= curves_of_bone(bone);
  }
  const std::vector<humanoid::Bone> bones = bones_of_joints(layout);
  for (size_t joint = 0; joint < joints.size(); ++joint)
    joints[joint] = joints[joint] || (curves_of_bone(bones[joint]) & parts).any();
  // Whatever moves a leg also frees its foot from the goal that the controller gave it.
  constexpr size_t k_left_foot_goal = 9;
  for (const humanoid::Side side : humanoid::k_sides) {
    if ((curves & curves_of_bone(humanoid::leg(side).lower)).any())
      curves |= humanoid::curves_of_part(k_left_foot_goal + static_cast<size_t>(side));
  }
  return {passes_of(layout, joints, curves), curves[0]};
}

}  // namespace sinew::runtime
