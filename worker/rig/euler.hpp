#pragma once

#include <array>
#include <span>

#include "worker/rig/geometry.hpp"

namespace sinew::rig {

struct EulerAngles {
  int axis;              // 0 is X, 1 is Y, 2 is Z.
  const float* degrees;  // One a frame.
};

// Multiplies the rotations together in the order given, for `count` frames, into arrays of x, y, z and w.
// All arrays have room for padded(count) values.
void euler_to_quaternions(std::span<const EulerAngles> factors, size_t count, const std::array<float*, 4>& out);

// Replaces each of `count` rotations q by `before * q * after`. The arrays are as above.
void surround(const Quat& before, const Quat& after, size_t count, const std::array<float*, 4>& rotations);

// The axes in the order in which their rotations are applied, each about the fixed axis.
using AxisOrder = std::array<int, 3>;
inline constexpr AxisOrder k_xyz = {0, 1, 2};
inline constexpr AxisOrder k_zxy = {2, 0, 1};

// As both FBX and Unity number them.
inline constexpr std::array<AxisOrder, 6> k_axis_orders = {{k_xyz, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, k_zxy, {2, 1, 0}}};

Quat from_euler(const Vec3& degrees, const AxisOrder& order);

// Of the angles that give this rotation in this order, those nearest to `near`. In degrees.
Vec3 to_euler(const Quat& rotation, const AxisOrder& order, const Vec3& near);

}  // namespace sinew::rig
