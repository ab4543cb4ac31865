#pragma once

#include "worker/procedural/effects.hpp"
#include "worker/rig/pose.hpp"

// Fitting effects to a skeleton, which stands upright.
namespace sinew::procedural {

// From `root` down to `tip`, or to all below it if there is none. `last_length` gives each last joint an end of its
// own, as a share of the bone before it. Joints with nothing to aim at get no link.
std::vector<rig::SpringLink> link_joints(const rig::Skeleton& skeleton, int root, int tip, double last_length);

// The way that a limb's middle goes, for Limb::bend: as in the clips' most bent pose, or else at rest, or else `usual`,
// which is a direction in the world and may be zero. Nothing if the limb is always straight and that is along it.
std::optional<Vec3> find_bend(const rig::Skeleton& skeleton, std::span<const rig::Clip> clips, const Limb& limb,
                              const Vec3& usual);

// The lowest joint above them all; k_no_joint if there is none.
int body_of(const rig::Skeleton& skeleton, std::span<const Limb> limbs);

// They have a body. With the tuning and the crouch that suit their size.
Gait make_gait(const rig::Skeleton& skeleton, std::span<const Limb> limbs, uint64_t seed);

// The longest side of the box around the rest pose.
double size_of(const rig::Skeleton& skeleton);

}  // namespace sinew::procedural
