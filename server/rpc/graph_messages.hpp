#pragma once

#include "sinew/v1/playback.pb.h"
#include "worker/controller/graph.hpp"

namespace sinew::rpc {

// The graph is lowered.
void fill(v1::Graph& message, const controller::Graph& graph);
void fill(v1::Graph::Point& message, const controller::Point& point);

}  // namespace sinew::rpc
