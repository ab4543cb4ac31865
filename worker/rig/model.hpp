#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "worker/rig/geometry.hpp"

// What every reader produces. Readers guarantee, and the rest relies on it:
// - space is right-handed, in the file's own axes and units;
// - a parent comes before its children, and no joint is deeper than k_deepest_joint;
// - every number is finite, names are valid UTF-8, and key times ascend strictly.
namespace sinew::rig {

inline constexpr int k_no_joint = -1;
inline constexpr size_t k_most_joints = 20'000;
inline constexpr size_t k_deepest_joint = 500;
inline constexpr size_t k_most_frames = 2'000'000;  // Over four hours at 120 Hz.

struct Joint {
  std::string name;  // Not necessarily unique.
  int parent = k_no_joint;
  Transform rest;                     // Relative to the parent.
  std::optional<Quat> bind_rotation;  // In the skinned mesh's space.
  std::optional<Vec3> tip;            // Where a chain ends, in the joint's own space: BVH's End Site.
  bool has_mesh = false;
};

using Skeleton = std::vector<Joint>;

enum class Interpolation : uint8_t { step, linear, cubic };

// One array for each of x, y, z and, for rotations, w, so that vector code can load successive keys.
using Planes = std::array<std::vector<float>, 4>;

// The keys of one property. They replace the joint's rest value, and hold before the first and after the last.
struct Channel {
  std::shared_ptr<const std::vector<double>> times;  // Seconds from the clip's start. Null if there are no keys.
  Interpolation interpolation = Interpolation::linear;
  Planes values;
  Planes in_tangents;  // Per second; only for cubic interpolation.
  Planes out_tangents;

  bool has_keys() const { return times != nullptr; }
};

struct Track {
  int joint = k_no_joint;
  Channel translation;
  Channel rotation;
  Channel scale;
};

struct Clip {
  std::string name;     // Unique within the model.
  double duration = 0;  // Seconds.
  // The clip is sampled at this many even steps, the first at 0 and the last at `duration`.
  size_t frame_count = 1;
  // The rate that the file means: 30, where it stores a frame time of 0.03333.
  double frame_rate = 30;
  std::vector<Track> tracks;  // At most one a joint.

  double time_of(size_t frame) const {
    return frame_count > 1 ? duration * static_cast<double>(frame) / static_cast<double>(frame_count - 1) : 0;
  }
};

struct Model {
  Skeleton skeleton;
  std::vector<Clip> clips;
  bool declares_y_up = false;  // Otherwise the format leaves the up axis to the author.
};

}  // namespace sinew::rig
