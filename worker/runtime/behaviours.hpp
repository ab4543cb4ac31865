#pragma once

#include "worker/runtime/status.hpp"

// VRChat's drivers and layer controls. Other behaviours are only reported.
namespace sinew::runtime {

// Of the states that this update entered, after all the layers have run.
void run_behaviours(Status& status, Observer* observer);

void run_fades(Status& status, float seconds);

}  // namespace sinew::runtime
