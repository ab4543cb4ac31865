#pragma once

#include "worker/humanoid/muscle_clip.hpp"
#include "worker/rig/root_motion.hpp"

// Settings that are applied to a humanoid clip's curves.
namespace sinew::humanoid {

// Where each curve comes from when left and right are exchanged. The avatar gives the sense of translation curves.
struct MirroredCurve {
  size_t source;
  bool is_negated;
};
using MirrorMap = std::array<MirroredCurve, k_curve_slots>;
MirrorMap mirror_map(const Avatar& avatar);

void mirror(MuscleClip& clip, const Avatar& avatar);

// Makes the clip play forwards and then backwards.
void append_return(MuscleClip& clip);

// In model space, over the human scale.
std::vector<rig::Transform> root_path_of(const MuscleClip& clip, const rig::RootSettings& settings);

// Leaves the body where it is relative to that path.
void remove_root_motion(MuscleClip& clip, const std::vector<rig::Transform>& root_path);

}  // namespace sinew::humanoid
