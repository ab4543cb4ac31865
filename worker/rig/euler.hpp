#pragma once

#include <array>
#include <span>

namespace sinew::rig {

struct EulerAngles {
  int axis;              // 0 is X, 1 is Y, 2 is Z.
  const float* degrees;  // One a frame.
};

// Multiplies the rotations together in the order given, for `count` frames, into arrays of x, y, z and w.
// All arrays have room for padded(count) values.
void euler_to_quaternions(std::span<const EulerAngles> factors, size_t count, const std::array<float*, 4>& out);

}  // namespace sinew::rig
