#pragma once

#include "worker/controller/graph.hpp"

namespace sinew::controller {

inline constexpr size_t k_most_transitions = 200'000;

// Rewrites a valid graph to do the same with only what Unity's Animator has:
// - A transition has one clause, so each alternative becomes a transition.
// - There is no `>=` or `<=`, nor `==` or `!=` on floats. They become Greater and Less.
// - Any State works only on a layer's root machine, so a sub-machine's go to each of its states, ahead of their own.
// - Every state says whether it writes defaults, and `writes_defaults` is the project's setting.
// - A 1D tree's children are in order of their thresholds, spread evenly if those are automatic.
// - A curve has one key at a time, and the components of a vector have theirs at the same times.
// Throws InputError if that takes more than k_most_transitions.
Graph lower_for_unity(Graph graph, bool writes_defaults);

// The nearest number on one side that a parameter can have. `direction` is 1 or -1.
double next_value(double value, int direction, ParameterType type);

}  // namespace sinew::controller
