#pragma once

#include <functional>

#include "worker/procedural/effects.hpp"

// Where stepping feet go. All in the world, and in double precision, so that a foot stays put far from the origin too.
namespace sinew::procedural {

// The body's place on the ground and its heading.
Transform body_place(const Plan& plan, const float* pose, const Transform& object);

// Moves a joint of a flat pose straight down.
void lower(const Plan& plan, int joint, double drop, float* pose);

// What only a bake can know.
struct Foresight {
  std::function<Transform(double)> body_in;  // So many seconds from now.
  std::optional<bool> lifts;                 // In a loop, steps keep a beat in place of the threshold.
};

class Stride {
 public:
  explicit Stride(const Gait& gait) : tuning(gait.tuning), m_feet(gait.legs.size()) {}

  // A step can start only if it `may_lift`, which keeps the gait the same at any frame rate.
  void advance(const Gait& gait, const Transform& body, double seconds, bool may_lift, const Foresight* foresight);

  void restart() { m_is_started = false; }
  Transform foot(size_t leg) const;
  bool is_planted(size_t leg) const { return !m_is_swinging || leg % 2 != m_group; }
  size_t steps_taken() const { return m_steps; }

  GaitTuning tuning;
  bool is_paused = false;  // The feet then go along with the body.

 private:
  struct Foot {
    Transform planted;
    Transform landing;
  };

  bool wants_step(const Gait& gait, size_t group) const;
  Transform body_in(double seconds) const;

  std::vector<Foot> m_feet;
  Transform m_body;
  Transform m_last_move;  // Of the body, over `m_last_seconds`.
  double m_last_seconds = 0;
  double m_progress = 0;  // Of the swing, from 0 to 1.
  size_t m_group = 1;     // That swings, or last did.
  size_t m_steps = 0;
  bool m_is_swinging = false;
  bool m_is_started = false;
};

}  // namespace sinew::procedural
