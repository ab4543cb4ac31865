#pragma once

#include "worker/humanoid/stance.hpp"

namespace sinew::humanoid {

// A world pose that is bent joint by joint. Turning a joint carries everything below it along.
class PoseEditor {
 public:
  PoseEditor(const Survey& survey, const BoneMap& map, const rig::LocalPose& start);

  Figure figure() const { return {m_pose, m_map}; }
  const rig::WorldPose& pose() const { return m_pose; }
  const rig::Quat& rotation(int joint) const { return m_pose[joint].rotation; }

  // `turn` is in world space.
  void turn(int joint, const rig::Quat& turn);
  void set_rotation(int joint, const rig::Quat& rotation);
  void turn_all(const rig::Quat& turn);
  void move_all(const rig::Vec3& shift);

 private:
  const Survey& m_survey;
  const BoneMap& m_map;
  rig::WorldPose m_pose;
};

}  // namespace sinew::humanoid
