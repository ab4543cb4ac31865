#pragma once

#include <array>
#include <span>

#include "worker/rig/model.hpp"

namespace sinew::rig {

inline Vec3 vector_key(const Planes& planes, size_t key) { return {planes[0][key], planes[1][key], planes[2][key]}; }
inline Quat rotation_key(const Planes& planes, size_t key) { return {planes[3][key], vector_key(planes, key)}; }

inline void add_key(Planes& planes, const Vec3& value) {
  for (int c = 0; c < 3; ++c) planes[c].push_back(static_cast<float>(value[c]));
}

inline void add_key(Planes& planes, const Quat& value) {
  add_key(planes, Vec3(value.x, value.y, value.z));
  planes[3].push_back(static_cast<float>(value.w));
}

// Replaces each key, a Vec3 or a Quat, by what `change` makes of it.
template <typename Value, typename Change>
void map_keys(Planes& planes, Change change) {
  Planes changed;
  for (size_t key = 0; key < planes[0].size(); ++key) {
    if constexpr (std::is_same_v<Value, Quat>) {
      add_key(changed, change(rotation_key(planes, key)));
    } else {
      add_key(changed, change(vector_key(planes, key)));
    }
  }
  planes = std::move(changed);
}

// Evaluates a channel that has keys at ascending `times`, into one array a component. A channel with four components
// is a rotation: it takes the short way round, and is normalised wherever it is interpolated.
void sample(const Channel& channel, std::span<const double> times, const std::array<float*, 4>& out);

}  // namespace sinew::rig
