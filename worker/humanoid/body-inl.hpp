// What the kernels of both directions share. Compiled once for each Highway target, hence the guard.
#if defined(SINEW_BODY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_BODY_INL
#undef SINEW_BODY_INL
#else
#define SINEW_BODY_INL
#endif

#include "worker/humanoid/avatar.hpp"
#include "worker/rig/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::humanoid::HWY_NAMESPACE {

using namespace rig::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace): this target's vector maths

// Unity's twist about x and swing about y and z, each as the tangent of half its angle.
HWY_INLINE Rotations from_tangents(const Vectors& t) {
  return unit(Rotations{t.x, t.y + t.x * t.z, t.z - t.x * t.y, splat(1)});
}

// The usual matrix-to-quaternion formula, on a matrix that Unity leaves slightly shrunken on a twisted torso.
inline Rotations body_orientation(const Vectors& across, const Vectors& up) {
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

// The mapped bones of a figure in model space.
struct alignas(64) Body {
  explicit Body(const Avatar& figure) : avatar(figure) {}

  HWY_INLINE Rotations pre(Bone bone) const { return broadcast(avatar.bones[bone].pre); }
  HWY_INLINE Rotations neutral_frame(Bone bone) const { return frames[avatar.bones[bone].parent] * pre(bone); }

  HWY_INLINE Vectors centre_of_mass() const {
    Vectors centre = broadcast(rig::Vec3(0));
    for (const Bone bone : avatar.massive_bones)
      centre = centre + positions[bone] * broadcast(avatar.bones[bone].mass_share);
    return centre;
  }

  // RootQ. The formula is not invariant under rotation, so it is applied with the hips turned back to the T-pose.
  HWY_INLINE Rotations orientation() const {
    const Rotations turn = frames[hips] * inverse(broadcast(avatar.bones[hips].frame));
    const Vectors left = positions[left_upper_arm] + positions[left_upper_leg];
    const Vectors right = positions[right_upper_arm] + positions[right_upper_leg];
    const Vectors top = positions[left_upper_arm] + positions[right_upper_arm];
    const Vectors bottom = positions[left_upper_leg] + positions[right_upper_leg];
    const Rotations body = body_orientation(inverse(turn) * (right - left), inverse(turn) * (top - bottom));
    return unit(turn * body * inverse(broadcast(avatar.body_orientation)));
  }

  // From a foot's ankle to its sole, and nothing for any other bone.
  HWY_INLINE Vectors to_sole(Bone bone, const Rotations& frame) const {
    return x_axis(frame) * broadcast(bone == left_foot || bone == right_foot ? avatar.position(bone).y : 0);
  }

  std::array<Rotations, k_bone_count> frames;   // Muscle frames. Changing one never moves another.
  std::array<Vectors, k_bone_count> positions;  // Of the bones with mass, relative to the hips.
  const Avatar& avatar;
};

}  // namespace sinew::humanoid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
