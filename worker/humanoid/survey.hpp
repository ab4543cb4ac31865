#pragma once

#include <vector>

#include "worker/humanoid/joint_name.hpp"
#include "worker/rig/pose.hpp"

namespace sinew::humanoid {

// What the bone mapper and the T-pose look at in a model, gathered once. Poses are in the file's own space.
struct Survey {
  explicit Survey(const rig::Model& surveyed);

  const rig::Model& model;
  const rig::Skeleton& skeleton;
  std::vector<JointName> names;
  std::vector<std::vector<int>> children;
  rig::WorldPose rest;
  std::vector<rig::WorldPose> frames;  // A few, spread over the first clip; none without a clip.
  std::vector<double> reaches;         // Along the bones, from each joint to the farthest below it.
  std::vector<int> fans;               // How many of each joint's children have children, as a hand's fingers do.

  // A pose with true bone lengths, which a BVH file's offsets need not have.
  const rig::WorldPose& shape() const { return model.declares_y_up || frames.empty() ? rest : frames.front(); }
  double distance(int a, int b) const { return glm::distance(shape()[a].position, shape()[b].position); }

  // A node that only carries a mesh, such as a helmet, and so is unlikely to be a bone.
  bool is_attached_mesh(int joint) const { return skeleton[joint].has_mesh && children[joint].empty(); }

  // The joints below `joint`, parents first, at most `depth` levels down.
  std::vector<int> below(int joint, int depth) const;
};

// At most `count` poses, from the clip's first frame to its last.
std::vector<rig::LocalPose> spread_poses(const rig::Skeleton& skeleton, const rig::Clip& clip, size_t count);

}  // namespace sinew::humanoid
