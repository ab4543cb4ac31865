#pragma once

#include <vector>

#include "worker/rig/geometry.hpp"

// Bones that swing. Lengths are in the model's unit.
namespace sinew::rig {

// The steps a second at which they are simulated, and for which their settings hold.
inline constexpr double k_step_rate = 60;

// A place that moves with a joint.
struct Anchor {
  int joint = -1;
  Vec3 offset{0};  // In the joint's own space.
};

// A capsule, or a sphere if its ends are one.
struct Collider {
  Anchor start;
  Anchor end;
  double radius = 0;
};

// A joint that turns so that a point on or below it follows a particle.
struct SpringLink {
  int joint = -1;
  Anchor tail;
  int parent = -1;    // The earlier link that carries it.
  double radius = 0;  // Of the particle.
  Vec3 gravity{0};    // Units a second squared.
  double drag = 0;    // VRM's: the share of its speed that it loses in a step.
  double push = 0;    // VRM's stiffness, as an acceleration along its direction at rest on its swinging parent.
};

struct Spring {
  std::vector<SpringLink> links;
  std::vector<Collider> colliders;
  int centre = -1;  // A joint whose own movement does not swing it.
};

}  // namespace sinew::rig
