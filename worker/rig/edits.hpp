#pragma once

#include <optional>

#include "worker/rig/root_motion.hpp"

// Playback settings applied to the joint tracks of a baked clip, for formats that cannot hold them.
namespace sinew::rig {

// What root motion follows. Y is up.
struct BodyJoints {
  int centre = k_no_joint;    // The hips; or if none, the topmost joint that moves.
  Quat upright = k_identity;  // Its world rotation when the body stands and faces forward.
  std::vector<int> feet;      // If none, the lowest joint counts.
  double ankle_height = 0;
};

std::vector<Transform> root_path_of(const Skeleton& skeleton, const Clip& clip, const BodyJoints& body,
                                    const RootSettings& settings);

enum class RootMotion : uint8_t {
  keep,     // It stays in the joints that had it.
  extract,  // It goes to the first joint, which must be a still root above all the others.
  remove,
};

struct Edits {
  RootMotion root_motion = RootMotion::keep;
  bool blends_loop = false;
  double cycle_offset = 0;
  bool appends_return = false;          // Ping-pong: forwards and then backwards.
  std::optional<LocalPose> difference;  // Keys become the rest pose plus their difference from this one.

  bool changes_nothing() const {
    return root_motion == RootMotion::keep && !blends_loop && cycle_offset == 0 && !appends_return && !difference;
  }
};

// Blending the loop and shifting the cycle leave the motion of `root_path` intact.
Clip apply_edits(const Skeleton& skeleton, const Clip& clip, const std::vector<Transform>& root_path,
                 const Edits& edits);

}  // namespace sinew::rig
