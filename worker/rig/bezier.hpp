#pragma once

// For keys whose tangents have weights.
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

}  // namespace sinew::rig
