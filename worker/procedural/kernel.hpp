#pragma once

#include "worker/procedural/effects.hpp"
#include "worker/rig/simd.hpp"

// The vector code. A chain is one joint after another, so the lanes are characters. Positions are relative to each
// one's object, along the world's axes.
namespace sinew::procedural {

struct alignas(64) Each : std::array<float, rig::k_most_lanes> {};

// What a limb is to do.
struct Aim {
  std::array<Each, 3> goal;
  std::array<Each, 3> pole;
  std::array<Each, 4> end_turn;  // From the rotation that its end has in the world.
  Each weight;
  Each miss;  // The result: how far it falls short.
};

// One update of some characters, and the memory that it works in.
struct Stage {
  void make_room(const Plan& plan);

  std::array<Each, 4> facing;
  std::array<Each, 3> shift;   // Of the object.
  std::array<Each, 3> travel;  // Of the rig.
  Each owed;                   // Steps.
  std::array<float*, rig::k_most_lanes> poses;
  std::array<float*, rig::k_most_lanes> states;
  std::vector<Aim> aims;  // Legs, and then reaches.

  std::vector<Each> locals;  // By slot.
  std::vector<Each> spaces;
  std::vector<uint8_t> has_space;
  std::vector<Each> state;
  std::vector<Each> links;
  std::vector<Each> colliders;
};

void apply(const Plan& plan, size_t count, Stage& stage);

// A limb by itself, with all in one space: its three joints, its goal, pole and bend, and then its weight and softness.
inline constexpr size_t k_problem_floats = 20;

// Gives eight floats a limb: rotations to apply from the left to its upper and middle joints.
void solve(const float* problems, size_t count, float* turns);

}  // namespace sinew::procedural
