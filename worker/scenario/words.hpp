#pragma once

#include "worker/scenario/simulation.hpp"

// What a simulation did and holds, for people to read.
namespace sinew::scenario {

// Overlays come after the layers.
std::string layer_name(const runtime::Program& program, Index layer);

// The state that was entered, the event's function, or the kind of behaviour.
std::string subject_of(const runtime::Program& program, const Happening& happening);

// Such as "Base: Idle -> Run (Speed > 0.1)", without its time.
std::string describe(const runtime::Program& program, const Happening& happening);

// The rules that are not known of Unity, on which a transition depended.
std::vector<std::string> describe(const runtime::Assumptions& assumptions);

std::string parameter_text(const runtime::Program& program, Index parameter, double value);

// Its path, or else its GUID. Empty for none.
std::string object_name(const runtime::Program& program, float value);

}  // namespace sinew::scenario
