#include "tests/support/effects.hpp"

namespace sinew::test {
namespace {

using rig::Vec3;

rig::Model standing() {
  rig::Model model = make_figure();
  add_clip(model, "stand", 2, [](size_t, rig::LocalPose&) {});
  return model;
}

rig::Model reaching(const std::string& entry, const rig::Model& model = standing()) {
  return with_effects(model, {{"ik", entries("ik", {entry})}});
}

std::string text_of(const Vec3& v) {
  return std::to_string(v.x) + " " + std::to_string(v.y) + " " + std::to_string(v.z);
}

TEST(Reaching, TheHandArrivesTheElbowPointsToThePoleAndTheHandKeepsItsRotation) {
  Random random(3);
  const auto direction = [&] {
    return rig::unit({random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)});
  };
  for (uint32_t round = 0; round < 40; ++round) {
    rig::Model source = round % 2 == 0 ? standing() : dancer(2, round);
    if (round % 4 == 3) source.skeleton[joint_named(source, "LeftShoulder")].rest.scale.z = -1;
    const Vec3 shoulder = place_of(source, "LeftUpperArm", 1);
    const double length = glm::distance(shoulder, place_of(source, "LeftLowerArm", 1)) +
                          glm::distance(place_of(source, "LeftLowerArm", 1), place_of(source, "LeftHand", 1));
    const Vec3 line = direction();
    const Vec3 goal = shoulder + line * length * random.between(0.3, 0.97);
    const Vec3 pole = direction();
    const rig::Model result = reaching("LeftHand,goal=" + text_of(goal) + ",pole=" + text_of(pole), source);
    EXPECT_THAT(place_of(result, "LeftHand", 1), IsNear(goal, 1e-5)) << round;
    EXPECT_LT(rig::degrees_between(rig::reject(place_of(result, "LeftLowerArm", 1) - shoulder, line),
                                   rig::reject(pole, line)),
              0.05);
    const auto hand = [](const rig::Model& model) {
      return world_at(model, 1)[joint_named(model, "LeftHand")].rotation;
    };
    EXPECT_LT(rig::degrees_of(rig::inverse(hand(source)) * hand(result)), 0.05);
  }
}

TEST(Reaching, WeightGoesPartOfTheWayAndSoftnessHoldsBackNearFullLength) {
  const rig::Model source = standing();
  const Vec3 hip = place_of(source, "LeftUpperLeg", 0);
  const Vec3 foot = place_of(source, "LeftFoot", 0);
  const double length = glm::distance(hip, place_of(source, "LeftLowerLeg", 0)) +
                        glm::distance(place_of(source, "LeftLowerLeg", 0), foot);
  const auto foot_for = [&](double share, const std::string& settings) {
    return place_of(reaching("LeftFoot,goal=" + text_of(hip + Vec3(0, -share * length, 0)) + settings), "LeftFoot", 0);
  };
  EXPECT_THAT(foot_for(0.5, ",weight=0"), IsNear(foot, 1e-6));
  EXPECT_THAT(foot_for(0.5, ",weight=0.5"), IsNear((foot + hip + Vec3(0, -length / 2, 0)) / 2.0, 1e-5));
  EXPECT_NEAR(glm::distance(foot_for(5, ""), hip), length, 1e-5);
  for (const double share : {0.7, 0.9, 1.0, 1.3}) {
    const double wanted = share < 0.8 ? share : 1 - 0.2 * std::exp(-(share - 0.8) / 0.2);
    EXPECT_NEAR(glm::distance(foot_for(share, ",softness=0.2"), hip) / length, wanted, share < 0.8 ? 1e-5 : 0.015);
  }
  // A straight human leg bends forwards.
  EXPECT_GT(place_of(reaching("LeftFoot,goal=" + text_of((hip + foot) / 2.0)), "LeftLowerLeg", 0).z, hip.z + 0.2);
}

TEST(Planting, AFootThatCreepsStandsStill) {
  rig::Model source = make_figure();
  add_clip(source, "creep", 61, [&](size_t frame, rig::LocalPose& pose) {
    pose[joint_named(source, "Hips")].translation.z += 0.1 * static_cast<double>(frame) / 60;
    if (frame > 30 && frame < 50)
      pose[joint_named(source, "RightUpperLeg")].rotation =
          turn({1, 0, 0}, -50 * std::sin(M_PI * static_cast<double>(frame - 30) / 20));
  });
  const rig::Model result = with_effects(source, {{"plant_feet", true}});
  for (size_t frame = 0; frame <= 60; ++frame)
    EXPECT_THAT(place_of(result, "LeftFoot", frame), IsNear(place_of(result, "LeftFoot", 0), 1e-4));
  EXPECT_THAT(place_of(result, "RightFoot", 25), IsNear(place_of(result, "RightFoot", 0), 1e-4));
  EXPECT_THAT(place_of(result, "RightFoot", 40), IsNear(place_of(source, "RightFoot", 40), 0.01));
  EXPECT_LT(largest_gap(source, result), 0.1);
}

const std::vector<std::string> k_feet = {"FrontLeftFoot",  "FrontRightFoot", "MiddleRightFoot",
                                         "MiddleLeftFoot", "BackLeftFoot",   "BackRightFoot"};

// With the usual tolerance.
JobOutput beetle_job(const std::vector<std::string>& path, Settings options) {
  options.insert({{"format", "glb"}, {"legs", entries("legs", k_feet)}, {"path", entries("path", path)}});
  return run_job("b.gltf", {{"b.gltf", read_file("examples/models/beetle.gltf")}}, options);
}

struct Walk {
  explicit Walk(const std::vector<std::string>& path, const Settings& options = {}) {
    const JobOutput job = beetle_job(path, options);
    EXPECT_THAT(summaries(job.diagnostics), IsEmpty());
    model = read_model("b.glb", job.artifacts);
    const auto frames = static_cast<size_t>(std::round(model.clips[0].duration * 60));
    for (size_t frame = 0; frame <= frames; ++frame)
      poses.push_back(
          rig::to_world(model.skeleton, rig::pose_at(model.skeleton, model.clips[0], static_cast<double>(frame) / 60)));
  }

  Vec3 at(const std::string& joint, size_t frame) const { return poses[frame][joint_named(model, joint)].position; }
  bool is_up(size_t leg, size_t frame) const { return at(k_feet[leg], frame).y > 1e-3; }

  size_t steps_between(size_t first, size_t end) const {
    size_t steps = 0;
    for (size_t frame = first + 1; frame < end; ++frame) steps += is_up(0, frame) && !is_up(0, frame - 1) ? 1 : 0;
    return steps;
  }

  void expect_sound_gait() const {
    for (size_t leg = 0; leg < k_feet.size(); ++leg) {
      Vec3 planted = at(k_feet[leg], 0);
      for (size_t frame = 1; frame < poses.size(); ++frame) {
        ASSERT_FALSE(is_up(leg, frame) && is_up((leg + 1) % 6, frame)) << frame;
        ASSERT_EQ(is_up(leg, frame), is_up(leg % 2, frame)) << frame;
        if (is_up(leg, frame) || is_up(leg, frame - 1)) planted = at(k_feet[leg], frame);
        ASSERT_THAT(at(k_feet[leg], frame), IsNear(planted, 1e-4)) << frame;
      }
    }
  }

  rig::Model model;
  std::vector<rig::WorldPose> poses;
};

TEST(Legs, FeetStayPlantedAndGroupsTakeTurnsAlongAPathThatBends) {
  const Walk walk({"x=0,z=0", "x=0,z=2", "x=2,z=3", "x=3,z=0"}, {{"step_height", 0.07}});
  walk.expect_sound_gait();
  EXPECT_GT(walk.steps_between(0, walk.poses.size()), 15);
  double highest = 0;
  for (size_t frame = 0; frame < walk.poses.size(); ++frame) highest = std::max(highest, walk.at(k_feet[0], frame).y);
  EXPECT_NEAR(highest, 0.07, 1e-3);
  const size_t last = walk.poses.size() - 1;
  EXPECT_THAT(walk.at("Body", last) * Vec3(1, 0, 1), IsNear(Vec3(3, 0, 0), 1e-4));
  EXPECT_LT(walk.at("FrontLeftHip", last).z, walk.at("BackLeftHip", last).z - 0.3);
}

TEST(Legs, ABodyAtRestStopsStepping) {
  const Walk walk({"x=0,z=0,wait=1", "x=0,z=1,wait=3", "x=0,z=2"}, {{"path_speed", 0.5}});
  walk.expect_sound_gait();
  EXPECT_EQ(walk.steps_between(0, 60), 0);
  EXPECT_GT(walk.steps_between(60, 225), 2);
  EXPECT_EQ(walk.steps_between(255, 405), 0);
  EXPECT_GT(walk.steps_between(405, walk.poses.size()), 2);
}

TEST(Legs, TheThresholdSetsTheStrideAndTheSeedItsVariation) {
  const auto steps = [](double threshold) {
    const Walk walk({"x=0,z=2"}, {{"path_speed", 0.1}, {"step_threshold", threshold}, {"step_variation", 0.0}});
    return static_cast<double>(walk.steps_between(0, walk.poses.size()));
  };
  // A stride is the threshold, and the body's travel in a step and a half.
  EXPECT_NEAR(steps(0.05), 2 / (0.05 + 0.0375), 2);
  EXPECT_NEAR(steps(0.15), 2 / (0.15 + 0.0375), 1);
  const auto bytes = [](double seed) {
    return beetle_job({"x=0,z=1"}, {{"path_speed", 0.1}, {"step_seed", seed}}).artifacts;
  };
  EXPECT_TRUE(bytes(1) == bytes(1));
  EXPECT_FALSE(bytes(1) == bytes(2));
}

TEST(Legs, ALoopEndsAsItStarts) {
  for (const auto& path :
       {std::vector<std::string>{"x=0,z=1.3"}, {"x=0,z=0", "x=0,z=3", "x=3,z=3", "x=3,z=0", "x=0,z=0"}}) {
    const Walk walk(path, {{"loop", true}});
    walk.expect_sound_gait();
    const size_t last = walk.poses.size() - 1;
    EXPECT_GT(walk.steps_between(0, last), 2);
    for (const std::string& foot : k_feet)
      EXPECT_THAT(walk.at(foot, last) - walk.at("Body", last), IsNear(walk.at(foot, 0) - walk.at("Body", 0), 1e-4));
  }
}

TEST(Legs, FollowABodyThatAClipMoves) {
  rig::Model source = make_figure();
  add_clip(source, "glide", 121, [&](size_t frame, rig::LocalPose& pose) {
    pose[joint_named(source, "Hips")].translation.z += 0.5 * static_cast<double>(frame) / 30;
    pose[joint_named(source, "Hips")].rotation = turn({0, 1, 0}, 0.3 * static_cast<double>(frame));
  });
  const rig::Model result = with_effects(source, {{"legs", entries("legs", {"LeftFoot", "RightFoot"})}});
  size_t standing = 0;
  for (size_t frame = 1; frame <= 120; ++frame) {
    const auto is_down = [&](size_t at) {
      return place_of(result, "LeftFoot", at).y < place_of(source, "LeftFoot", 0).y + 1e-4;
    };
    if (!is_down(frame) || !is_down(frame - 1)) continue;
    ++standing;
    EXPECT_THAT(place_of(result, "LeftToes", frame), IsNear(place_of(result, "LeftToes", frame - 1), 1e-4));
  }
  EXPECT_NEAR(standing, 58, 10);
}

TEST(Legs, ASpeedThatTheyCannotReachIsAnError) {
  const JobOutput job = beetle_job({"x=0,z=30"}, {{"path_speed", 6.0}});
  EXPECT_THAT(summaries(job.diagnostics),
              ElementsAre(testing::AllOf(HasSubstr("short of where it stands"), HasSubstr("[out-of-reach]"))));
}

}  // namespace
}  // namespace sinew::test
