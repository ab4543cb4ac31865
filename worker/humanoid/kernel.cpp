// The steps, and why each is there, are set out in docs/humanoid.md.
#include "worker/humanoid/kernel.hpp"

#include <memory>

#include "worker/rig/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/humanoid/kernel.cpp"
#include <hwy/foreach_target.h>

#include "worker/rig/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::humanoid::HWY_NAMESPACE {
namespace {

using namespace rig::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace): this target's vector maths

HWY_INLINE Floats broadcast(double value) { return splat(static_cast<float>(value)); }
HWY_INLINE Vectors broadcast(const rig::Vec3& v) { return {broadcast(v.x), broadcast(v.y), broadcast(v.z)}; }

HWY_INLINE Rotations broadcast(const rig::Quat& q) {
  return {broadcast(q.x), broadcast(q.y), broadcast(q.z), broadcast(q.w)};
}

HWY_INLINE Vectors x_axis(const Rotations& q) {
  const Floats two = splat(2);
  return {splat(1) - two * (q.y * q.y + q.z * q.z), two * (q.x * q.y + q.z * q.w), two * (q.x * q.z - q.y * q.w)};
}

// `frame`, tipped so that it points where `target` points.
HWY_INLINE Rotations align(const Rotations& frame, const Rotations& target) {
  return arc(x_axis(frame), x_axis(target)) * frame;
}

// Unity's twist about x and swing about y and z, each as the tangent of half its angle. The solver stays in this form,
// so that an arc tangent is taken only once a muscle.
HWY_INLINE Vectors to_tangents(const Rotations& q) {
  const Floats w = hn::CopySignToAbs(hn::Max(hn::Abs(q.w), splat(1e-7F)), q.w);
  const Floats scale = splat(1) / (w * w + q.x * q.x);
  return {q.x / w, (q.y * w - q.x * q.z) * scale, (q.z * w + q.x * q.y) * scale};
}

HWY_INLINE Rotations from_tangents(const Vectors& t) {
  return unit(Rotations{t.x, t.y + t.x * t.z, t.z - t.x * t.y, splat(1)});
}

// The usual matrix-to-quaternion formula, on a matrix that Unity leaves slightly shrunken on a twisted torso.
Rotations body_orientation(const Vectors& across, const Vectors& up) {
  const Vectors y = unit(up);
  const Vectors z = cross(unit(across), y);
  const Vectors x = cross(y, z);
  const Floats one = splat(1);
  const Rotations by_x{one + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y};
  const Rotations by_y{x.y + y.x, one - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
  const Rotations by_z{z.x + x.z, y.z + z.y, one - x.x - y.y + z.z, x.y - y.x};
  const Rotations by_w{y.z - z.y, z.x - x.z, x.y - y.x, one + x.x + y.y + z.z};
  const Rotations by_xy = select(hn::Ge(by_x.x, by_y.y), by_x, by_y);
  const Rotations by_zw = select(hn::Ge(by_w.w, by_z.z), by_w, by_z);
  return unit(select(hn::Ge(hn::Max(by_w.w, by_z.z), hn::Max(by_x.x, by_y.y)), by_zw, by_xy));
}

enum class Axis : uint8_t { twist, side };

// A joint in model space. Positions below the hips are relative to them, which keeps precision far from the origin.
struct alignas(64) JointState {
  Rotations rotation;
  Vectors position;
  Vectors rigid_position;  // With the clip's rotations but the T-pose's bone lengths.
  Vectors x, y, z;         // The scaled axes.

  HWY_INLINE Vectors apply(const Vectors& v) const { return x * v.x + y * v.y + z * v.z; }
};

// Converts one vector's worth of frames at a time.
class alignas(64) Solver {
 public:
  Solver(const KernelJob& job, JointState* joints) : m_job(job), m_avatar(*job.avatar), m_joints(joints) {}

  void convert(size_t first_frame) {
    m_first_frame = first_frame;
    pose_source();
    for (const Side side : k_sides) {
      if (m_avatar.map.has(on_side(left_shoulder, side))) drop_shoulder_twist(side);
    }
    for (const Limb& limb : k_limbs) make_hinge(limb);
    place_joints();
    for (size_t i = 0; i < k_limbs.size(); ++i) {
      aim(k_limbs[i], m_goals[i]->rigid_position);
      move_twist_up(k_limbs[i]);
    }
    place_joints();
    write_muscles();
    write_root_and_goals();
  }

 private:
  void pose_source() {
    const Rotations placement = broadcast(m_job.placement.rotation);
    const Vectors zero = broadcast(rig::Vec3(0));
    const JointState world{placement,
                           broadcast(rig::Vec3(0, m_job.placement.lift, 0)),
                           zero,
                           placement * broadcast(rig::k_x_axis),
                           placement * broadcast(rig::k_y_axis),
                           placement * broadcast(rig::k_z_axis)};
    for (size_t i = 0; i < m_job.joints.size(); ++i) {
      const KernelJoint& joint = m_job.joints[i];
      JointState& state = m_joints[i];
      pose_joint(joint, m_job.blocks[i], joint.parent == rig::k_no_joint ? world : m_joints[joint.parent], state);
      if (!joint.bone) continue;

      const Bone bone = *joint.bone;
      m_frames[bone] = m_source_frames[bone] = state.rotation * broadcast(m_avatar.bones[bone].post);
      if (bone == hips) {
        m_hips_position = state.position;
        state.position = state.rigid_position = zero;
      }
      for (size_t limb = 0; limb < k_limbs.size(); ++limb) {
        if (bone == k_limbs[limb].end) m_goals[limb] = &state;
      }
    }
  }

  void pose_joint(const KernelJoint& joint, const JointBlock& block, const JointState& parent,
                  JointState& state) const {
    const size_t at = m_first_frame;
    const Rotations local = unit(Rotations{load(&block.rotation[0][at]), hn::Neg(load(&block.rotation[1][at])),
                                           hn::Neg(load(&block.rotation[2][at])), load(&block.rotation[3][at])});
    const Vectors signs = broadcast(joint.reflection_signs);
    state.rotation = parent.rotation * Rotations{local.x * signs.x, local.y * signs.y, local.z * signs.z, local.w};
    if (!joint.leads_to_goal) return;

    const Vectors translation{hn::Neg(load(&block.translation[0][at])), load(&block.translation[1][at]),
                              load(&block.translation[2][at])};
    const Vectors x = x_axis(local);
    const Vectors y = local * broadcast(rig::k_y_axis);
    state.position = parent.position + parent.apply(translation);
    state.rigid_position = parent.rigid_position + parent.rotation * broadcast(joint.t_pose_offset);
    state.x = parent.apply(x) * load(&block.scale[0][at]);
    state.y = parent.apply(y) * load(&block.scale[1][at]);
    state.z = parent.apply(cross(x, y)) * load(&block.scale[2][at]);
  }

  HWY_INLINE Rotations pre(Bone bone) const { return broadcast(m_avatar.bones[bone].pre); }
  HWY_INLINE Rotations neutral_frame(Bone bone) const { return m_frames[m_avatar.bones[bone].parent] * pre(bone); }
  HWY_INLINE Vectors tangents(Bone bone) const { return to_tangents(inverse(neutral_frame(bone)) * m_frames[bone]); }

  void drop_rotation(Bone bone, Axis axis) {
    Vectors t = tangents(bone);
    (axis == Axis::twist ? t.x : t.y) = splat(0);
    m_frames[bone] = neutral_frame(bone) * from_tangents(t);
  }

  void drop_shoulder_twist(Side side) {
    const Bone shoulder = on_side(left_shoulder, side);
    const Bone upper = arm(side).upper;
    drop_rotation(shoulder, Axis::twist);
    const Rotations carried = m_frames[shoulder] * inverse(m_source_frames[shoulder]) * m_source_frames[upper];
    m_frames[upper] = align(carried, m_source_frames[upper]);
  }

  // Rolls the parent about its own length until the child has no rotation about `axis`. Near a straight limb this does
  // not converge, and Unity's result is the unconverged one, so the number of rounds is part of the definition.
  void roll_parent(Bone child, Axis axis, int rounds) {
    constexpr float k_settled = 0.00087266485F;  // tan(0.1 degrees / 2)
    Rotations& parent = m_frames[m_avatar.bones[child].parent];
    for (int round = 0; round < rounds; ++round) {
      Vectors t = tangents(child);
      Floats& unwanted = axis == Axis::twist ? t.x : t.y;
      const Flags unsettled = hn::Gt(hn::Abs(unwanted), splat(k_settled));
      if (hn::AllFalse(Tag(), unsettled)) break;
      unwanted = splat(0);
      const Rotations implied = m_frames[child] * inverse(pre(child) * from_tangents(t));
      parent = select(unsettled, align(implied, parent), parent);
    }
  }

  void make_hinge(const Limb& limb) {
    roll_parent(limb.lower, Axis::side, 10);
    drop_rotation(limb.lower, Axis::side);
  }

  // Forward kinematics on the present frames, for the bones that have mass.
  void place_joints() {
    m_positions[hips] = broadcast(rig::Vec3(0));
    for (const Bone bone : bones_parents_first()) {
      const AvatarBone& own = m_avatar.bones[bone];
      if (bone == hips || !m_avatar.map.has(bone) || info(bone).mass == 0) continue;
      m_positions[bone] = m_positions[own.parent] + m_frames[own.parent] * broadcast(own.offset);
    }
  }

  void aim(const Limb& limb, const Vectors& target) {
    const Vectors& start = m_positions[limb.upper];
    const Rotations turn = arc(unit(m_positions[limb.end] - start), unit(target - start));
    m_frames[limb.upper] = turn * m_frames[limb.upper];
    m_frames[limb.lower] = turn * m_frames[limb.lower];
  }

  // Hands and feet have no twist muscle.
  void move_twist_up(const Limb& limb) {
    Rotations& lower = m_frames[limb.lower];
    const Floats twist = to_tangents(inverse(lower) * m_frames[limb.end] * inverse(pre(limb.end))).x;
    lower = lower * from_tangents({twist, splat(0), splat(0)});
    roll_parent(limb.end, Axis::twist, 4);
  }

  HWY_INLINE void write(size_t curve, Floats value) const { store(value, m_job.curves[curve] + m_first_frame); }

  HWY_INLINE void write_muscle(const BoneInfo& bone, int axis, Floats tangent) const {
    constexpr double k_degrees_a_half_radian = 114.59155902616465;
    if (bone.muscles[axis] == k_no_muscle) return;
    const MuscleInfo& muscle = muscle_info(bone.muscles[axis]);
    const Floats degrees = atan(tangent) * broadcast(k_degrees_a_half_radian * bone.sign[axis]);
    const Floats limit =
        hn::IfThenElse(hn::Lt(degrees, splat(0)), broadcast(-muscle.min_degrees), broadcast(muscle.max_degrees));
    write(k_first_muscle_curve + bone.muscles[axis], degrees / limit);
  }

  void write_muscles() const {
    for (const Bone bone : bones_parents_first()) {
      if (bone == hips || !m_avatar.map.has(bone)) continue;
      const BoneInfo& row = info(bone);
      const Vectors t = tangents(bone);
      write_muscle(row, 0, t.x);
      write_muscle(row, 1, t.y);
      write_muscle(row, 2, t.z);
    }
  }

  void write_transform(size_t index, const Vectors& position, const Rotations& rotation) const {
    const Vectors t = position * broadcast(1 / m_avatar.human_scale());
    const Rotations q = unit(rotation);
    size_t curve = index * k_curves_a_transform;
    write(curve++, t.x);
    write(curve++, t.y);
    write(curve++, t.z);
    write(curve++, q.x);
    write(curve++, q.y);
    write(curve++, q.z);
    write(curve, q.w);
  }

  void write_root_and_goals() const {
    Vectors centre = broadcast(rig::Vec3(0));
    for (const Bone bone : bones_parents_first()) {
      const double share = m_avatar.bones[bone].mass_share;
      if (share > 0) centre = centre + m_positions[bone] * broadcast(share);
    }

    // The formula is not invariant under rotation, so it is applied with the hips turned back to the T-pose.
    const Rotations turn = m_frames[hips] * inverse(broadcast(m_avatar.bones[hips].frame));
    const Vectors left = m_positions[left_upper_arm] + m_positions[left_upper_leg];
    const Vectors right = m_positions[right_upper_arm] + m_positions[right_upper_leg];
    const Vectors top = m_positions[left_upper_arm] + m_positions[right_upper_arm];
    const Vectors bottom = m_positions[left_upper_leg] + m_positions[right_upper_leg];
    const Rotations body = body_orientation(inverse(turn) * (right - left), inverse(turn) * (top - bottom));
    const Rotations root = unit(turn * body * inverse(broadcast(m_avatar.body_orientation)));
    write_transform(0, m_hips_position + centre, root);

    for (size_t i = 0; i < k_limbs.size(); ++i) {
      const Bone end = k_limbs[i].end;
      const double to_sole = end == left_foot || end == right_foot ? m_avatar.position(end).y : 0;
      const Vectors point = m_goals[i]->position + x_axis(m_source_frames[end]) * broadcast(to_sole);
      write_transform(i + 1, inverse(root) * (point - centre), inverse(root) * m_source_frames[end]);
    }
  }

  // Muscle frames in model space. Changing one never moves another.
  std::array<Rotations, k_bone_count> m_source_frames;
  std::array<Rotations, k_bone_count> m_frames;
  std::array<Vectors, k_bone_count> m_positions;  // Relative to the hips.
  Vectors m_hips_position;
  std::array<const JointState*, k_limbs.size()> m_goals{};
  const KernelJob& m_job;
  const Avatar& m_avatar;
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
