#include <glm/gtc/quaternion.hpp>

#include "tests/support/figures.hpp"

namespace sinew::test {
namespace {

using rig::Quat;
using rig::Vec3;

class TPose : public testing::Test {
 protected:
  TPose() { add_lively_clip(figure, "dance", 240, 8); }

  Quat& rest_of(const std::string& name) { return figure.skeleton[joint_named(figure, name)].rest.rotation; }
  humanoid::TPose t_pose() const { return t_pose_of(figure); }

  // Moves the whole clip, and the rest pose too if asked.
  void transform(const Quat& rotation, const Vec3& shift, bool with_rest) {
    const rig::Model old = figure;
    const auto move = [&](rig::Transform& hips) {
      hips = {rotation * hips.translation + shift, rotation * hips.rotation};
    };
    if (with_rest) move(figure.skeleton[0].rest);
    figure.clips.clear();
    add_clip(figure, "dance", old.clips[0].frame_count, [&](size_t frame, rig::LocalPose& pose) {
      pose = rig::pose_at(old.skeleton, old.clips[0], old.clips[0].time_of(frame));
      move(pose[0]);
    });
  }

  rig::Model figure = make_figure();
};

TEST_F(TPose, LeavesANaturalTAlone) {
  rest_of("LeftUpperArm") = turn(rig::k_z_axis, -6);
  rest_of("Spine") = turn(rig::k_x_axis, 7);
  EXPECT_THAT(t_pose().origin.limb_degrees, ElementsAre(0, 0, 0, 0));
  const Vec3 hand =
      rig::to_world(figure.skeleton, rig::rest_pose(figure.skeleton))[joint_named(figure, "LeftHand")].position;
  EXPECT_LT(glm::distance(t_pose().pose[joint_named(figure, "LeftHand")].position, rig::mirror_x(hand)), 1e-9);
}

TEST_F(TPose, CorrectsAnAPoseAndSaysHowFar) {
  const humanoid::MuscleClip from_t = convert(figure);
  rest_of("LeftUpperArm") = turn(rig::k_z_axis, -45);
  rest_of("RightUpperArm") = turn(rig::k_z_axis, 90);
  rest_of("LeftUpperLeg") = turn(rig::k_z_axis, 20);
  const auto near = [](double degrees) { return testing::DoubleNear(degrees, 1e-6); };
  EXPECT_THAT(t_pose().origin.limb_degrees, ElementsAre(near(20), near(0), near(45), near(90)));
  EXPECT_LT(largest_difference(from_t, convert(figure), humanoid::k_first_muscle_curve), 2e-3);
}

TEST_F(TPose, CorrectsAPoseThatIsNeitherTNorA) {
  const humanoid::MuscleClip from_t = convert(figure);
  rest_of("LeftUpperArm") = turn(rig::k_y_axis, -50) * turn(rig::k_z_axis, -60) * turn(rig::k_x_axis, 40);
  rest_of("LeftLowerArm") = turn(rig::k_y_axis, -100);
  rest_of("RightUpperLeg") = turn(rig::k_x_axis, -45) * turn(rig::k_y_axis, 20);
  rest_of("RightLowerLeg") = turn(rig::k_x_axis, 70);
  EXPECT_LT(largest_difference(from_t, convert(figure), humanoid::k_first_muscle_curve), 2e-3);
}

TEST_F(TPose, PrefersTheBindPoseEvenForJointsThatSkinNothing) {
  const humanoid::MuscleClip from_t = convert(figure);
  for (rig::Joint& joint : figure.skeleton) {
    if (joint.name != "Neck") joint.bind_rotation = rig::k_identity;
  }
  rest_of("Head") = rest_of("Spine") = rest_of("LeftHand") = turn(rig::k_x_axis, 12);
  EXPECT_EQ(t_pose().origin.reference, humanoid::Reference::bind_pose);
  EXPECT_LT(largest_difference(from_t, convert(figure)), 2e-3);
}

TEST_F(TPose, IsFoundInTheMotionWhenTheZeroPoseIsNoBody) {
  const humanoid::MuscleClip from_t = convert(figure);
  // Each joint's X runs along its bone, as in some capture formats, which then drop the rest rotations.
  std::vector<Quat> axes;
  for (const rig::Joint& joint : figure.skeleton) {
    const bool is_leg = joint.name.ends_with("Leg") || joint.name.ends_with("Foot") || joint.name.ends_with("Toes");
    axes.push_back(
        turn(rig::k_z_axis,
             is_leg ? -90 : (joint.name.starts_with("Left") ? 0 : (joint.name.starts_with("Right") ? 180 : 90))));
  }
  figure = with_joint_axes(figure, axes);
  figure.declares_y_up = false;
  for (rig::Joint& joint : figure.skeleton) joint.rest.rotation = rig::k_identity;
  EXPECT_EQ(t_pose().origin.reference, humanoid::Reference::motion);
  const humanoid::MuscleClip found = convert(figure);
  for (const char* muscle :
       {"Spine Front-Back", "Head Nod Down-Up", "Left Arm Down-Up", "Right Arm Twist In-Out", "Left Hand Down-Up",
        "Left Forearm Twist In-Out", "Right Lower Leg Stretch", "Left Upper Leg Twist In-Out", "RootT.y"}) {
    EXPECT_NEAR(value_of(found, muscle, 33), value_of(from_t, muscle, 33), 0.06) << muscle;
  }
}

TEST_F(TPose, TurnsAFigureThatFacesBackwards) {
  const humanoid::MuscleClip forwards = convert(figure);
  transform(turn(rig::k_y_axis, 180), Vec3(0), true);
  EXPECT_LT(largest_difference(forwards, convert(figure)), 2e-3);
}

TEST_F(TPose, FindsZUpMotionButLetsAFigureLieDown) {
  figure.declares_y_up = false;
  const humanoid::MuscleClip y_up = convert(figure);
  transform(turn(rig::k_x_axis, 90), Vec3(0), false);
  EXPECT_EQ(t_pose().origin.file_up, rig::k_z_axis);
  EXPECT_LT(largest_difference(y_up, convert(figure)), 2e-3);

  EXPECT_EQ(t_pose_of(figure, {.up = rig::k_y_axis}).origin.file_up, rig::k_y_axis);

  figure.clips.clear();
  add_clip(figure, "sleep", 3,
           [](size_t /*frame*/, rig::LocalPose& pose) { pose[0] = {Vec3(0, 0.12, 0.9), turn(rig::k_x_axis, 90)}; });
  EXPECT_EQ(t_pose().origin.file_up, rig::k_y_axis);
}

TEST_F(TPose, LiftsAFigureCentredOnItsHipsButNotAJumpingOne) {
  figure.declares_y_up = false;
  transform(rig::k_identity, Vec3(0, 1, 0), false);
  EXPECT_GT(value_of(convert(figure), "RootT.y"), 1.8);
  transform(rig::k_identity, Vec3(0, -1.98, 0), false);
  EXPECT_NEAR(value_of(convert(figure), "RootT.y"), 1, 0.06);
}

}  // namespace
}  // namespace sinew::test
