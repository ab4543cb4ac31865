#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/support/support.hpp"
#include "worker/humanoid/muscle_clip.hpp"
#include "worker/humanoid/t_pose.hpp"
#include "worker/rig/model.hpp"

namespace sinew::test {

// A figure in a perfect T, in metres, facing +Z. Its joints have the names of Unity's bones, and no rest rotations.
rig::Model make_figure();

int joint_named(const rig::Model& model, const std::string& name);
rig::Quat turn(const rig::Vec3& axis, double degrees);

// Adds a clip at 30 frames a second with every joint's transform from `pose`, which starts from the rest pose.
using Poser = std::function<void(size_t frame, rig::LocalPose& pose)>;
void add_clip(rig::Model& model, const std::string& name, size_t frames, const Poser& pose);

// An upright figure whose joints sway at random, with knees and elbows as hinges.
void add_lively_clip(rig::Model& model, const std::string& name, size_t frames, uint32_t seed);

// The same figure and motion with other axes at each joint, and the rest rotations that go with them.
rig::Model with_joint_axes(const rig::Model& model, const std::vector<rig::Quat>& axes);

// Of the first clip. BVH has no rest rotations, so they are lost.
std::string to_bvh(const rig::Model& model, double scale = 1);

// `name`.gltf and `name`.bin.
Files to_gltf(const rig::Model& model, const std::string& name);
std::string to_glb(const rig::Model& model);

humanoid::TPose t_pose_of(const rig::Model& model, const humanoid::TPoseRequest& request = {});
humanoid::MuscleClip convert(const rig::Model& model);
double value_of(const humanoid::MuscleClip& clip, const std::string& attribute, size_t frame = 0);

// Over all frames, in the curves' own units.
double largest_difference(const humanoid::MuscleClip& a, const humanoid::MuscleClip& b, size_t first_curve = 0);

}  // namespace sinew::test
