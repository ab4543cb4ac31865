#pragma once

#include "worker/rig/model.hpp"

// Changes to a model that leave its motion as it is. Each comes with the same change for a baked clip.
namespace sinew::rig {

// Turns the top joints, and scales every length.
struct Reframing {
  Quat turn = k_identity;
  double scale = 1;
};

void reframe(Skeleton& skeleton, Appearance& appearance, const Reframing& reframing);
void reframe(const Skeleton& skeleton, Clip& clip, const Reframing& reframing);

// Puts a joint above all the others, as number 0.
void add_root_joint(Skeleton& skeleton, Appearance& appearance, std::string name);
void add_root_joint(Clip& clip);

}  // namespace sinew::rig
