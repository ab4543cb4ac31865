#pragma once

#include "worker/humanoid/pose_kernel.hpp"
#include "worker/runtime/kernel.hpp"
#include "worker/runtime/program.hpp"

namespace sinew::runtime {

// Memory that an update uses and leaves. All the animators on a thread share one, so it stays in the cache.
struct Workspace {
  // The calling thread's. It allocates only when the thread first meets a program that needs more room.
  static Workspace& of(const Program& program);

  Mix layer_mix() { return {mixes[0].data(), mixes[1].data()}; }
  Mix tree_mix() { return {mixes[2].data(), mixes[3].data()}; }

  std::array<Values, 4> mixes;
  std::vector<float> weights;  // Of a motion's nodes.
  std::unique_ptr<humanoid::Crowd> crowd;
};

}  // namespace sinew::runtime
