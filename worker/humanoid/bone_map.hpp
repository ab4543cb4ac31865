#pragma once

#include <array>

#include "worker/humanoid/bones.hpp"
#include "worker/rig/model.hpp"

namespace sinew::humanoid {

// The joint that plays each human bone, or rig::k_no_joint.
class BoneMap {
 public:
  BoneMap() { m_joints.fill(rig::k_no_joint); }

  int& operator[](Bone bone) { return m_joints[bone]; }
  int operator[](Bone bone) const { return m_joints[bone]; }
  bool has(Bone bone) const { return m_joints[bone] != rig::k_no_joint; }

  // The nearest mapped bone above. The hips must be mapped.
  Bone parent_of(Bone bone) const {
    Bone parent = info(bone).parent;
    while (!has(parent)) parent = info(parent).parent;
    return parent;
  }

 private:
  std::array<int, k_bone_count> m_joints{};
};

}  // namespace sinew::humanoid
