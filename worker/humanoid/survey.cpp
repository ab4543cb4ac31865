#include "worker/humanoid/survey.hpp"

#include <algorithm>

namespace sinew::humanoid {

Survey::Survey(const rig::Model& surveyed)
    : model(surveyed),
      skeleton(surveyed.skeleton),
      children(skeleton.size()),
      rest(rig::to_world(skeleton, rig::rest_pose(skeleton))) {
  constexpr size_t k_frames = 12;
  for (int joint = 0; joint < std::ssize(skeleton); ++joint) {
    names.push_back(parse_joint_name(skeleton[joint].name));
    if (skeleton[joint].parent != rig::k_no_joint) children[skeleton[joint].parent].push_back(joint);
  }
  if (!model.clips.empty()) {
    for (const rig::LocalPose& pose : spread_poses(skeleton, model.clips.front(), k_frames)) {
      frames.push_back(rig::to_world(skeleton, pose));
    }
  }
  reaches.resize(skeleton.size());
  fans.resize(skeleton.size());
  for (int joint = static_cast<int>(skeleton.size()) - 1; joint >= 0; --joint) {
    reaches[joint] = std::max(reaches[joint], glm::distance(shape()[joint].position, shape()[joint].tip));
    const int parent = skeleton[joint].parent;
    if (parent == rig::k_no_joint || is_attached_mesh(joint)) continue;
    reaches[parent] = std::max(reaches[parent], reaches[joint] + distance(parent, joint));
    fans[parent] += children[joint].empty() ? 0 : 1;
  }
}

std::vector<int> Survey::below(int joint, int depth) const {
  std::vector<int> found = children[joint];
  size_t level_start = 0;
  for (; depth > 1 && level_start < found.size(); --depth) {
    for (const size_t level_end = found.size(); level_start < level_end; ++level_start) {
      const std::vector<int>& next = children[found[level_start]];
      found.insert(found.end(), next.begin(), next.end());
    }
  }
  return found;
}

std::vector<rig::LocalPose> spread_poses(const rig::Skeleton& skeleton, const rig::Clip& clip, size_t count) {
  count = std::min(count, clip.frame_count);
  std::vector<rig::LocalPose> poses;
  for (size_t i = 0; i < count; ++i) {
    const size_t frame = i * (clip.frame_count - 1) / std::max<size_t>(count - 1, 1);
    poses.push_back(rig::pose_at(skeleton, clip, clip.time_of(frame)));
  }
  return poses;
}

}  // namespace sinew::humanoid
