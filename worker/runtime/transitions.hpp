#pragma once

#include "worker/runtime/status.hpp"

namespace sinew::runtime {

bool holds(const Status& status, const Condition& condition);

// If the last update reached an exit time, the share of the update that came after it.
std::optional<float> reach_exit_time(const Status& status, const Clock& clock, double exit_time);

// The state that a destination leads to now, from within a machine, through Entry and Exit nodes. May be k_none.
Index resolve(const Status& status, Index machine, controller::Destination destination);

// Moves one layer's clocks on, and starts at most one transition. A follower starts only what its authority sent.
void run_layer(Status& status, Index layer, float seconds, Observer* observer);

// After all the layers have run, so that each sees the same triggers.
void clear_consumed_triggers(Status& status);

}  // namespace sinew::runtime
