#pragma once

#include "worker/runtime/kernel.hpp"
#include "worker/runtime/status.hpp"

namespace sinew::runtime {

// One animator's values, and how its layers make them.
struct Mixer {
  explicit Mixer(const Program& program);

  // Plays the layers. If `keeps_apart`, whatever is then put on the pose stays out of later frames.
  void evaluate(const Status& status, bool keeps_apart);

  float* pose() { return is_apart ? shown.data() : held.data(); }
  const float* pose() const { return is_apart ? shown.data() : held.data(); }
  const float* defaults(const Program& program) const {
    return own_defaults.empty() ? program.layout.defaults.data() : own_defaults.data();
  }

  // What the override layers made, which states that write no defaults build on. Additive layers stay out of it, or
  // they would pile up from frame to frame.
  Values held;
  Values shown;
  bool is_apart = false;
  Values own_defaults;  // Empty unless they differ from the layout's.
  Values frozen;        // For each layer, each block's sum and then its cover.
};

}  // namespace sinew::runtime
