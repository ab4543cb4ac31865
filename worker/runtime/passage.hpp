#pragma once

#include "worker/runtime/status.hpp"

// What comes of the time that clips have passed through in an update: events and root motion.
namespace sinew::runtime {

// A stretch of a clip, in its normalised time, which counts laps if it loops. It may run backwards.
struct Stretch {
  double from;
  double to;
  bool loops;
  bool includes_start;
  bool faces_back = false;  // Says which way it goes if it has no length.
};

void fire_events(const Timeline& timeline, const Stretch& stretch, Index layer, float weight, Observer& observer);

// As seen from where the object was.
rig::Transform travel(const Timeline& timeline, const Stretch& stretch);

// A weighted sum of travels.
struct TravelMix {
  void add(const rig::Transform& step, double weight);
  rig::Transform over(const rig::Transform& below, double weight) const;

  rig::Vec3 translation{0};
  rig::Quat rotation{0, 0, 0, 0};
  double cover = 0;
};

// Fires the last update's events, if there is an observer, and returns its root motion.
rig::Transform review_update(const Status& status, Observer* observer);

}  // namespace sinew::runtime
