#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/rig/model.hpp"

namespace sinew::rig {

// A key that lies on a frame. On a cubic Hermite curve, it has one slope for both sides.
struct FrameKey {
  uint32_t frame;
  float value;
  float slope;  // Per second.
};

// Values and slopes are rounded to this many decimals before the error is measured, so a writer that prints that many
// loses nothing, and can do so with integer arithmetic.
inline constexpr int k_value_decimals = 6;
inline constexpr int k_slope_decimals = 4;

struct Reduction {
  float frame_rate;
  float tolerance;
  Interpolation interpolation = Interpolation::cubic;
};

// Turns one sample a frame into keys. The keys keep their samples' values, and their slopes are central differences,
// as in Unity. The curve stays within the tolerance of every sample; with a tolerance of 0 every frame gets a key.
// An object holds scratch memory, to be reused from curve to curve on one thread.
class CurveReducer {
 public:
  // The components of a vector share their frames, and have their keys side by side in the result, which is valid
  // until the next call.
  std::span<const FrameKey> reduce(std::span<const std::vector<float>> components, const Reduction& reduction);

  // Replaces the samples of a curve of one component, which was the last reduced, by what its keys give.
  void play(std::vector<float>& samples);

 private:
  std::vector<float> m_scratch;
  std::vector<FrameKey> m_keys;
  size_t m_key_count = 0;
  Reduction m_reduction{};
};

}  // namespace sinew::rig
