#pragma once

#include "worker/runtime/program.hpp"
#include "worker/runtime/unity_curves.hpp"

namespace sinew::runtime {

// Those that some state can play, and their additive references.
std::vector<const controller::Clip*> played_clips(const controller::Graph& graph);

float bounded_speed(double speed);

// Adds motions, with their clips and trees, to a program. Each is made once.
class MotionMaker {
 public:
  static constexpr size_t k_most_nodes = 2'000'000;

  MotionMaker(Program& program, const Takes& takes);

  // Throws InputError.
  const Motion* make(controller::Link link, Variant variant, const Location& user);

 private:
  const Clip* clip_of(Index index, Variant variant);

  Program& m_program;
  const Takes& m_takes;
  std::map<std::pair<controller::Link, Variant>, const Motion*> m_motions;
  std::map<std::pair<Index, Variant>, const Clip*> m_clips;
  ClipBudget m_budget;
  size_t m_nodes = 0;
};

}  // namespace sinew::runtime
