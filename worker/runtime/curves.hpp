#pragma once

#include "worker/rig/spline.hpp"
#include "worker/runtime/layout.hpp"

namespace sinew::runtime {

// All of a clip but its curves.
struct Timeline {
  double length = 0;  // Seconds.
  bool loops = false;
  double cycle_offset = 0;
  std::vector<rig::Event> events;
  std::vector<rig::Transform> root_path;  // At even steps, in the figure's space. Empty if it moves no object.

  // A clip with no length lasts a second.
  double duration() const { return length > 0 ? length : 1; }
};

// A clip in the slots of one layout, in a form that is easy to change.
struct Curves {
  Timeline timeline;
  std::map<Block, rig::Splines> tracks;  // Each under its own slot, not its block's.

  void set_number(Slot slot, rig::Spline spline) { tracks[{slot, Kind::number}] = {std::move(spline)}; }
  void set_vector(Slot slot, rig::Splines components);
};

// Humanoid curves by their numbers. One that is absent is 0.
using MuscleSplines = std::map<size_t, rig::Spline>;

// Sets every muscle, as Unity does for any humanoid clip.
void set_muscles(const Layout& layout, const MuscleSplines& muscles, bool has_foot_ik, Curves& curves);

// From model space over the human scale to the figure's space.
std::vector<rig::Transform> to_figure_space(const Figure& figure, std::vector<rig::Transform> root_path);

// Between the steps of a path, by the share of the way along it.
rig::Transform point_on(std::span<const rig::Transform> path, double share);

// Spreads the gap between the last pose and the first over the clip.
void blend_loop(Curves& curves);

// Leaves the difference from a moment of another clip. What that lacks is measured from its own start.
void subtract(const Layout& layout, const Curves& reference, double time, Curves& curves);

inline rig::Quat to_rotation(const rig::Vec4& v) { return glm::normalize(rig::Quat(v.w, v.x, v.y, v.z)); }
inline rig::Vec4 to_components(const rig::Quat& q) { return {q.x, q.y, q.z, q.w}; }

}  // namespace sinew::runtime
