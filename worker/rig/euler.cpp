#include "worker/rig/euler.hpp"

#include "worker/rig/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/rig/euler.cpp"
#include <hwy/foreach_target.h>

#include "worker/rig/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::rig::HWY_NAMESPACE {

void multiply_angles(std::span<const EulerAngles> factors, size_t count, const std::array<float*, 4>& out) {
  const Floats zero = splat(0);
  for (size_t i = 0; i < count; i += k_lanes) {
    Rotations q{zero, zero, zero, splat(1)};
    for (const auto& [axis, degrees] : factors) {
      const auto [sine, cosine] = half_angle(load(degrees + i));
      q = q * Rotations{axis == 0 ? sine : zero, axis == 1 ? sine : zero, axis == 2 ? sine : zero, cosine};
    }
    store(q.x, out[0] + i);
    store(q.y, out[1] + i);
    store(q.z, out[2] + i);
    store(q.w, out[3] + i);
  }
}

}  // namespace sinew::rig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::rig {

HWY_EXPORT(multiply_angles);

void euler_to_quaternions(std::span<const EulerAngles> factors, size_t count, const std::array<float*, 4>& out) {
  HWY_DYNAMIC_DISPATCH(multiply_angles)(factors, count, out);
}

}  // namespace sinew::rig
#endif
