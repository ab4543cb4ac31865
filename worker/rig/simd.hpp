#pragma once

// Include before any Highway header.

// Kernels keep vectors in structs, which the scalable Arm and RISC-V types do not allow. SSSE3 has no rounding
// instruction and is left to the portable target.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3)

#include <cstddef>

namespace sinew::rig {

// No target has more float lanes. Arrays given to a kernel are padded to a multiple of it.
inline constexpr size_t k_most_lanes = 16;

constexpr size_t padded(size_t count) { return (count + k_most_lanes - 1) / k_most_lanes * k_most_lanes; }

}  // namespace sinew::rig
