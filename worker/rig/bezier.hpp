#pragma once

#include <cmath>

// Unity's keys, whose tangents may have weights.
namespace sinew::rig {

constexpr double bezier(double start, double first_handle, double second_handle, double end, double u) {
  const double v = 1 - u;
  return v * v * (v * start + 3 * u * first_handle) + u * u * (3 * v * second_handle + u * end);
}

// The u at which a curve from 0 to 1, with its handles in that range, has this value.
constexpr double solve_bezier(double first_handle, double second_handle, double value) {
  double u = 0.5;
  double step = 0.25;
  for (int round = 0; round < 30; ++round, step /= 2)
    u += bezier(0, first_handle, second_handle, 1, u) < value ? step : -step;
  return u;
}

inline constexpr double k_unweighted = 1.0 / 3;

struct BezierKey {
  double time;
  double value;
  double in_slope;  // One that is not finite makes a step.
  double out_slope;
  double in_weight = k_unweighted;
  double out_weight = k_unweighted;
};

inline bool is_step(const BezierKey& from, const BezierKey& to) {
  return !std::isfinite(from.out_slope) || !std::isfinite(to.in_slope);
}

inline bool is_weighted(const BezierKey& from, const BezierKey& to) {
  return from.out_weight != k_unweighted || to.in_weight != k_unweighted;
}

inline double value_between(const BezierKey& from, const BezierKey& to, double time) {
  if (is_step(from, to) || time <= from.time) return from.value;
  const double span = to.time - from.time;
  const double share = (time - from.time) / span;
  return bezier(from.value, from.value + from.out_slope * from.out_weight * span,
                to.value - to.in_slope * to.in_weight * span, to.value,
                is_weighted(from, to) ? solve_bezier(from.out_weight, 1 - to.in_weight, share) : share);
}

}  // namespace sinew::rig
