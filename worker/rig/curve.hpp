#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace sinew::rig {

// A key of a cubic Hermite curve that lies on a frame, with one slope for both sides.
struct FrameKey {
  uint32_t frame;
  float value;
  float slope;  // Per second.
};

// Values and slopes are rounded to this many decimals before the error is measured, so a writer that prints that many
// loses nothing, and can do so with integer arithmetic.
inline constexpr int k_value_decimals = 6;
inline constexpr int k_slope_decimals = 4;

// Turns one sample a frame into keys. The keys keep their samples' values, and their slopes are central differences,
// as in Unity. The curve stays within `tolerance` of every sample; with a tolerance of 0 every frame gets a key.
// An object holds scratch memory, to be reused from curve to curve on one thread.
class CurveReducer {
 public:
  // The result is valid until the next call.
  std::span<const FrameKey> reduce(std::span<const float> samples, float frame_rate, float tolerance);

 private:
  std::vector<float> m_scratch;
  std::vector<FrameKey> m_keys;
};

}  // namespace sinew::rig
