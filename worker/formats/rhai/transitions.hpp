#pragma once

#include <functional>

#include "worker/formats/rhai/script.hpp"

namespace sinew::rhai {

// Sets what most of the graph's transitions have as the script's defaults, and returns those.
controller::Timing write_transition_defaults(Script& script);

// Neighbours that differ only in their conditions become one statement.
void write_transitions(Script& script, std::string_view from, const std::vector<Index>& transitions,
                       const controller::Timing& defaults,
                       const std::function<std::string(const controller::Destination&)>& variable_of);

}  // namespace sinew::rhai
