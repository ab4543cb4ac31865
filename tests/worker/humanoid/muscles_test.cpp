#include <glm/gtc/quaternion.hpp>

#include "tests/support/figures.hpp"

namespace sinew::test {
namespace {

using rig::Quat;
using rig::Vec3;

humanoid::MuscleClip posed(const std::map<std::string, Quat>& rotations) {
  rig::Model figure = make_figure();
  add_clip(figure, "pose", 1, [&](size_t /*frame*/, rig::LocalPose& pose) {
    for (const auto& [name, rotation] : rotations) pose[joint_named(figure, name)].rotation = rotation;
  });
  return convert(figure);
}

Quat rotation_of(const humanoid::MuscleClip& clip, const std::string& name, size_t frame = 0) {
  return {value_of(clip, name + ".w", frame), value_of(clip, name + ".x", frame), value_of(clip, name + ".y", frame),
          value_of(clip, name + ".z", frame)};
}

double degrees_apart(const Quat& a, const Quat& b) { return rig::degrees_of(rig::inverse(a) * b); }

rig::Model lively_figure(uint32_t seed) {
  rig::Model figure = make_figure();
  add_lively_clip(figure, "dance", 100, seed);
  return figure;
}

TEST(Muscles, APerfectTHasUnitysValues) {
  const humanoid::MuscleClip clip = posed({});
  const std::map<std::string, double> expected = {{"Upper Leg Front-Back", 0.60011},
                                                  {"Lower Leg Stretch", 0.99992},
                                                  {"Arm Down-Up", 0.40003},
                                                  {"Arm Front-Back", 0.30005},
                                                  {"Forearm Stretch", 0.99992}};
  for (size_t muscle = 0; muscle < 55; ++muscle) {
    const std::string& name = humanoid::muscle_info(muscle).attribute;
    if (name.find("Eye") != std::string::npos || name.starts_with("Jaw")) continue;
    const auto entry = expected.find(name.substr(name.find(' ') + 1));
    EXPECT_NEAR(value_of(clip, name), entry == expected.end() ? 0 : entry->second, 1e-5) << name;
  }
  EXPECT_NEAR(value_of(clip, "RootT.y"), 1, 1e-6);
  EXPECT_LT(degrees_apart(rotation_of(clip, "RootQ"), rig::k_identity), 1e-3);
  EXPECT_LT(degrees_apart(rotation_of(clip, "LeftFootQ"), Quat(-0.5, 0.5, -0.5, 0.5)), 1e-3);
  EXPECT_LT(degrees_apart(rotation_of(clip, "RightHandQ"), rig::k_identity), 1e-3);
  EXPECT_LT(degrees_apart(rotation_of(clip, "LeftHandQ"), Quat(0, 0, 0, 1)), 1e-3);
  EXPECT_NEAR(value_of(clip, "LeftFootT.y"), -1, 1e-5);  // The sole is on the floor.
  EXPECT_GT(value_of(clip, "RightHandT.x"), 0.5);
}

TEST(Muscles, MeasureAnglesInSharesOfTheirLimitsUnclamped) {
  EXPECT_NEAR(value_of(posed({{"LeftLowerLeg", turn(rig::k_x_axis, 120)}}), "Left Lower Leg Stretch"), -0.5, 1e-3);
  EXPECT_NEAR(value_of(posed({{"RightLowerArm", turn(rig::k_y_axis, 80)}}), "Right Forearm Stretch"), 0, 1e-3);
  EXPECT_NEAR(value_of(posed({{"Head", turn(rig::k_x_axis, 100)}}), "Head Nod Down-Up"), -2.5, 1e-5);
  EXPECT_NEAR(value_of(posed({{"Neck", turn(rig::k_y_axis, 20)}}), "Neck Turn Left-Right"), -0.5, 1e-5);
  EXPECT_NEAR(value_of(posed({{"LeftShoulder", turn(rig::k_z_axis, 15)}}), "Left Shoulder Down-Up"), 0.5, 1e-5);
  EXPECT_NEAR(value_of(posed({{"LeftShoulder", turn(rig::k_z_axis, -15)}}), "Left Shoulder Down-Up"), -1, 1e-5);
}

TEST(Muscles, RotationWithNoMuscleMovesUpTheLimb) {
  const auto twisted = [](const char* joint) { return posed({{joint, turn(rig::k_x_axis, 45)}}); };
  EXPECT_NEAR(std::abs(value_of(twisted("LeftHand"), "Left Forearm Twist In-Out")), 0.5, 1e-4);
  EXPECT_LT(largest_difference(twisted("LeftHand"), twisted("LeftLowerArm")), 1e-4);

  // An elbow bent off its hinge is an arm rolled about its length with its elbow bent as a hinge.
  const humanoid::MuscleClip sideways = posed({{"LeftLowerArm", turn(Vec3(0, -1, 1), 80)}});
  EXPECT_NEAR(value_of(sideways, "Left Forearm Stretch"), 0, 0.005);
  EXPECT_GT(std::abs(value_of(sideways, "Left Arm Twist In-Out")), 0.4);
}

TEST(Muscles, TheRootTurnsWithoutChangingSign) {
  rig::Model figure = make_figure();
  add_clip(figure, "spin", 40, [](size_t frame, rig::LocalPose& pose) {
    const Quat spin = turn(rig::k_y_axis, 25 * static_cast<double>(frame));
    pose[0].rotation = frame % 3 == 0 ? -spin : spin;
  });
  const humanoid::MuscleClip clip = convert(figure);
  for (size_t frame = 1; frame < 40; ++frame) {
    EXPECT_GT(glm::dot(rotation_of(clip, "RootQ", frame - 1), rotation_of(clip, "RootQ", frame)), 0.9);
    EXPECT_LT(degrees_apart(rotation_of(clip, "RootQ", frame), turn(rig::k_y_axis, -25 * static_cast<double>(frame))),
              1e-3);
  }
}

TEST(Muscles, DoNotDependOnTheRigsOwnAxes) {
  for (uint32_t seed = 0; seed < 5; ++seed) {
    const rig::Model figure = lively_figure(seed);
    Random random(seed);
    std::vector<Quat> axes;
    while (axes.size() < figure.skeleton.size()) {
      axes.push_back(
          turn({random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)}, random.between(0, 360)));
    }
    EXPECT_LT(largest_difference(convert(figure), convert(with_joint_axes(figure, axes))), 2e-3) << seed;
  }
}

TEST(Muscles, EveryAncestorOfTheHipsCounts) {
  const rig::Model figure = lively_figure(7);
  // The travel is on an armature that is turned to Z up and scaled by 0.01.
  const rig::Transform armature{Vec3(0), turn(rig::k_x_axis, 90), Vec3(0.01)};
  const auto inside = [&](rig::LocalPose pose) {
    for (rig::Transform& local : pose) local.translation *= 100;
    const Vec3 travel = pose[0].translation / 100.0 - figure.skeleton[0].rest.translation;
    pose[0] = {rig::inverse(armature.rotation) * Vec3(0, 98, 0), rig::inverse(armature.rotation) * pose[0].rotation};
    pose.insert(pose.begin(), {travel, armature.rotation, armature.scale});
    return pose;
  };
  rig::Model nested{{{"Armature"}}, {}, true};
  for (const rig::Joint& joint : figure.skeleton) nested.skeleton.push_back({joint.name, joint.parent + 1});
  const rig::LocalPose rest = inside(rig::rest_pose(figure.skeleton));
  for (size_t i = 0; i < rest.size(); ++i) nested.skeleton[i].rest = rest[i];
  const rig::Clip& clip = figure.clips[0];
  add_clip(nested, "dance", clip.frame_count, [&](size_t frame, rig::LocalPose& pose) {
    pose = inside(rig::pose_at(figure.skeleton, clip, clip.time_of(frame)));
  });
  EXPECT_LT(largest_difference(convert(figure), convert(nested)), 2e-3);
}

}  // namespace
}  // namespace sinew::test
