#include "worker/rig/euler.hpp"

#include <cmath>
#include <glm/gtc/quaternion.hpp>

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
    store(q, out, i);
  }
}

void multiply_around(const Quat& before, const Quat& after, size_t count, const std::array<float*, 4>& rotations) {
  for (size_t i = 0; i < count; i += k_lanes)
    store(broadcast(before) * load(rotations, i) * broadcast(after), rotations, i);
}

}  // namespace sinew::rig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::rig {

HWY_EXPORT(multiply_angles);
HWY_EXPORT(multiply_around);

void euler_to_quaternions(std::span<const EulerAngles> factors, size_t count, const std::array<float*, 4>& out) {
  HWY_DYNAMIC_DISPATCH(multiply_angles)(factors, count, out);
}

void surround(const Quat& before, const Quat& after, size_t count, const std::array<float*, 4>& rotations) {
  HWY_DYNAMIC_DISPATCH(multiply_around)(before, after, count, rotations);
}

Quat from_euler(const Vec3& degrees, const AxisOrder& order) {
  Quat rotation = k_identity;
  for (const int axis : order) {
    if (degrees[axis] != 0) rotation = glm::angleAxis(glm::radians(degrees[axis]), glm::dmat3(1)[axis]) * rotation;
  }
  return rotation;
}

Vec3 to_euler(const Quat& rotation, const AxisOrder& order, const Vec3& near) {
  // The last two angles aim the first axis, and what is left is about it. That holds even at the poles, where the last
  // angle is arbitrary.
  const auto [i, j, k] = order;
  const double sign = (i + 1) % 3 == j ? 1 : -1;
  const Vec3 aim = rotation * glm::dmat3(1)[i];
  const double level = std::hypot(aim[i], aim[j]);
  Vec3 angles(0);
  angles[j] = glm::degrees(std::atan2(-sign * aim[k], level));
  angles[k] = level > 1e-7 ? glm::degrees(std::atan2(sign * aim[j], aim[i])) : near[k];
  const Quat rest = inverse(from_euler(angles, order)) * rotation;
  angles[i] = glm::degrees(2 * std::atan2(Vec3(rest.x, rest.y, rest.z)[i], rest.w));
  Vec3 flipped = angles + 180.0;
  flipped[j] = 180 - angles[j];
  const auto unwrapped = [&](const Vec3& v) { return v - 360.0 * glm::round((v - near) / 360.0); };
  const Vec3 first = unwrapped(angles);
  const Vec3 second = unwrapped(flipped);
  return glm::distance(first, near) <= glm::distance(second, near) ? first : second;
}

}  // namespace sinew::rig
#endif
