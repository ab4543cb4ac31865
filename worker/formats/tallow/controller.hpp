#pragma once

#include <functional>

#include "worker/controller/graph.hpp"
#include "worker/controller/hierarchy.hpp"

namespace sinew::tallow {

struct ClipUse {
  std::string name;  // A .tanim file, or a clip in the model.
  bool loops = false;
};

struct ControllerContext {
  std::function<ClipUse(const controller::Link& motion, const Location& user)> find_clip;
  const controller::Hierarchy* avatar = nullptr;  // Masks need it.
};

// A lowered graph as a .tcontroller. Sub-machines are flattened, with each route through Entry and Exit nodes becoming
// a transition. Whatever would play differently is added to `faults` as an error. Throws InputError past the limits.
std::string write_controller(const controller::Graph& graph, const ControllerContext& context, Diagnostics& faults);

}  // namespace sinew::tallow
