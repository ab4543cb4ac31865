#pragma once

#include "worker/runtime/curves.hpp"

namespace sinew::runtime {

// How a state plays a clip. Each way is prepared beforehand, so that playing costs the same for all.
struct Variant {
  bool is_mirrored = false;
  bool has_foot_ik = false;
  bool is_additive = false;

  auto operator<=>(const Variant&) const = default;
};

// One curve as it is stored, with its times counted from `start`. It has keys.
rig::Spline spline_of(const controller::Curve& curve, double start);

// Applies the clip's settings, as Unity does. The layout was made with this clip. Throws InputError.
Curves curves_of(const Layout& layout, const controller::Graph& graph, const controller::Clip& clip, Variant variant);

}  // namespace sinew::runtime
