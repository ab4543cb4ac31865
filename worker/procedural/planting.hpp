#pragma once

#include "worker/procedural/baking.hpp"

namespace sinew::procedural {

// Goals that hold each foot still along the ground while it is low and slow, and ease it back to the clip in between.
// The skeleton stands upright, and the clip is baked.
Footing plant_feet(const rig::Skeleton& skeleton, const rig::Clip& clip, std::span<const Limb> legs, int centre);

}  // namespace sinew::procedural
