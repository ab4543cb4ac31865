#include "worker/humanoid/pose_editor.hpp"

#include "worker/rig/limits.hpp"

namespace sinew::humanoid {
namespace {

void turn_about(const rig::Vec3& pivot, const rig::Quat& turn, rig::WorldJoint& joint) {
  joint = {pivot + turn * (joint.position - pivot), glm::normalize(turn * joint.rotation),
           pivot + turn * (joint.tip - pivot)};
}

}  // namespace

PoseEditor::PoseEditor(const Survey& survey, const BoneMap& map, const rig::LocalPose& start)
    : m_survey(survey), m_map(map), m_pose(rig::to_world(survey.skeleton, start)) {}

void PoseEditor::turn(int joint, const rig::Quat& turn) {
  const rig::Vec3 pivot = m_pose[joint].position;
  turn_about(pivot, turn, m_pose[joint]);
  for (const int below : m_survey.below(joint, rig::k_deepest_joint)) turn_about(pivot, turn, m_pose[below]);
}

void PoseEditor::set_rotation(int joint, const rig::Quat& rotation) {
  turn(joint, rotation * rig::inverse(m_pose[joint].rotation));
}

void PoseEditor::turn_all(const rig::Quat& turn) {
  for (rig::WorldJoint& joint : m_pose) turn_about(rig::Vec3(0), turn, joint);
}

void PoseEditor::move_all(const rig::Vec3& shift) {
  for (rig::WorldJoint& joint : m_pose) {
    joint.position += shift;
    joint.tip += shift;
  }
}

}  // namespace sinew::humanoid
