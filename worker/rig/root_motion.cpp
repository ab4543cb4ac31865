#include "worker/rig/root_motion.hpp"

#include <cmath>
#include <glm/gtc/quaternion.hpp>

namespace sinew::rig {
namespace {

// The twist of the body's turn about Y. A body that is nearly upside down has none, and keeps the heading it had.
Quat heading_of(const Quat& turn, const Quat& previous) {
  const Quat twist(turn.w, 0, turn.y, 0);
  const double size = glm::length(twist);
  if (size < 0.5) return previous;
  return twist / (glm::dot(twist, previous) < 0 ? -size : size);
}

// A baked channel holds its first value. One based on the original starts from 0.
template <typename Value>
Value follow(const RootChannel& channel, const Value& first, const Value& now) {
  const Value value = channel.is_baked ? first : now;
  return channel.basis == Basis::original ? value - first : value;
}

}  // namespace

std::vector<Transform> find_root_path(const std::vector<BodyFrame>& body, const RootSettings& settings) {
  const BodyFrame& first = body.front();
  const Quat first_heading = heading_of(first.turn, k_identity);
  Quat from_heading = glm::angleAxis(glm::radians(settings.rotation.offset), k_y_axis);
  if (settings.rotation.basis == Basis::original) from_heading *= inverse(first_heading);
  const auto height = [&](const BodyFrame& frame) {
    return settings.y.basis == Basis::feet ? frame.feet : frame.centre.y;
  };

  std::vector<Transform> path;
  path.reserve(body.size());
  Quat heading = first_heading;
  for (const BodyFrame& frame : body) {
    if (!settings.rotation.is_baked) heading = heading_of(frame.turn, heading);
    Vec3 position = follow(settings.xz, first.centre, frame.centre);
    position.y = follow(settings.y, height(first), height(frame)) + settings.y.offset;
    path.push_back({position, heading * from_heading});
  }
  return path;
}

Transform compose(const Transform& outer, const Transform& inner) {
  return {outer.translation + outer.rotation * inner.translation, outer.rotation * inner.rotation};
}

Transform relative(const Transform& origin, const Transform& transform) {
  const Quat back = inverse(origin.rotation);
  return {back * (transform.translation - origin.translation), back * transform.rotation};
}

Cycle cycle_of(const std::vector<Transform>& root_path) {
  // Successive rotations are in one hemisphere, so the half angle wraps where y changes sign while w is negative.
  double laps = 0;
  Quat previous = k_identity;
  for (const Transform& root : root_path) {
    const Quat turn = inverse(root_path.front().rotation) * root.rotation;
    if (turn.w + previous.w < 0 && std::signbit(turn.y) != std::signbit(previous.y))
      laps += std::signbit(turn.y) ? 1 : -1;
    previous = turn;
  }
  return {relative(root_path.front(), root_path.back()).translation,
          720 * laps + glm::degrees(2 * std::atan2(previous.y, previous.w))};
}

}  // namespace sinew::rig
