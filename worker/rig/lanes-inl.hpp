// Vectors and quaternions whose lanes are successive frames. Compiled once for each Highway target, hence the guard.
//
// Only operations that IEEE 754 defines exactly are used: no fused multiply-add, no approximate reciprocal, and none
// of Highway's own maths functions, which use both. That is why every target gives the same bits.
#if defined(SINEW_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_LANES_INL
#undef SINEW_LANES_INL
#else
#define SINEW_LANES_INL
#endif

#include "worker/rig/simd.hpp"

#include <hwy/highway.h>

#include <array>

#include "worker/rig/geometry.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::rig::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, k_most_lanes>;
using Floats = hn::Vec<Tag>;
using Flags = hn::Mask<Tag>;

inline constexpr size_t k_lanes = hn::MaxLanes(Tag());

HWY_INLINE Floats splat(float value) { return hn::Set(Tag(), value); }
HWY_INLINE Floats load(const float* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store(Floats value, float* to) { hn::StoreU(value, Tag(), to); }

// In hot code, locals of these structs are not const: GCC 12 keeps const ones in memory, and copies them in pieces.
struct Vectors {
  Floats x, y, z;
};

struct Rotations {
  Floats x, y, z, w;
};

HWY_INLINE Floats broadcast(double value) { return splat(static_cast<float>(value)); }
HWY_INLINE Vectors broadcast(const Vec3& v) { return {broadcast(v.x), broadcast(v.y), broadcast(v.z)}; }
HWY_INLINE Rotations broadcast(const Quat& q) {
  return {broadcast(q.x), broadcast(q.y), broadcast(q.z), broadcast(q.w)};
}

// From and to one array a component.
template <typename Plane>
HWY_INLINE Vectors load(const std::array<Plane, 3>& planes, size_t at) {
  return {load(&planes[0][at]), load(&planes[1][at]), load(&planes[2][at])};
}

template <typename Plane>
HWY_INLINE Rotations load(const std::array<Plane, 4>& planes, size_t at) {
  return {load(&planes[0][at]), load(&planes[1][at]), load(&planes[2][at]), load(&planes[3][at])};
}

template <typename Planes>
HWY_INLINE void store(const Vectors& v, Planes&& planes, size_t at) {
  store(v.x, &planes[0][at]);
  store(v.y, &planes[1][at]);
  store(v.z, &planes[2][at]);
}

template <typename Planes>
HWY_INLINE void store(const Rotations& q, Planes&& planes, size_t at) {
  store(Vectors{q.x, q.y, q.z}, planes, at);
  store(q.w, &planes[3][at]);
}

HWY_INLINE Vectors operator+(const Vectors& a, const Vectors& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HWY_INLINE Vectors operator-(const Vectors& a, const Vectors& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HWY_INLINE Vectors operator*(const Vectors& v, Floats s) { return {v.x * s, v.y * s, v.z * s}; }
HWY_INLINE Vectors scaled(const Vectors& v, const Vectors& s) { return {v.x * s.x, v.y * s.y, v.z * s.z}; }
HWY_INLINE Floats dot(const Vectors& a, const Vectors& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

HWY_INLINE Vectors cross(const Vectors& a, const Vectors& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Finite for zero, so that a degenerate pose gives a number.
HWY_INLINE Floats inverse_length(Floats squared) { return splat(1) / hn::Sqrt(hn::Max(squared, splat(1e-30F))); }
HWY_INLINE Vectors unit(const Vectors& v) { return v * inverse_length(dot(v, v)); }

HWY_INLINE Rotations unit(const Rotations& q) {
  const Floats s = inverse_length(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  return {q.x * s, q.y * s, q.z * s, q.w * s};
}

HWY_INLINE Rotations inverse(const Rotations& q) { return {hn::Neg(q.x), hn::Neg(q.y), hn::Neg(q.z), q.w}; }

HWY_INLINE Rotations operator*(const Rotations& a, const Rotations& b) {
  return {a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
          a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

HWY_INLINE Vectors operator*(const Rotations& q, const Vectors& v) {
  Vectors axis{q.x, q.y, q.z};
  Vectors twice = cross(axis, v) * splat(2);
  return v + twice * q.w + cross(axis, twice);
}

HWY_INLINE Rotations reflected(const Rotations& q, const Vectors& signs) {
  return {q.x * signs.x, q.y * signs.y, q.z * signs.z, q.w};
}

HWY_INLINE Vectors x_axis(const Rotations& q) {
  const Floats two = splat(2);
  return {splat(1) - two * (q.y * q.y + q.z * q.z), two * (q.x * q.y + q.z * q.w), two * (q.x * q.z - q.y * q.w)};
}

// A joint's place and scaled axes in the world.
struct alignas(64) Space {
  Vectors origin, x, y, z;

  static HWY_INLINE Space of(const Vectors& origin, const Rotations& rotation) {
    Vectors x = x_axis(rotation);
    Vectors y = rotation * broadcast(k_y_axis);
    return {origin, x, y, cross(x, y)};
  }

  HWY_INLINE Vectors apply(const Vectors& v) const { return x * v.x + y * v.y + z * v.z; }

  // The opposite, times the scale squared, where that is the same on each axis.
  HWY_INLINE Vectors unapply(const Vectors& v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }

  HWY_INLINE Space child(const Vectors& translation, const Rotations& rotation, const Vectors& scale) const {
    Space local = of(translation, rotation);
    return {origin + apply(translation), apply(local.x) * scale.x, apply(local.y) * scale.y, apply(local.z) * scale.z};
  }
};

HWY_INLINE Vectors select(Flags use_a, const Vectors& a, const Vectors& b) {
  return {hn::IfThenElse(use_a, a.x, b.x), hn::IfThenElse(use_a, a.y, b.y), hn::IfThenElse(use_a, a.z, b.z)};
}

HWY_INLINE Rotations select(Flags use_a, const Rotations& a, const Rotations& b) {
  return {hn::IfThenElse(use_a, a.x, b.x), hn::IfThenElse(use_a, a.y, b.y), hn::IfThenElse(use_a, a.z, b.z),
          hn::IfThenElse(use_a, a.w, b.w)};
}

HWY_INLINE Floats dot(const Rotations& a, const Rotations& b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
HWY_INLINE Rotations operator*(const Rotations& q, Floats s) { return {q.x * s, q.y * s, q.z * s, q.w * s}; }

// Adds `q` or its negative, whichever is nearer to `sum`.
HWY_INLINE Rotations add_aligned(const Rotations& sum, const Rotations& q, Floats weight) {
  const Floats w = hn::IfThenElse(hn::Lt(dot(sum, q), splat(0)), hn::Neg(weight), weight);
  return {sum.x + q.x * w, sum.y + q.y * w, sum.z + q.z * w, sum.w + q.w * w};
}

HWY_INLINE Rotations blend(const Rotations& from, const Rotations& to, Floats share) {
  return unit(add_aligned(from * (splat(1) - share), to, share));
}

// The shortest rotation between two unit vectors; a half turn about Y if they are opposite.
HWY_INLINE Rotations arc(const Vectors& from, const Vectors& to) {
  Vectors axis = cross(from, to);
  const Floats w = splat(1) + dot(from, to);
  const Flags opposite = hn::Lt(dot(axis, axis) + w * w, splat(1e-20F));
  return unit(Rotations{axis.x, hn::IfThenElse(opposite, splat(1), axis.y), axis.z, w});
}

// In radians, within 2e-7. Abramowitz and Stegun, formula 4.4.49.
HWY_INLINE Floats atan(Floats x) {
  const Floats size = hn::Abs(x);
  const Floats t = hn::Min(size, splat(1)) / hn::Max(size, splat(1));
  const Floats t2 = t * t;
  Floats sum = splat(0.0028662257F);
  for (const float c : {-0.0161657367F, 0.0429096138F, -0.0752896400F, 0.1065626393F, -0.1420889944F, 0.1999355085F,
                        -0.3333314528F, 1.0F}) {
    sum = sum * t2 + splat(c);
  }
  const Floats angle = sum * t;
  return hn::CopySignToAbs(hn::IfThenElse(hn::Gt(size, splat(1)), splat(1.57079632679F) - angle, angle), x);
}

struct SineCosine {
  Floats sine, cosine;
};

// Of half the angle, up to a common sign, which a quaternion does not mind. Taylor series over a quarter turn.
HWY_INLINE SineCosine half_angle(Floats degrees) {
  const Floats wrapped = degrees - hn::Round(degrees * splat(1.0F / 360)) * splat(360);
  const Floats x = hn::Min(hn::Max(wrapped, splat(-181)), splat(181)) * splat(0.00872664626F);
  const Floats x2 = x * x;
  Floats sine = splat(-1.0F / 39916800);
  for (const float c : {1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6, 1.0F}) sine = sine * x2 + splat(c);
  Floats cosine = splat(1.0F / 479001600);
  for (const float c : {-1.0F / 3628800, 1.0F / 40320, -1.0F / 720, 1.0F / 24, -0.5F, 1.0F}) {
    cosine = cosine * x2 + splat(c);
  }
  return {sine * x, cosine};
}

}  // namespace sinew::rig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
