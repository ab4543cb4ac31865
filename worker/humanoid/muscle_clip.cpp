#include "worker/humanoid/muscle_clip.hpp"

#include <algorithm>
#include <numbers>

#include "worker/base/cancellation.hpp"
#include "worker/rig/sampling.hpp"
#include "worker/rig/simd.hpp"

namespace sinew::humanoid {
namespace {

std::vector<std::optional<KernelJoint>> needed_joints(const rig::Skeleton& skeleton, const BoneMap& map) {
  std::vector<std::optional<KernelJoint>> needed(skeleton.size());
  for (const Bone bone : bones_parents_first()) {
    const bool is_goal = std::ranges::any_of(k_limbs, [&](const Limb& limb) { return limb.end == bone; });
    for (int joint = map[bone]; joint != rig::k_no_joint; joint = skeleton[joint].parent) {
      if (!needed[joint]) needed[joint].emplace();
      if (joint == map[bone]) needed[joint]->bone = bone;
      needed[joint]->leads_to_goal |= is_goal;
    }
  }
  return needed;
}

// The part of a skeleton that the kernel needs, and a block of its frames.
class KernelInput {
 public:
  KernelInput(const rig::Skeleton& skeleton, const rig::Clip& clip, const Avatar& avatar) : m_clip(clip) {
    const std::vector<std::optional<KernelJoint>> needed = needed_joints(skeleton, avatar.map);
    const std::vector<rig::Vec3> signs = rig::reflection_signs(skeleton, rig::rest_pose(skeleton));
    m_slot_of_joint.assign(skeleton.size(), rig::k_no_joint);
    m_blocks.reserve(std::ranges::count_if(needed, [](const auto& joint) { return joint.has_value(); }));
    for (size_t joint = 0; joint < skeleton.size(); ++joint) {
      if (!needed[joint]) continue;
      m_slot_of_joint[joint] = static_cast<int>(m_joints.size());
      KernelJoint& entry = m_joints.emplace_back(*needed[joint]);
      entry.reflection_signs = signs[joint];
      if (const int parent = skeleton[joint].parent; parent != rig::k_no_joint) {
        const rig::WorldJoint& above = avatar.t_pose[parent];
        entry.parent = m_slot_of_joint[parent];
        entry.t_pose_offset = rig::inverse(above.rotation) * (avatar.t_pose[joint].position - above.position);
      }
      fill(m_blocks.emplace_back(), skeleton[joint].rest);
    }
  }

  void load(size_t first_frame, size_t count) {
    std::array<double, k_block_frames> times{};
    for (size_t i = 0; i < count; ++i) times[i] = m_clip.time_of(first_frame + i);
    const auto sample = [&]<size_t N>(const rig::Channel& channel, std::array<JointBlock::Lane, N>& lanes) {
      if (!channel.has_keys() || (first_frame > 0 && channel.times->size() == 1)) return;
      std::array<float*, 4> out{};
      for (size_t c = 0; c < N; ++c) out[c] = lanes[c].data();
      rig::sample(channel, {times.data(), count}, out);
    };
    for (const rig::Track& track : m_clip.tracks) {
      const int slot = m_slot_of_joint[track.joint];
      if (slot == rig::k_no_joint) continue;
      sample(track.rotation, m_blocks[slot].rotation);
      if (!m_joints[slot].leads_to_goal) continue;
      sample(track.translation, m_blocks[slot].translation);
      sample(track.scale, m_blocks[slot].scale);
    }
  }

  std::span<const KernelJoint> joints() const { return m_joints; }
  std::span<const JointBlock> blocks() const { return m_blocks; }

 private:
  static void fill(JointBlock& block, const rig::Transform& rest) {
    for (int c = 0; c < 3; ++c) {
      block.translation[c].fill(static_cast<float>(rest.translation[c]));
      block.scale[c].fill(static_cast<float>(rest.scale[c]));
    }
    const std::array rotation = {rest.rotation.x, rest.rotation.y, rest.rotation.z, rest.rotation.w};
    for (int c = 0; c < 4; ++c) block.rotation[c].fill(static_cast<float>(rotation[c]));
  }

  const rig::Clip& m_clip;
  std::vector<int> m_slot_of_joint;
  std::vector<KernelJoint> m_joints;
  std::vector<JointBlock> m_blocks;
};

// Unity interpolates each component by itself, so a change of sign would take the long way round.
void keep_one_hemisphere(std::span<std::vector<float>, 4> q) {
  std::array<float, 4> previous = {0, 0, 0, 1};
  for (size_t frame = 0; frame < q[0].size(); ++frame) {
    float dot = 0;
    for (size_t c = 0; c < 4; ++c) dot += previous[c] * q[c][frame];
    for (size_t c = 0; c < 4; ++c) previous[c] = q[c][frame] = dot < 0 ? -q[c][frame] : q[c][frame];
  }
}

std::vector<size_t> written_curves(const BoneMap& map) {
  std::vector<size_t> curves;
  for (size_t curve = 0; curve < k_first_muscle_curve; ++curve) curves.push_back(curve);
  for (const Bone bone : bones_parents_first()) {
    for (const int muscle : info(bone).muscles) {
      if (map.has(bone) && muscle != k_no_muscle) curves.push_back(k_first_muscle_curve + muscle);
    }
  }
  return curves;
}

}  // namespace

void drop_unused_keys(const rig::Skeleton& skeleton, const BoneMap& map, rig::Clip& clip) {
  const std::vector<std::optional<KernelJoint>> needed = needed_joints(skeleton, map);
  std::erase_if(clip.tracks, [&](const rig::Track& track) { return !needed[track.joint]; });
  for (rig::Track& track : clip.tracks) {
    if (!needed[track.joint]->leads_to_goal) track = {.joint = track.joint, .rotation = std::move(track.rotation)};
  }
}

MuscleClip to_muscles(const rig::Skeleton& skeleton, const rig::Clip& clip, const Avatar& avatar,
                      const Placement& placement, const std::stop_token& stop) {
  MuscleClip result{.frame_rate = clip.frame_rate, .frame_count = clip.frame_count};
  const std::vector<size_t> written = written_curves(avatar.map);
  for (const size_t curve : written) result.curves[curve].resize(rig::padded(clip.frame_count));

  KernelInput input(skeleton, clip, avatar);
  KernelJob job{.avatar = &avatar, .placement = placement, .joints = input.joints(), .blocks = input.blocks()};
  for (size_t first = 0; first < clip.frame_count; first += k_block_frames) {
    throw_if_cancelled(stop);
    job.frame_count = std::min(k_block_frames, clip.frame_count - first);
    for (const size_t curve : written) job.curves[curve] = &result.curves[curve][first];
    input.load(first, job.frame_count);
    run_kernel(job);
  }

  for (const size_t curve : written) result.curves[curve].resize(clip.frame_count);
  for (size_t curve = 0; curve < k_first_muscle_curve; curve += k_curves_a_transform) {
    keep_one_hemisphere(std::span(result.curves).subspan(curve + 3).first<4>());
  }
  return result;
}

float curve_tolerance(size_t curve, const Tolerance& tolerance) {
  constexpr double k_margin = 0.99;  // For single-precision arithmetic, here and in Unity.
  if (curve >= k_first_muscle_curve) {
    const MuscleInfo& muscle = muscle_info(curve - k_first_muscle_curve);
    return static_cast<float>(k_margin * tolerance.degrees / std::max(-muscle.min_degrees, muscle.max_degrees));
  }
  if (curve % k_curves_a_transform < 3) {
    return static_cast<float>(k_margin * tolerance.millimetres / 1000 / std::numbers::sqrt3);
  }
  // An error of e in each of four components moves a quaternion by 2e, which is a rotation of 4e radians.
  return static_cast<float>(k_margin * tolerance.degrees * std::numbers::pi / 180 / 4);
}

}  // namespace sinew::humanoid
