#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

// One animated number, as FBX defines it. Times are in seconds.
namespace sinew::fbx {

// A key's attributes. They describe the segment after it.
struct KeyShape {
  enum Flag : uint32_t {
    constant = 0x2,
    linear = 0x4,
    cubic = 0x8,
    automatic = 0x100,  // On a constant key: the next key's value holds instead of this one's.
    tension_continuity_bias = 0x200,
    user = 0x400,
    broken = 0x800,
    clamped = 0x1000,
    time_independent = 0x2000,
    progressively_clamped = 0x4000,
    weighted_right = 0x1000000,
    weighted_next_left = 0x2000000,
  };

  uint32_t flags = linear;
  // The right slope and the next key's left slope, per second; or tension, continuity and bias.
  std::array<float, 3> data{};
  float right_weight = 1.0F / 3;
  float next_left_weight = 1.0F / 3;
};

struct Extrapolation {
  char type = 'C';          // Constant, Repeat, Mirror, Keep the slope, or repeat while Adding the rise.
  double repetitions = -1;  // Negative for no end.
};

struct Curve {
  std::vector<double> times;  // Not descending, and at least one.
  std::vector<float> values;
  std::vector<KeyShape> shapes;
  Extrapolation before;
  Extrapolation after;
};

void evaluate(const Curve& curve, std::span<const double> times, float* out);

}  // namespace sinew::fbx
