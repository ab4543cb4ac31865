#pragma once

#include <optional>
#include <span>

#include "worker/rig/model.hpp"

// Procedural motion on one skeleton. Lengths are in the model's unit, and directions in its space turned upright.
namespace sinew::procedural {

using rig::Quat;
using rig::Transform;
using rig::Vec3;

// Each from 0 to 1, for one step.
struct ChainTuning {
  float inertia = 0.5F;      // How much of the rig's own travel carries the chain along: at 1 it does not trail.
  float damping = 0.15F;     // The share of its speed that it loses.
  float elasticity = 0.08F;  // The share of the way back to the animated pose that it is pulled.
  float stiffness = 0.5F;    // A bone's end stays within 2 * (1 - stiffness) of its length from that pose.

  bool operator==(const ChainTuning&) const = default;
};

struct Chain : rig::Spring {
  ChainTuning tuning;
  double reset_distance = 0;  // A jump farther than this in one update starts it afresh.
};

// Two bones with a hinge between them. Joints between these three stay as they are.
struct Limb {
  int upper;
  int middle;
  int end;
  Vec3 bend{0};  // Where the middle goes when the limb is straight, in the upper joint's space.
  Vec3 pole{0};  // Where it is to point, relative to the object or the body. Zero leaves that to the animation.
};

struct Goal {
  Vec3 position{0};  // Relative to the object, or to a joint.
  float weight = 1;

  bool operator==(const Goal&) const = default;
};

struct Reach {
  Limb limb;
  Goal goal;
  int goal_joint = rig::k_no_joint;
  float softness = 0;  // The share of its length, before it is straight, over which it slows down.
  bool is_foot = false;
};

struct GaitTuning {
  double threshold = 0;
  double variation = 0;
  double time = 0;
  double height = 0;

  bool operator==(const GaitTuning&) const = default;
};

// Legs at even places in the list take turns with those at odd ones.
struct Gait {
  struct Leg {
    Limb limb;
    Vec3 home;        // The foot at rest, as seen from the body.
    double variance;  // From -1 to 1.
  };

  std::vector<Leg> legs;
  int body = rig::k_no_joint;
  Quat body_rest = rig::k_identity;  // In the world.
  double leg_length = 0;             // The shortest.
  double crouch = 0;                 // The body is lowered by this, to give straight legs some reach.
  GaitTuning tuning;
};

// They apply in this order.
struct Effects {
  Gait gait;
  std::vector<Reach> reaches;
  std::vector<Chain> chains;
  Quat upright = rig::k_identity;  // Turns the model's own space so that Y is up.

  bool is_empty() const { return gait.legs.empty() && reaches.empty() && chains.empty(); }
};

// Effects with what they need to know of their skeleton. It never changes, so threads can share it.
struct Plan : Effects {
  Plan(Effects effects, const rig::Skeleton& skeleton);

  size_t limb_count() const { return gait.legs.size() + reaches.size(); }

  std::vector<int> parents;
  std::vector<int> read;        // Every joint whose transform matters, in order.
  std::vector<int> turned;      // Those whose rotations change.
  std::vector<int> read_fours;  // The first of each four joints that hold one of those.
  std::vector<int> turned_fours;
  std::vector<size_t> state_starts;  // Of each chain's floats, and their end.
  size_t most_links = 0;
  size_t most_colliders = 0;
};

// A chain's floats: its tuning, two flags and two spare, and nine for each link.
inline constexpr size_t k_chain_header = 8;
inline constexpr size_t k_enabled_float = 4;
inline constexpr size_t k_started_float = 5;
inline constexpr size_t k_link_floats = 9;

}  // namespace sinew::procedural
