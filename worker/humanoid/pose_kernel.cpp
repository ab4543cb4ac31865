#include "worker/humanoid/pose_kernel.hpp"

#include <algorithm>

#include "worker/base/cancellation.hpp"
#include "worker/rig/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/humanoid/pose_kernel.cpp"
#include <hwy/foreach_target.h>

#include "worker/humanoid/body-inl.hpp"
#include "worker/rig/two_bone-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::humanoid::HWY_NAMESPACE {
namespace {

// Plays one vector's worth of frames, or of figures, at a time.
template <typename Curves>
class alignas(64) Player : Body {
 public:
  Player(const Curves& curves, const Avatar& figure, bool has_all_bones) : Body(figure), m_curves(curves) {
    for (const Bone bone : bones_parents_first()) {
      if (bone != hips && avatar.map.has(bone) && (has_all_bones || info(bone).mass > 0))
        m_bones[m_bone_count++] = bone;
    }
  }

  // The body is posed with its hips as in the T-pose. `m_turn` and `m_hips` then take it to where the root says.
  void pose(size_t frame) {
    m_frame = frame;
    frames[hips] = broadcast(avatar.bones[hips].frame);
    positions[hips] = broadcast(rig::Vec3(0));
    for (const Bone bone : std::span(m_bones).first(m_bone_count)) {
      const BoneInfo& row = info(bone);
      const AvatarBone& own = avatar.bones[bone];
      frames[bone] = neutral_frame(bone) *
                     from_tangents({tangent(degrees(row, 0)), tangent(degrees(row, 1)), tangent(degrees(row, 2))});
      Vectors offset = broadcast(own.offset);
      if (avatar.settings.has_translation_dof) offset = offset + length(translation_curve(bone));
      positions[bone] = positions[own.parent] + frames[own.parent] * offset;
    }
    m_centre = centre_of_mass();
    m_orientation = orientation();
    m_turn = rotation(3) * inverse(m_orientation);
    m_hips = length(0) - m_turn * m_centre;
  }

  // The body sinks, by a third of a leg at most, if a goal is otherwise out of reach.
  void reach_goals() {
    if (m_curves[goal_curve(Side::left)].empty() || m_curves[goal_curve(Side::right)].empty()) return;
    const Vectors down = inverse(m_turn) * broadcast(-rig::k_y_axis);
    std::array<Rotations, 2> feet;
    std::array<Vectors, 2> ankles;
    Floats drop = splat(0);
    for (const Side side : k_sides) {
      const auto [thigh, shin, foot] = leg(side);
      const auto i = static_cast<size_t>(side);
      feet[i] = m_orientation * rotation(goal_curve(side) + 3);
      ankles[i] = m_centre + m_orientation * length(goal_curve(side)) - to_sole(foot, feet[i]) - positions[thigh];
      const Floats reach = broadcast(glm::length(avatar.bones[shin].offset) + glm::length(avatar.bones[foot].offset));
      const Floats depth = dot(ankles[i], down);
      const Floats reachable_depth =
          hn::Sqrt(hn::Max(reach * reach - dot(ankles[i], ankles[i]) + depth * depth, splat(0)));
      drop = hn::Max(drop, hn::Min(depth - reachable_depth, reach / splat(3)));
    }
    m_hips.y = m_hips.y - drop;
    for (const Side side : k_sides)
      place_foot(side, ankles[static_cast<size_t>(side)] - down * drop, feet[static_cast<size_t>(side)]);
  }

  // Goes only part of the way, and leaves the positions of the legs' bones meaningless.
  void reach_goals(Floats weight) {
    const Flags is_off = hn::Le(weight, splat(0));
    if (hn::AllTrue(Tag(), is_off)) return;
    constexpr std::array k_moved = {left_upper_leg, right_upper_leg, left_lower_leg, right_lower_leg,
                                    left_foot,      right_foot,      left_toes,      right_toes};
    std::array<Rotations, k_moved.size()> before{};
    for (size_t i = 0; i < k_moved.size(); ++i) {
      if (avatar.map.has(k_moved[i])) before[i] = frames[k_moved[i]];
    }
    const Floats height = m_hips.y;
    reach_goals();
    m_hips.y = hn::IfThenElse(is_off, height, height + (m_hips.y - height) * weight);
    for (size_t i = 0; i < k_moved.size(); ++i) {
      if (avatar.map.has(k_moved[i]))
        frames[k_moved[i]] = select(is_off, before[i], blend(before[i], frames[k_moved[i]], weight));
    }
  }

  // `ankle` is relative to the hip joint.
  void place_foot(Side side, const Vectors& ankle, const Rotations& foot_frame) {
    const auto [thigh, shin, foot] = leg(side);
    // A knee's neutral pose is bent, about the model's X axis.
    const Vectors hinge = frames[thigh] * broadcast(rig::inverse(avatar.bones[thigh].frame) * rig::k_x_axis);
    const TwoBones limb{positions[shin] - positions[thigh], positions[foot] - positions[shin], hinge, ankle};
    const TwoBoneTurns turns = solve(limb);
    frames[thigh] = turns.upper * frames[thigh];
    frames[shin] = turns.lower * frames[shin];
    positions[shin] = positions[thigh] + turns.upper * limb.upper;
    positions[foot] = positions[shin] + turns.lower * limb.lower;
    if (const Bone toes = on_side(left_toes, side); avatar.map.has(toes))
      frames[toes] = foot_frame * inverse(frames[foot]) * frames[toes];
    frames[foot] = foot_frame;
  }

  void write(Landmarks& landmarks) const {
    for (size_t i = 0; i < k_landmarks.size(); ++i) {
      const Bone bone = k_landmarks[i];
      store((m_hips + m_turn * (positions[bone] + to_sole(bone, frames[bone]))) * broadcast(1 / avatar.human_scale()),
            landmarks[i], m_frame);
    }
  }

  // Each limb bone keeps only its share of its twist. Its child stays as it is, and so shows the rest.
  void write_bones(auto& bones) {
    for (size_t i = 0; i < k_limbs.size(); ++i) {
      const std::array<double, 2>& shares = i < 2 ? avatar.settings.leg_twist : avatar.settings.arm_twist;
      for (const auto& [bone, share] : {std::pair(k_limbs[i].upper, shares[0]), {k_limbs[i].lower, shares[1]}}) {
        const auto [sine, cosine] = half_angle(degrees(info(bone), 0) * broadcast(share - 1));
        frames[bone] = frames[bone] * Rotations{sine, splat(0), splat(0), cosine};
      }
    }
    store(m_hips, bones.hips, m_frame);
    store(unit(m_turn * frames[hips]), bones.frames[hips], m_frame);
    for (const Bone bone : std::span(m_bones).first(m_bone_count))
      store(unit(inverse(frames[avatar.bones[bone].parent]) * frames[bone]), bones.frames[bone], m_frame);
  }

 private:
  static size_t goal_curve(Side side) { return (1 + static_cast<size_t>(side)) * k_curves_a_transform; }

  HWY_INLINE Floats value(size_t curve) const {
    const auto& values = m_curves[curve];
    if (values.empty()) return splat(0);
    if (m_frame + k_lanes <= values.size()) return load(&values[m_frame]);
    std::array<float, rig::k_most_lanes> last{};
    std::copy(values.begin() + static_cast<ptrdiff_t>(m_frame), values.end(), last.begin());
    return load(last.data());
  }

  HWY_INLINE Vectors vector(size_t curve) const { return {value(curve), value(curve + 1), value(curve + 2)}; }
  HWY_INLINE Vectors length(size_t curve) const { return vector(curve) * broadcast(avatar.human_scale()); }

  HWY_INLINE Rotations rotation(size_t curve) const {
    const Vectors axis = vector(curve);
    const Floats w = value(curve + 3);
    return unit(
        Rotations{axis.x, axis.y, axis.z, hn::IfThenElse(hn::Gt(dot(axis, axis) + w * w, splat(1e-12F)), w, splat(1))});
  }

  HWY_INLINE Floats degrees(const BoneInfo& bone, int axis) const {
    if (bone.muscles[axis] == k_no_muscle) return splat(0);
    const Floats muscle = value(k_first_muscle_curve + bone.muscles[axis]);
    const auto [least, most] = avatar.settings.limits[bone.muscles[axis]];
    return muscle * hn::IfThenElse(hn::Lt(muscle, splat(0)), broadcast(-least * bone.sign[axis]),
                                   broadcast(most * bone.sign[axis]));
  }

  static HWY_INLINE Floats tangent(Floats angle) {
    const auto [sine, cosine] = half_angle(angle);
    return sine / hn::CopySignToAbs(hn::Max(hn::Abs(cosine), splat(1e-7F)), cosine);
  }

  Rotations m_orientation;
  Rotations m_turn;
  Vectors m_centre;
  Vectors m_hips;
  const Curves& m_curves;
  std::array<Bone, k_bone_count> m_bones{};  // Parents first.
  size_t m_bone_count = 0;
  size_t m_frame = 0;
};

}  // namespace

void play_frames(const MuscleClip& clip, const Avatar& avatar, FootIk foot_ik, Landmarks& landmarks, PlayedBones* bones,
                 const std::stop_token& stop) {
  Player player(clip.curves, avatar, bones != nullptr);
  for (size_t frame = 0; frame < clip.frame_count; frame += k_lanes) {
    throw_if_cancelled(stop);
    player.pose(frame);
    if (foot_ik == FootIk::on) player.reach_goals();
    player.write(landmarks);
    if (bones != nullptr) player.write_bones(*bones);
  }
}

void play_crowd(const Avatar& avatar, size_t count, Crowd& crowd) {
  Player player(crowd.curves, avatar, true);
  for (size_t figure = 0; figure < count; figure += k_lanes) {
    player.pose(figure);
    player.reach_goals(load(&crowd.foot_ik[figure]));
    player.write_bones(crowd);
  }
}

}  // namespace sinew::humanoid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::humanoid {

HWY_EXPORT(play_frames);
HWY_EXPORT(play_crowd);

void play(const Avatar& avatar, size_t count, Crowd& crowd) { HWY_DYNAMIC_DISPATCH(play_crowd)(avatar, count, crowd); }

Landmarks play(const MuscleClip& clip, const Avatar& avatar, FootIk foot_ik, PlayedBones* bones,
               const std::stop_token& stop) {
  Landmarks landmarks;
  const auto resize = [&](size_t size) {
    const auto resize_planes = [size](auto& planes) {
      for (std::vector<float>& plane : planes) plane.resize(size);
    };
    std::ranges::for_each(landmarks, resize_planes);
    if (bones == nullptr) return;
    resize_planes(bones->hips);
    for (const Bone bone : bones_parents_first()) {
      if (avatar.map.has(bone)) resize_planes(bones->frames[bone]);
    }
  };
  resize(rig::padded(clip.frame_count));
  HWY_DYNAMIC_DISPATCH(play_frames)(clip, avatar, foot_ik, landmarks, bones, stop);
  resize(clip.frame_count);
  return landmarks;
}

}  // namespace sinew::humanoid
#endif
