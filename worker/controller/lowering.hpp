#pragma once

#include <vector>

#include "worker/controller/graph.hpp"

namespace sinew::controller {

inline constexpr size_t k_most_transitions = 200'000;

// Rewrites a valid graph to do the same with only what Unity's Animator has:
// - Floats have no test for equality, so `==` becomes a Greater and a Less, and `!=` two transitions.
// - Any State works only on a layer's root machine, so a sub-machine's go to each of its states, ahead of their own.
// - A 1D tree's children are in order of their thresholds, spread evenly if those are automatic.
// - Keys at one time are merged.
// Throws InputError if that takes more than k_most_transitions.
Graph lower_for_unity(Graph graph);

}  // namespace sinew::controller
