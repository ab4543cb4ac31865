// Two-bone inverse kinematics on a hinge. Compiled once for each Highway target, hence the guard.
#if defined(SINEW_TWO_BONE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_TWO_BONE_INL
#undef SINEW_TWO_BONE_INL
#else
#define SINEW_TWO_BONE_INL
#endif

#include "worker/rig/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::rig::HWY_NAMESPACE {

// All in one space.
struct TwoBones {
  Vectors upper;   // From the hip to the knee.
  Vectors lower;   // From the knee to the ankle.
  Vectors hinge;   // Of unit length. A positive turn about it bends the knee.
  Vectors target;  // From the hip.
};

// To be applied to each bone's rotation from the left.
struct TwoBoneTurns {
  Rotations upper, lower;
};

// Bends the knee until the limb is as long as the target is far, and then swings it there by the shortest arc. A target
// out of reach leaves the limb straight and pointing at it.
HWY_INLINE TwoBoneTurns solve(const TwoBones& limb) {
  const Floats upper_along = dot(limb.upper, limb.hinge);
  const Floats lower_along = dot(limb.lower, limb.hinge);
  Vectors upper_across = limb.upper - limb.hinge * upper_along;
  Vectors lower_across = limb.lower - limb.hinge * lower_along;
  const Floats wanted_product =
      (dot(limb.target, limb.target) - dot(limb.upper, limb.upper) - dot(limb.lower, limb.lower)) * splat(0.5F) -
      upper_along * lower_along;
  const Floats unclamped = wanted_product * inverse_length(dot(upper_across, upper_across)) *
                           inverse_length(dot(lower_across, lower_across));
  const Floats cosine = hn::Min(hn::Max(unclamped, splat(-0.999F)), splat(1));
  Vectors straight = unit(upper_across);
  Vectors bent = straight * cosine + cross(limb.hinge, straight) * hn::Sqrt(splat(1) - cosine * cosine);
  Rotations bend = arc(unit(lower_across), bent);
  Rotations swing = arc(unit(limb.upper + bend * limb.lower), unit(limb.target));
  return {swing, swing * bend};
}

}  // namespace sinew::rig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
