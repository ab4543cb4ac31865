#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "worker/rig/bezier.hpp"
#include "worker/rig/model.hpp"

namespace sinew::rig {

// The coefficients of 1, u, u^2 and u^3, where u goes from 0 to 1.
using Cubic = std::array<float, 4>;

// A number over time, in cubic pieces that need not meet. Every kind of curve becomes one, so playback has one case.
struct Spline {
  std::vector<double> times;  // Where each piece starts. They ascend strictly, and there is at least one.
  std::vector<Cubic> pieces;  // The last is a constant, and the first value holds before the first.

  static Spline constant(double value) { return {{0}, {{static_cast<float>(value)}}}; }

  // The keys are in order. Of two at one time, the later wins.
  static Spline of_keys(std::span<const BezierKey> keys);

  // With one value a frame. A cubic one has central differences as slopes.
  static Spline of_frames(std::span<const float> values, double frame_rate, Interpolation interpolation);

  double at(double time) const;

  // As one piece. None starts strictly between the two times.
  Cubic over(double start, double end) const;

  Spline scaled(double factor) const;
};

// The components of a vector or a quaternion.
using Splines = std::vector<Spline>;

Vec4 values_at(const Splines& components, double time);

// Adds the times at which their pieces start to an ascending list.
void merge_breaks(std::span<const Spline> splines, std::vector<double>& breaks);

// Follows a function that is smooth between the breaks, to about a millionth of its size or of 1.
Splines fit(std::span<const double> breaks, size_t width, const std::function<Vec4(double time)>& function);

}  // namespace sinew::rig
