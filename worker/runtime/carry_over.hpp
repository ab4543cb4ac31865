#pragma once

#include "worker/procedural/stepper.hpp"
#include "worker/runtime/mixer.hpp"

// From an animator to a fresh one of a rebuilt controller. Parts are matched by name, and what is gone starts anew.
namespace sinew::runtime {

// A parameter or a weight that still has its old default takes the new one.
void carry_over(const Status& old, Status& fresh);

void carry_over(const Program& old_program, const Mixer& old, const Program& program, Mixer& fresh);

// Only if the effects turn the same joints. What has its old default takes the new one.
void carry_over(const procedural::Plan& old_plan, const procedural::State& old, const procedural::Plan& plan,
                procedural::State& fresh);

}  // namespace sinew::runtime
