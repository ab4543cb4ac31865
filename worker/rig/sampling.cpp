#include "worker/rig/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

namespace sinew::rig {
namespace {

// Files store times in single precision, so a key meant to be on a frame is only near it.
bool is_same_time(double a, double b) { return std::abs(a - b) <= 1e-6 + 2e-7 * std::abs(b); }

Vec4 key_of(const Planes& planes, size_t key) {
  if (planes[1].empty()) return {planes[0][key], 0, 0, 0};
  return {vector_key(planes, key), planes[3].empty() ? 0 : planes[3][key]};
}

Vec4 interpolate(const Channel& channel, size_t key, double time) {
  const bool is_rotation = !channel.values[3].empty();
  const double span = (*channel.times)[key + 1] - (*channel.times)[key];
  const double u = (time - (*channel.times)[key]) / span;
  const Vec4 a = key_of(channel.values, key);
  const Vec4 b = key_of(channel.values, key + 1);

  if (channel.interpolation == Interpolation::cubic) {
    const double v = 1 - u;
    const Vec4 value = (1 + 2 * u) * v * v * a + u * v * v * span * key_of(channel.out_tangents, key) +
                       u * u * (3 - 2 * u) * b - u * u * v * span * key_of(channel.in_tangents, key + 1);
    if (!is_rotation) return value;
    return glm::length(value) > 0 ? glm::normalize(value) : a;
  }
  if (!is_rotation) return a + (b - a) * u;
  // Within 2.5 degrees, the chord is within 2e-7 of the arc.
  if (glm::dot(a, b) > 0.99976) return glm::normalize(a + (b - a) * u);
  const Quat q = glm::normalize(glm::slerp(Quat(a.w, a.x, a.y, a.z), Quat(b.w, b.x, b.y, b.z), u));
  return {q.x, q.y, q.z, q.w};
}

}  // namespace

void sample(const Channel& channel, std::span<const double> times, const std::array<float*, 4>& out) {
  if (times.empty()) return;
  const std::vector<double>& keys = *channel.times;
  const auto components = static_cast<int>(channel.width());
  const auto has_reached = [&](size_t key, double time) { return keys[key] <= time || is_same_time(keys[key], time); };

  size_t key = static_cast<size_t>(std::upper_bound(keys.begin() + 1, keys.end(), times[0]) - keys.begin()) - 1;
  for (size_t i = 0; i < times.size();) {
    while (key + 1 < keys.size() && has_reached(key + 1, times[i])) ++key;

    // Most clips have a key on every frame, and such runs are copied.
    size_t run = 0;
    const size_t longest_run = std::min(times.size() - i, keys.size() - key);
    while (run < longest_run && is_same_time(keys[key + run], times[i + run])) ++run;
    if (run > 0) {
      for (int c = 0; c < components; ++c) std::copy_n(&channel.values[c][key], run, out[c] + i);
      key += run - 1;
      i += run;
      continue;
    }

    const bool holds = times[i] < keys[key] || key + 1 == keys.size() || channel.interpolation == Interpolation::step;
    const Vec4 value = holds ? key_of(channel.values, key) : interpolate(channel, key, times[i]);
    for (int c = 0; c < components; ++c) out[c][i] = static_cast<float>(value[c]);
    ++i;
  }
}

}  // namespace sinew::rig
