// A limb's pole, weight and soft reach, around the two-bone solver. Compiled once for each Highway target.
#if defined(SINEW_REACH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_REACH_INL
#undef SINEW_REACH_INL
#else
#define SINEW_REACH_INL
#endif

#include "worker/procedural/crowd-inl.hpp"
#include "worker/rig/two_bone-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::procedural::HWY_NAMESPACE {

// All in one space.
struct Reaching {
  Vectors upper;  // The two bones.
  Vectors lower;
  Vectors goal;  // From the limb's start.
  Vectors pole;  // May be zero.
  Vectors bend;  // Where the middle of a straight limb goes.
  Floats weight;
  Floats softness;
};

// Within `softness` of its full length the limb nears that length ever more slowly, much as 1 - exp(-x) nears 1.
HWY_INLINE Vectors softened(const Vectors& goal, Floats length, Floats softness) {
  const Floats distance = hn::Sqrt(dot(goal, goal));
  const Floats width = length * softness;
  const Floats beyond = distance - (length - width);
  Floats left = width / hn::Max(width + beyond * splat(0.25F), splat(1e-30F));
  left = left * left;
  return select(hn::Gt(beyond, splat(0)), goal * ((length - width * left * left) / hn::Max(distance, splat(1e-30F))),
                goal);
}

HWY_INLINE TwoBoneTurns reach(const Reaching& limb) {
  const Floats upper_length = hn::Sqrt(dot(limb.upper, limb.upper));
  const Floats lower_length = hn::Sqrt(dot(limb.lower, limb.lower));
  Vectors end = limb.upper + limb.lower;
  Vectors target = end + (softened(limb.goal, upper_length + lower_length, limb.softness) - end) * limb.weight;

  // A bent limb shows its own hinge. That of a nearly straight one is noise, so the known one takes over.
  Vectors shown = cross(limb.upper, limb.lower);
  const Floats doubt =
      hn::Max(splat(0.5F) * upper_length * lower_length - splat(2) * hn::Sqrt(dot(shown, shown)), splat(0));
  Vectors hinge = unit(shown + unit(cross(limb.bend, limb.upper)) * doubt);
  TwoBoneTurns turns = rig::HWY_NAMESPACE::solve(TwoBones{limb.upper, limb.lower, hinge, target});

  Rotations none = broadcast(rig::k_identity);
  Vectors line = unit(target);
  Vectors wanted = limb.pole - line * dot(limb.pole, line);
  const Flags has_pole = hn::Gt(dot(wanted, wanted), dot(limb.pole, limb.pole) * splat(1e-8F));
  if (!hn::AllFalse(Tag(), has_pole)) {
    Vectors knee = cross(line, turns.upper * hinge);
    const Floats sine = dot(cross(knee, wanted), line);
    const Floats cosine = dot(knee, wanted);
    const Floats size = hn::Sqrt(sine * sine + cosine * cosine);
    // Of the two forms of the half angle, the one that does not cancel.
    const Flags is_near = hn::Ge(cosine, splat(0));
    Vectors axis = line * hn::IfThenElse(is_near, sine, hn::CopySignToAbs(size - cosine, sine));
    Rotations whole = unit(Rotations{axis.x, axis.y, axis.z, hn::IfThenElse(is_near, size + cosine, hn::Abs(sine))});
    Rotations twist = select(hn::And(has_pole, hn::Gt(size, splat(0))), blend(none, whole, limb.weight), none);
    turns = {twist * turns.upper, twist * turns.lower};
  }
  const Flags is_on = hn::And(hn::Gt(limb.weight, splat(0)), hn::Gt(dot(hinge, hinge) * dot(line, line), splat(0.5F)));
  return {select(is_on, turns.upper, none), select(is_on, turns.lower, none)};
}

}  // namespace sinew::procedural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
