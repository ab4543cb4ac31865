// The steps, and why each is there, are set out in docs/humanoid.md.
#include "worker/humanoid/kernel.hpp"

#include <cmath>
#include <memory>

#include "worker/rig/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/humanoid/kernel.cpp"
#include <hwy/foreach_target.h>

#include "worker/humanoid/body-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::humanoid::HWY_NAMESPACE {
namespace {

// `frame`, tipped so that it points where `target` points.
HWY_INLINE Rotations align(const Rotations& frame, const Rotations& target) {
  return arc(x_axis(frame), x_axis(target)) * frame;
}

// The solver stays with tangents, so that an arc tangent is taken only once a muscle.
HWY_INLINE Vectors to_tangents(const Rotations& q) {
  const Floats w = hn::CopySignToAbs(hn::Max(hn::Abs(q.w), splat(1e-7F)), q.w);
  const Floats scale = splat(1) / (w * w + q.x * q.x);
  return {q.x / w, (q.y * w - q.x * q.z) * scale, (q.z * w + q.x * q.y) * scale};
}

enum class Axis : uint8_t { twist, side };

// A joint in model space. Positions below the hips are relative to them, which keeps precision far from the origin.
struct alignas(64) JointState {
  Rotations rotation;
  Space space;
  Vectors rigid_position;  // With the clip's rotations but the T-pose's bone lengths.
};

// Converts one vector's worth of frames at a time.
class alignas(64) Solver : Body {
 public:
  Solver(const KernelJob& job, JointState* joints) : Body(*job.avatar), m_job(job), m_joints(joints) {}

  void convert(size_t first_frame) {
    m_first_frame = first_frame;
    pose_source();
    for (const Side side : k_sides) {
      if (avatar.map.has(on_side(left_shoulder, side))) drop_shoulder_twist(side);
    }
    for (const Limb& limb : k_limbs) make_hinge(limb);
    if (avatar.settings.has_translation_dof) {
      write_translations();
      for (const Limb& limb : k_limbs) move_twist_up(limb);
    } else {
      place_joints();
      for (const Limb& limb : k_limbs) {
        aim(limb, m_sources[limb.end]->rigid_position);
        move_twist_up(limb);
      }
      place_joints();
    }
    write_muscles();
    write_root_and_goals();
    write_landmarks();
  }

 private:
  void pose_source() {
    const Rotations placement = broadcast(m_job.placement.rotation);
    const Vectors zero = broadcast(rig::Vec3(0));
    const JointState world{placement, Space::of(broadcast(rig::Vec3(0, m_job.placement.lift, 0)), placement), zero};
    for (size_t i = 0; i < m_job.joints.size(); ++i) {
      const KernelJoint& joint = m_job.joints[i];
      JointState& state = m_joints[i];
      pose_joint(joint, m_job.blocks[i], joint.parent == rig::k_no_joint ? world : m_joints[joint.parent], state);
      if (!joint.bone) continue;

      const Bone bone = *joint.bone;
      m_sources[bone] = &state;
      frames[bone] = m_source_frames[bone] = state.rotation * broadcast(avatar.bones[bone].post);
      if (bone != hips) continue;
      m_hips_position = state.space.origin;
      state.space.origin = state.rigid_position = positions[hips] = zero;
    }
  }

  void pose_joint(const KernelJoint& joint, const rig::JointBlock& block, const JointState& parent,
                  JointState& state) const {
    const Rotations local = unit(reflected(load(block.rotation, m_first_frame), broadcast(rig::Vec3(1, -1, -1))));
    state.rotation = parent.rotation * reflected(local, broadcast(joint.reflection_signs));
    if (!joint.is_placed) return;
    const Vectors translation = load(block.translation, m_first_frame);
    state.space = parent.space.child({hn::Neg(translation.x), translation.y, translation.z}, local,
                                     load(block.scale, m_first_frame));
    state.rigid_position = parent.rigid_position + parent.rotation * broadcast(joint.t_pose_offset);
  }

  HWY_INLINE Vectors tangents(Bone bone) const { return to_tangents(inverse(neutral_frame(bone)) * frames[bone]); }

  void drop_rotation(Bone bone, Axis axis) {
    Vectors t = tangents(bone);
    (axis == Axis::twist ? t.x : t.y) = splat(0);
    frames[bone] = neutral_frame(bone) * from_tangents(t);
  }

  void drop_shoulder_twist(Side side) {
    const Bone shoulder = on_side(left_shoulder, side);
    const Bone upper = arm(side).upper;
    drop_rotation(shoulder, Axis::twist);
    const Rotations carried = frames[shoulder] * inverse(m_source_frames[shoulder]) * m_source_frames[upper];
    frames[upper] = align(carried, m_source_frames[upper]);
  }

  // Rolls the parent about its own length until the child has no rotation about `axis`. Near a straight limb this does
  // not converge, and Unity's result is the unconverged one, so the number of rounds is part of the definition.
  void roll_parent(Bone child, Axis axis, int rounds) {
    constexpr float k_settled = 0.00087266485F;  // tan(0.1 degrees / 2)
    Rotations& parent = frames[avatar.bones[child].parent];
    for (int round = 0; round < rounds; ++round) {
      Vectors t = tangents(child);
      Floats& unwanted = axis == Axis::twist ? t.x : t.y;
      const Flags unsettled = hn::Gt(hn::Abs(unwanted), splat(k_settled));
      if (hn::AllFalse(Tag(), unsettled)) break;
      unwanted = splat(0);
      const Rotations implied = frames[child] * inverse(pre(child) * from_tangents(t));
      parent = select(unsettled, align(implied, parent), parent);
    }
  }

  void make_hinge(const Limb& limb) {
    roll_parent(limb.lower, Axis::side, 10);
    drop_rotation(limb.lower, Axis::side);
  }

  // Forward kinematics on the present frames, for the bones that have mass.
  void place_joints() {
    for (const Bone bone : std::span(avatar.massive_bones).subspan(1)) {
      const AvatarBone& own = avatar.bones[bone];
      positions[bone] = positions[own.parent] + frames[own.parent] * broadcast(own.offset);
    }
  }

  void aim(const Limb& limb, const Vectors& target) {
    const Vectors& start = positions[limb.upper];
    const Rotations turn = arc(unit(positions[limb.end] - start), unit(target - start));
    frames[limb.upper] = turn * frames[limb.upper];
    frames[limb.lower] = turn * frames[limb.lower];
  }

  // Hands and feet have no twist muscle.
  void move_twist_up(const Limb& limb) {
    Rotations& lower = frames[limb.lower];
    const Floats twist = to_tangents(inverse(lower) * frames[limb.end] * inverse(pre(limb.end))).x;
    lower = lower * from_tangents({twist, splat(0), splat(0)});
    roll_parent(limb.end, Axis::twist, 4);
  }

  HWY_INLINE void write(size_t curve, Floats value) const { store(value, m_job.curves[curve] + m_first_frame); }

  HWY_INLINE void write_muscle(const BoneInfo& bone, int axis, Floats tangent) const {
    constexpr double k_degrees_a_half_radian = 114.59155902616465;
    if (bone.muscles[axis] == k_no_muscle) return;
    const auto [least, most] = avatar.settings.limits[bone.muscles[axis]];
    const Floats degrees = atan(tangent) * broadcast(k_degrees_a_half_radian * bone.sign[axis]);
    // A muscle with no range on one side stays at 0 there.
    const Floats limit = hn::IfThenElse(hn::Lt(degrees, splat(0)), broadcast(least < -1e-3 ? -least : INFINITY),
                                        broadcast(most > 1e-3 ? most : INFINITY));
    write(k_first_muscle_curve + bone.muscles[axis], degrees / limit);
  }

  void write_muscles() const {
    for (const Bone bone : bones_parents_first()) {
      if (bone == hips || !avatar.map.has(bone)) continue;
      const BoneInfo& row = info(bone);
      const Vectors t = tangents(bone);
      write_muscle(row, 0, t.x);
      write_muscle(row, 1, t.y);
      write_muscle(row, 2, t.z);
    }
  }

  HWY_INLINE Vectors normalised(const Vectors& length) const { return length * broadcast(1 / avatar.human_scale()); }

  // The joints stay where the clip has them.
  void write_translations() {
    for (const Bone bone : std::span(avatar.massive_bones).subspan(1)) {
      const AvatarBone& own = avatar.bones[bone];
      positions[bone] = m_sources[bone]->space.origin;
      const Vectors offset = inverse(frames[own.parent]) * (positions[bone] - positions[own.parent]);
      store(normalised(offset - broadcast(own.offset)), &m_job.curves[translation_curve(bone)], m_first_frame);
    }
  }

  void write_transform(size_t index, const Vectors& position, const Rotations& rotation) const {
    store(normalised(position), &m_job.curves[index * k_curves_a_transform], m_first_frame);
    store(unit(rotation), &m_job.curves[index * k_curves_a_transform + 3], m_first_frame);
  }

  HWY_INLINE Vectors source_point(Bone bone) const {
    return m_sources[bone]->space.origin + to_sole(bone, m_source_frames[bone]);
  }

  void write_root_and_goals() const {
    const Vectors centre = centre_of_mass();
    const Rotations root = orientation();
    write_transform(0, m_hips_position + centre, root);
    for (size_t i = 0; i < k_limbs.size(); ++i) {
      const Bone end = k_limbs[i].end;
      write_transform(i + 1, inverse(root) * (source_point(end) - centre), inverse(root) * m_source_frames[end]);
    }
  }

  void write_landmarks() const {
    for (size_t i = 0; i < k_landmarks.size(); ++i) {
      store(normalised(m_hips_position + source_point(k_landmarks[i])), m_job.landmarks[i], m_first_frame);
    }
  }

  std::array<Rotations, k_bone_count> m_source_frames;
  Vectors m_hips_position;
  std::array<const JointState*, k_bone_count> m_sources{};
  const KernelJob& m_job;
  JointState* m_joints;
  size_t m_first_frame = 0;
};

}  // namespace

void convert_block(const KernelJob& job) {
  const std::unique_ptr<JointState[]> joints(new JointState[job.joints.size()]);  // NOLINT(*-c-arrays): not zeroed
  Solver solver(job, joints.get());
  for (size_t frame = 0; frame < job.frame_count; frame += k_lanes) solver.convert(frame);
}

rig::Quat orient_body(const rig::Vec3& across, const rig::Vec3& up) {
  const Rotations q = body_orientation(broadcast(across), broadcast(up));
  return {hn::GetLane(q.w), hn::GetLane(q.x), hn::GetLane(q.y), hn::GetLane(q.z)};
}

}  // namespace sinew::humanoid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::humanoid {

HWY_EXPORT(convert_block);
HWY_EXPORT(orient_body);

void run_kernel(const KernelJob& job) { HWY_DYNAMIC_DISPATCH(convert_block)(job); }

rig::Quat t_pose_orientation(const Avatar& avatar) {
  const auto sum = [&](Bone a, Bone b) { return avatar.position(a) + avatar.position(b); };
  return HWY_DYNAMIC_DISPATCH(orient_body)(sum(right_upper_arm, right_upper_leg) - sum(left_upper_arm, left_upper_leg),
                                           sum(left_upper_arm, right_upper_arm) - sum(left_upper_leg, right_upper_leg));
}

}  // namespace sinew::humanoid
#endif
