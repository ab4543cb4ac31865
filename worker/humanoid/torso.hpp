#pragma once

#include <optional>

#include "worker/humanoid/limb_search.hpp"

namespace sinew::humanoid {

struct Torso {
  BoneMap map;  // The hips, spine, chests, neck and head.
  double score;
};

// The torso that joins these legs and arms, if the hierarchy has one with a spine and a head.
std::optional<Torso> find_torso(const Survey& survey, const LimbPair& legs, const LimbPair& arms,
                                const BoneMap& pinned);

}  // namespace sinew::humanoid
