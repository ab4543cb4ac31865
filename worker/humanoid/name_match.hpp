#pragma once

#include <optional>

#include "worker/humanoid/retarget.hpp"

// Playing a clip on another copy of its skeleton. Unlike muscles, this keeps tails, hair, props and twist bones.
namespace sinew::humanoid {

struct MatchedRig {
  const rig::Skeleton& skeleton;
  const Character* character;  // Null if it is no humanoid.
};

// A shape drives each shape of its name. One on a mesh of the same name wins.
std::vector<rig::ShapeTrack> match_shapes(const rig::Skeleton& source, const rig::Clip& clip,
                                          const rig::Skeleton& target);

class NameMatch {
 public:
  // The rigs must outlive this.
  NameMatch(const MatchedRig& source, const MatchedRig& target);

  // For two humanoids: their human bones have the same names, and their rest poses show how one's axes map to the
  // other's. Otherwise: the target has at least half the joints that the clip moves.
  bool is_same_skeleton(const rig::Clip& clip) const;

  // Each joint turns as its namesake does from its rest pose, and moves only as far as that does, scaled by size.
  // Joints without one stay at rest. Takes a baked clip, and gives one without blend shapes.
  rig::Clip transfer(const rig::Clip& clip) const;

  // Of the target to the source: of their legs if they are humanoids, and otherwise of their bones.
  double size_ratio() const { return m_ratio; }

 private:
  bool are_humanoids() const { return m_source.character != nullptr && m_target.character != nullptr; }
  bool limbs_agree(bool is_local) const;
  double measure_ratio() const;
  rig::LocalPose transfer(const rig::LocalPose& pose, const std::vector<bool>& moves) const;

  MatchedRig m_source;
  MatchedRig m_target;
  std::vector<int> m_namesakes;  // In the source, for each of the target's joints.
  rig::LocalPose m_target_local;
  rig::WorldPose m_source_rest;
  rig::WorldPose m_target_rest;
  std::vector<rig::Vec3> m_signs;
  double m_ratio = 1;
  rig::Quat m_turn = rig::k_identity;  // From the source's up and forward to the target's.
  bool m_rests_agree = true;
  bool m_copies_rotations = false;
  std::optional<std::pair<rig::Vec3, rig::Vec3>> m_standing_hips;  // The source's and the target's.
};

}  // namespace sinew::humanoid
