#pragma once

#include <span>

#include "worker/procedural/effects.hpp"

namespace sinew::procedural {

struct Waypoint {
  Vec3 place;
  double wait = 0;  // Seconds.
};

// A smooth way through some points, walked at an even speed. It slows for each wait, and at its ends unless it loops.
class Route {
 public:
  // No two neighbours are the same. `easing` is the seconds that starting and stopping take.
  Route(std::span<const Waypoint> points, double speed, double easing, bool loops);

  double duration() const { return m_stages.back().start + m_stages.back().seconds; }

  // Of a figure that faces +Z.
  Transform at(double time) const;

 private:
  struct Stage {
    double start;
    double seconds;
    double from;  // Distances along the route.
    double to;
    double ease_in;  // Seconds.
    double ease_out;
  };

  Transform along(double distance) const;

  std::vector<double> m_distances;
  std::vector<Vec3> m_places;
  std::vector<Vec3> m_directions;
  std::vector<Stage> m_stages;
};

// Fills `result`, which has its timing, with a baked clip that repeats while its top joints are taken along the route.
void follow(const rig::Skeleton& skeleton, const rig::Clip& clip, const Route& route, const Quat& facing,
            rig::Clip& result);

}  // namespace sinew::procedural
