#pragma once

#include "worker/runtime/layout.hpp"

namespace sinew::runtime {

struct Mask {
  Values passes;  // For each slot, 0 or 1.
  bool passes_root_motion = true;
};

// By Unity's rules: body parts filter muscles, and paths filter transforms one at a time.
Mask layer_mask(const Layout& layout, const controller::Mask& mask);

// Each name is a body part, or a joint with all below it. Either kind filters both muscles and joints. Throws
// InputError.
Mask named_mask(const Layout& layout, std::span<const std::string> names);

}  // namespace sinew::runtime
