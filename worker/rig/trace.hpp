#pragma once

#include <stop_token>

#include "worker/rig/block.hpp"

// Where a clip takes its joints, and how far apart two such paths are.
namespace sinew::rig {

// A point's x, y and z on every frame, with y up.
using Path = std::array<std::vector<float>, 3>;

inline Vec3 point_at(const Path& path, size_t frame) { return {path[0][frame], path[1][frame], path[2][frame]}; }

inline void set_point(Path& path, size_t frame, const Vec3& point) {
  for (int c = 0; c < 3; ++c) path[c][frame] = static_cast<float>(point[c]);
}

struct Trace {
  Path positions;
  Planes rotations;
};

// In world space.
Trace trace_joint(const Skeleton& skeleton, const Clip& clip, int joint);

// The farthest that any joint or tip is in one clip from where it is in the other, on any frame. The clips have the
// same frames. Throws Cancelled.
double largest_distance(const Skeleton& skeleton, const Clip& a, const Clip& b, const std::stop_token& stop = {});
double largest_distance(const Path& a, const Path& b);

// The farthest that a foot drifts along the ground during one contact, beyond what it does in `wanted`. A contact is a
// run of frames in which the wanted foot is low or still. `metre` is a metre in the paths' unit.
double foot_slide(const Path& wanted, const Path& played, double frame_rate, double metre);

}  // namespace sinew::rig
