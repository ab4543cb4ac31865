#include "tests/support/conversions.hpp"

namespace sinew::test {
namespace {

using rig::Quat;
using rig::Vec3;

const std::vector<std::string> k_main_joints = {"Hips",      "Head",         "LeftLowerArm", "LeftHand",
                                                "RightHand", "LeftLowerLeg", "LeftFoot",     "RightFoot"};

rig::Model resized(rig::Model model, double scale, double leg_scale = 1) {
  for (rig::Joint& joint : model.skeleton)
    joint.rest.translation *=
        scale * (joint.name.ends_with("LowerLeg") || joint.name.ends_with("Foot") ? leg_scale : 1);
  model.skeleton[0].rest.translation.y += 0.85 * scale * (leg_scale - 1);
  return model;
}

rig::Model renamed(rig::Model model) {
  for (rig::Joint& joint : model.skeleton) joint.name = "my " + joint.name;
  return model;
}

rig::Model with_random_axes(const rig::Model& model, uint32_t seed) {
  Random random(seed);
  std::vector<Quat> axes(model.skeleton.size());
  for (Quat& own : axes)
    own = turn({random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)}, random.between(0, 180));
  return with_joint_axes(model, axes);
}

void add_tail(rig::Model& model) {
  model.skeleton.push_back({"Tail", 0, {Vec3(0, 0, -0.1)}});
  model.skeleton.push_back({"TailEnd", static_cast<int>(model.skeleton.size()) - 1, {Vec3(0, 0, -0.4)}});
}

TEST(Retargeting, AnotherHumanoidTakesThePoseWhateverItsNamesAxesSizeRestPoseAndFacing) {
  const rig::Model source = dancer(20);
  rig::Model target = resized(make_figure(), 3);
  target.skeleton[joint_named(target, "LeftUpperArm")].rest.rotation = turn(rig::k_z_axis, -45);
  target.skeleton[joint_named(target, "RightUpperArm")].rest.rotation = turn(rig::k_z_axis, 45);
  target.skeleton[0].rest.rotation = turn(rig::k_y_axis, 180);
  const Files files = {{"a.glb", to_glb(source)}, {"t.glb", to_glb(renamed(with_random_axes(target, 1)))}};
  const rig::Model result = played("a.glb", files, {{"target", "t.glb"}});
  for (const std::string& joint : k_main_joints) {
    for (const size_t frame : {0, 19})
      EXPECT_THAT(place_of(result, "my " + joint, frame),
                  IsNear(place_of(source, joint, frame) * Vec3(-3, 3, -3), 0.003))
          << joint;
  }
}

TEST(Retargeting, ALimbKeepsHalfItsTwistAndTheHandAllOfIt) {
  rig::Model source = make_figure();
  add_clip(source, "twist", 1, [&](size_t, rig::LocalPose& pose) {
    pose[joint_named(source, "LeftHand")].rotation = turn(rig::k_x_axis, 60);
  });
  const rig::Model result =
      played("a.glb", {{"a.glb", to_glb(source)}, {"t.glb", to_glb(renamed(make_figure()))}}, {{"target", "t.glb"}});
  const auto degrees = [&](const char* joint) {
    return rig::degrees_of(world_at(result, 0)[joint_named(result, joint)].rotation);
  };
  EXPECT_NEAR(degrees("my LeftLowerArm"), 30, 0.1);
  EXPECT_NEAR(degrees("my LeftHand"), 60, 0.1);
}

TEST(Retargeting, FootIkPlantsFeetThatWouldSlide) {
  rig::Model source = make_figure();
  add_clip(source, "lunge", 16, [&](size_t frame, rig::LocalPose& pose) {
    const double degrees = 2.0 * static_cast<double>(frame);
    for (const std::string side : {"Left", "Right"}) {
      pose[joint_named(source, side + "UpperLeg")].rotation = turn(rig::k_x_axis, degrees);
      pose[joint_named(source, side + "Foot")].rotation = turn(rig::k_x_axis, -degrees);
    }
    pose[0].translation += 0.85 * Vec3(0, std::cos(glm::radians(degrees)) - 1, std::sin(glm::radians(degrees)));
  });
  const Files files = {{"a.glb", to_glb(source)}, {"t.glb", to_glb(renamed(resized(make_figure(), 1, 0.4)))}};
  const auto travel = [&](bool foot_ik) {
    const rig::Model result = played("a.glb", files, {{"target", "t.glb"}, {"foot_ik", foot_ik}});
    EXPECT_NEAR(glm::distance(place_of(result, "my LeftFoot", 15), place_of(result, "my LeftLowerLeg", 15)), 0.168,
                1e-5);
    return glm::distance(place_of(result, "my LeftFoot", 15), place_of(result, "my LeftFoot", 0));
  };
  EXPECT_GT(travel(false), 0.03);
  EXPECT_LT(travel(true), 1e-4);
  const JobOutput sliding = run_job("a.glb", files, {{"target", "t.glb"}});
  EXPECT_THAT(summaries(sliding.diagnostics), ElementsAre(HasSubstr("[foot-slide]")));
  EXPECT_LT(run_job("a.glb", files, {{"target", "t.glb"}, {"foot_ik", true}}).reports.at(0).foot_slide, 1);
}

TEST(Retargeting, TheSameSkeletonGoesByNameAndKeepsItsOtherJoints) {
  rig::Model source = make_figure();
  add_tail(source);
  const rig::Model target = with_random_axes(resized(source, 2), 2);
  add_lively_clip(source, "dance", 12, 3);
  EXPECT_LT(
      largest_gap(source,
                  played("a.glb", {{"a.glb", to_glb(source)}, {"t.glb", to_glb(target)}}, {{"target", "t.glb"}}), 2),
      1e-4);
}

TEST(Retargeting, ALibrarySavedInMidClipNeedsNoRestPose) {
  rig::Model source = dancer(12);
  const rig::LocalPose posed = rig::pose_at(source.skeleton, source.clips[0], 0.2);
  for (size_t joint = 0; joint < posed.size(); ++joint) source.skeleton[joint].rest.rotation = posed[joint].rotation;
  const rig::Model result =
      played("a.glb", {{"a.glb", to_glb(source)}, {"t.glb", to_glb(make_figure())}}, {{"target", "t.glb"}});
  EXPECT_THAT(place_of(result, "LeftHand", 3) - place_of(result, "Hips", 3),
              IsNear(place_of(source, "LeftHand", 3) - place_of(source, "Hips", 3), 1e-4));
}

TEST(Retargeting, OtherRigsGoOnlyByName) {
  rig::Model source{.skeleton = {{"Hips"}}, .declares_y_up = true};
  add_tail(source);
  const Files targets = {{"t.glb", to_glb(resized(source, 2))}, {"h.glb", to_glb(renamed(make_figure()))}};
  add_lively_clip(source, "wag", 5, 3);
  Files files = targets;
  files["a.glb"] = to_glb(source);
  EXPECT_LT(largest_gap(source, played("a.glb", files, {{"target", "t.glb"}}), 2), 1e-5);
  EXPECT_THAT(summaries(run_job("a.glb", files, {{"target", "h.glb"}}).diagnostics),
              ElementsAre(HasSubstr("a.glb: retargeting to another skeleton needs a humanoid")));
}

TEST(Retargeting, ALibraryAddsClipsAndReplacesNone) {
  rig::Model library = renamed(dancer(5, 1));
  add_lively_clip(library, "wave", 7, 2);
  rig::Model lone = make_figure();
  add_lively_clip(lone, "mixamo.com", 9, 2);
  const Files files = {{"a.glb", to_glb(dancer(3))}, {"l.glb", to_glb(library)}, {"x/hero@Jump.glb", to_glb(lone)}};
  std::map<std::string, size_t> frames;
  for (const rig::Clip& clip : played("a.glb", files, {{"library", jobs::TextList{"l.glb", "x/hero@Jump.glb"}}}).clips)
    frames[clip.name] = clip.frame_count;
  EXPECT_EQ(frames, (std::map<std::string, size_t>{{"dance", 3}, {"wave", 7}, {"Jump", 9}}));
}

TEST(Retargeting, AMirrorExchangesTheSides) {
  const rig::Model source = dancer(10);
  const rig::Model result = played("a.glb", {{"a.glb", to_glb(source)}}, {{"mirror", true}});
  for (const std::string& joint : k_main_joints) {
    const std::string other = joint.starts_with("Left")
                                  ? replaced(joint, "Left", "Right")
                                  : (joint.starts_with("Right") ? replaced(joint, "Right", "Left") : joint);
    // Unity's centre of mass is a little to one side.
    EXPECT_THAT(place_of(result, other, 7), IsNear(rig::mirror_x(place_of(source, joint, 7)), 0.006)) << joint;
  }
}

TEST(Retargeting, AReferencePoseComesFromAFrameOrAnotherFile) {
  // The rest pose has the head turned, and the first frame does not.
  rig::Model source = make_figure();
  const int head = joint_named(source, "Head");
  source.skeleton[head].rest.rotation = turn(rig::k_y_axis, 20);
  add_clip(source, "look", 2, [&](size_t frame, rig::LocalPose& pose) {
    pose[head].rotation = turn(rig::k_y_axis, 40.0 * static_cast<double>(frame));
  });
  const Files files = {
      {"a.glb", to_glb(source)}, {"r.glb", to_glb(make_figure())}, {"t.glb", to_glb(renamed(make_figure()))}};
  const auto head_turn = [&](Settings options) {
    options["target"] = "t.glb";
    return rig::degrees_of(world_at(played("a.glb", files, options), 1)[head].rotation);
  };
  EXPECT_NEAR(head_turn({}), 20, 0.01);
  EXPECT_NEAR(head_turn({{"reference_frame", 0.0}}), 40, 0.01);
  EXPECT_NEAR(head_turn({{"reference_frame", 99.0}}), 0, 0.01);
  EXPECT_NEAR(head_turn({{"reference", "r.glb"}}), 40, 0.01);
}

}  // namespace
}  // namespace sinew::test
