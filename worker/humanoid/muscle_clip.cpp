#include "worker/humanoid/muscle_clip.hpp"

#include <algorithm>
#include <numbers>

#include "worker/base/cancellation.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/simd.hpp"

namespace sinew::humanoid {
namespace {

std::vector<std::optional<KernelJoint>> needed_joints(const rig::Skeleton& skeleton, const Avatar& avatar) {
  std::vector<std::optional<KernelJoint>> needed(skeleton.size());
  for (const Bone bone : bones_parents_first()) {
    const bool is_placed =
        std::ranges::count(k_landmarks, bone) > 0 || (avatar.settings.has_translation_dof && info(bone).mass > 0);
    for (int joint = avatar.map[bone]; joint != rig::k_no_joint; joint = skeleton[joint].parent) {
      if (!needed[joint]) needed[joint].emplace();
      if (joint == avatar.map[bone]) needed[joint]->bone = bone;
      needed[joint]->is_placed |= is_placed;
    }
  }
  return needed;
}

// The part of a skeleton that the kernel needs.
struct KernelSkeleton {
  KernelSkeleton(const rig::Skeleton& skeleton, const Avatar& avatar) {
    const std::vector<std::optional<KernelJoint>> needed = needed_joints(skeleton, avatar);
    const std::vector<rig::Vec3> signs = rig::reflection_signs(skeleton, rig::rest_pose(skeleton));
    std::vector<int> slots(skeleton.size());
    for (int joint = 0; joint < std::ssize(skeleton); ++joint) {
      if (!needed[joint]) continue;
      slots[joint] = static_cast<int>(joints.size());
      originals.push_back(joint);
      KernelJoint& entry = joints.emplace_back(*needed[joint]);
      entry.reflection_signs = signs[joint];
      if (const int parent = skeleton[joint].parent; parent != rig::k_no_joint) {
        const rig::WorldJoint& above = avatar.t_pose[parent];
        entry.parent = slots[parent];
        entry.t_pose_offset = rig::inverse(above.rotation) * (avatar.t_pose[joint].position - above.position);
      }
    }
  }

  std::vector<KernelJoint> joints;
  std::vector<int> originals;
};

std::vector<size_t> written_curves(const Avatar& avatar) {
  std::vector<size_t> curves;
  for (size_t curve = 0; curve < k_first_muscle_curve; ++curve) curves.push_back(curve);
  for (const Bone bone : bones_parents_first()) {
    for (size_t axis = 0; axis < 3 && avatar.map.has(bone) && bone != hips; ++axis) {
      if (const int muscle = info(bone).muscles[axis]; muscle != k_no_muscle)
        curves.push_back(k_first_muscle_curve + muscle);
      if (avatar.settings.has_translation_dof && info(bone).mass > 0) curves.push_back(translation_curve(bone) + axis);
    }
  }
  return curves;
}

}  // namespace

void drop_unused_keys(const rig::Skeleton& skeleton, const Avatar& avatar, rig::Clip& clip) {
  const std::vector<std::optional<KernelJoint>> needed = needed_joints(skeleton, avatar);
  std::erase_if(clip.tracks, [&](const rig::Track& track) { return !needed[track.joint]; });
  for (rig::Track& track : clip.tracks) {
    if (!needed[track.joint]->is_placed) track = {.joint = track.joint, .rotation = std::move(track.rotation)};
  }
}

MuscleClip to_muscles(const rig::Skeleton& skeleton, const rig::Clip& clip, const Avatar& avatar,
                      const Placement& placement, const std::stop_token& stop) {
  MuscleClip result{.frame_rate = clip.frame_rate, .frame_count = clip.frame_count};
  const KernelSkeleton needed(skeleton, avatar);
  rig::BlockSampler sampler(skeleton, clip, needed.originals);
  KernelJob job{.avatar = &avatar, .placement = placement, .joints = needed.joints};
  std::vector<std::pair<std::vector<float>*, float**>> outputs;
  for (const size_t curve : written_curves(avatar)) outputs.emplace_back(&result.curves[curve], &job.curves[curve]);
  for (size_t i = 0; i < 3 * k_landmarks.size(); ++i)
    outputs.emplace_back(&result.landmarks[i / 3][i % 3], &job.landmarks[i / 3][i % 3]);

  for (const auto& [values, place] : outputs) values->resize(rig::padded(clip.frame_count));
  for (size_t first = 0; first < clip.frame_count; first += rig::k_block_frames) {
    throw_if_cancelled(stop);
    job.frame_count = std::min(rig::k_block_frames, clip.frame_count - first);
    job.blocks = sampler.load(first, job.frame_count);
    for (const auto& [values, place] : outputs) *place = &(*values)[first];
    run_kernel(job);
  }
  for (const auto& [values, place] : outputs) values->resize(clip.frame_count);

  for (size_t curve = 0; curve < k_first_muscle_curve; curve += k_curves_a_transform) {
    rig::keep_one_hemisphere(std::span(result.curves).subspan(curve + 3).first<4>());
  }
  // Like Unity, leave out translations of no account: here, under a twentieth of a millimetre.
  for (std::vector<float>& values : std::span(result.curves).subspan(k_curve_count)) {
    if (std::ranges::all_of(values, [](float value) { return std::abs(value) < 5e-5F; })) values.clear();
  }
  return result;
}

float curve_tolerance(size_t curve, const rig::Tolerance& tolerance, const AvatarSettings& settings) {
  constexpr double k_margin = 0.99;  // For single-precision arithmetic, here and in Unity.
  if (curve >= k_first_muscle_curve && curve < k_curve_count) {
    const auto [least, most] = settings.limits[curve - k_first_muscle_curve];
    return static_cast<float>(k_margin * tolerance.degrees / std::max({-least, most, 1.0}));
  }
  if (curve >= k_curve_count || curve % k_curves_a_transform < 3) {
    return static_cast<float>(k_margin * tolerance.millimetres / 1000 / std::numbers::sqrt3);
  }
  // An error of e in each of four components moves a quaternion by 2e, which is a rotation of 4e radians.
  return static_cast<float>(k_margin * tolerance.degrees * std::numbers::pi / 180 / 4);
}

}  // namespace sinew::humanoid
