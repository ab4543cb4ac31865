#include <nlohmann/json.hpp>

#include "tests/support/effects.hpp"

namespace sinew::test {
namespace {

using rig::Vec3;

// A body with a tail of five bones of 0.2, which points back, and a nose that gives it some size.
rig::Model make_animal(size_t frames, const std::function<rig::Transform(double)>& body_at) {
  rig::Model model{{{"body"}, {"nose", 0, {{0, 0, 1}}}}, {}, true};
  for (int i = 0; i <= 5; ++i) model.skeleton.push_back({"t" + std::to_string(i), i == 0 ? 0 : i + 1, {{0, 0, -0.2}}});
  add_clip(model, "move", frames,
           [&](size_t frame, rig::LocalPose& pose) { pose[0] = body_at(static_cast<double>(frame) / 30); });
  return model;
}

rig::Transform hop(double time) { return {{0, time < 0.5 ? 0.3 * std::pow(std::sin(2 * M_PI * time), 2) : 0, 0}}; }
rig::Transform still(double /*time*/) { return {}; }

// A quarter of a circle in a second, with two bounces.
rig::Transform trot(double time) {
  const rig::Quat heading = turn({0, 1, 0}, 90 * time);
  return {heading * Vec3(-2, 0.1 * std::sin(4 * M_PI * time), 0) + Vec3(2, 0, 0), heading};
}

rig::Model swung(const rig::Model& model, const std::string& chain, Settings more = {}) {
  more["bone_chains"] = entries("bone_chains", {chain});
  return with_effects(model, more);
}

TEST(Chains, SwingVisiblyKeepTheirLengthsAndDieDown) {
  const rig::Model source = make_animal(121, hop);
  const rig::Model result = swung(source, "t0:t5");
  EXPECT_EQ(result.clips[0].name, "move");
  EXPECT_GT(largest_gap(source, result), 0.1);
  EXPECT_THAT(place_of(result, "t5", 120), IsNear(place_of(source, "t5", 120), 1e-4));
  for (size_t frame = 0; frame <= 120; ++frame) {
    EXPECT_THAT(place_of(result, "t0", frame), IsNear(place_of(source, "t0", frame), 1e-6));
    for (int i = 0; i < 5; ++i) {
      ASSERT_NEAR(glm::distance(place_of(result, "t" + std::to_string(i), frame),
                                place_of(result, "t" + std::to_string(i + 1), frame)),
                  0.2, 1e-6);
    }
  }
}

TEST(Chains, FollowTheFormulasInDoublePrecision) {
  constexpr double k_inertia = 0.25, k_damping = 0.1, k_elasticity = 0.05, k_stiffness = 0.8;
  const rig::Model source =
      make_animal(61, [](double time) { return time < 0.1 ? rig::Transform() : trot(time - 0.1); });
  const rig::Model result = swung(source, "t0:t5,inertia=0.25,damping=0.1,elasticity=0.05,stiffness=0.8,gravity=0.5");
  const auto animated = [&](int step) {
    return rig::to_world(source.skeleton, rig::pose_at(source.skeleton, source.clips[0], std::max(0, step) / 60.0));
  };
  std::vector<Vec3> now;
  for (const rig::WorldJoint& joint : animated(0)) now.push_back(joint.position);
  std::vector<Vec3> before = now;
  const Vec3 fall(0, -0.5 * 9.81 * rig::metre_of(source) / 3600, 0);
  for (int step = -90; step <= 120; ++step) {
    const rig::WorldPose pose = animated(step);
    const Vec3 travel = (pose[0].position - animated(step - 1)[0].position) * Vec3(1, 0, 1);
    now[2] = pose[2].position;
    for (size_t i = 3; i < now.size(); ++i) {
      const Vec3 velocity = now[i] - before[i];
      before[i] = now[i] + k_inertia * travel;
      const Vec3 goal = now[i - 1] + pose[i].position - pose[i - 1].position;
      Vec3 x = glm::mix(before[i] + (1 - k_damping) * velocity + fall, goal, k_elasticity);
      if (const double most = 0.4 * (1 - k_stiffness); glm::distance(x, goal) > most)
        x = goal + most * rig::unit(x - goal);
      now[i] = now[i - 1] + 0.2 * rig::unit(x - now[i - 1]);
    }
    if (step >= 0 && step % 2 == 0) {
      ASSERT_THAT(place_of(result, "t5", step / 2), IsNear(now.back(), 2e-4)) << step;
    }
  }
}

TEST(Chains, RigidOrCarriedOnesReproduceTheAnimation) {
  const rig::Model trotting = make_animal(31, trot);
  EXPECT_LT(largest_gap(trotting, swung(trotting, "t0,stiffness=1")), 1e-5);
  EXPECT_LT(largest_gap(trotting, swung(trotting, "t0,elasticity=1")), 1e-5);
  const rig::Model sliding = make_animal(31, [](double time) { return rig::Transform{{time * time, 0, 0}}; });
  EXPECT_LT(largest_gap(sliding, swung(sliding, "t0,inertia=1")), 1e-5);
  EXPECT_GT(largest_gap(sliding, swung(sliding, "t0,inertia=0")), 0.1);
}

TEST(Chains, DoNotDependOnTheOutputRate) {
  const rig::Model source = make_animal(61, trot);
  const rig::Model usual = swung(source, "t0");
  for (const size_t rate : {10, 24, 50, 144}) {
    const rig::Model other = swung(source, "t0", {{"sample_rate", static_cast<double>(rate)}});
    for (size_t half = 0; half <= 4; ++half) {
      const rig::LocalPose pose = rig::pose_at(other.skeleton, other.clips[0], static_cast<double>(half) / 2);
      EXPECT_THAT(rig::to_world(other.skeleton, pose).back().position, IsNear(place_of(usual, "t5", half * 15), 1e-5))
          << rate;
    }
  }
}

TEST(Chains, ALoopHasNoSeamAndIsTheSteadyMotion) {
  const rig::Model looped = swung(make_animal(31, trot), "t0", {{"loop", true}});
  const rig::Model long_run = swung(make_animal(241, trot), "t0");
  const auto tip = [](const rig::Model& model, size_t frame) {
    return rig::relative(trot(static_cast<double>(frame) / 30), {place_of(model, "t5", frame)}).translation;
  };
  EXPECT_THAT(tip(looped, 30), IsNear(tip(looped, 0), 1e-5));
  for (size_t frame = 0; frame <= 30; ++frame)
    EXPECT_THAT(tip(looped, frame), IsNear(tip(long_run, 210 + frame), 2e-4));

  // Without damping it never settles, and still closes.
  const rig::Model restless = swung(make_animal(31, trot), "t0,damping=0,stiffness=0", {{"loop", true}});
  EXPECT_THAT(tip(restless, 30), IsNear(tip(restless, 0), 1e-5));
}

TEST(Chains, AJumpStartsThemAfresh) {
  const rig::Model source = make_animal(31, [](double time) { return rig::Transform{{time > 0.51 ? 100 : 0, 0, 0}}; });
  EXPECT_LT(largest_gap(source, swung(source, "t0,inertia=0")), 1e-4);
  EXPECT_GT(largest_gap(source, swung(source, "t0,inertia=0,reset_distance=1000")), 0.1);
}

TEST(Chains, HangUnderGravityAndRestOnColliders) {
  const rig::Model source = make_animal(121, still);
  const std::string limp = "t0,gravity=1,elasticity=0,stiffness=0,damping=0.1,thickness=0.05";
  EXPECT_THAT(place_of(swung(source, limp), "t5", 120), IsNear(Vec3(0, -1, -0.2), 1e-3));
  for (const std::string collider :
       {"body,radius=0.3,offset=0 -0.4 -0.45", "body,radius=0.3,offset=-1 -0.4 -0.45,end_offset=3 -0.4 -0.45"}) {
    const rig::Model result = swung(source, limp, {{"colliders", entries("colliders", {collider})}});
    double nearest = INFINITY;
    for (size_t frame = 0; frame <= 120; ++frame) {
      for (int i = 1; i <= 5; ++i)
        nearest =
            std::min(nearest, glm::distance(place_of(result, "t" + std::to_string(i), frame), Vec3(0, -0.4, -0.45)));
    }
    EXPECT_NEAR(nearest, 0.35, 1e-3) << collider;
  }
}

TEST(Chains, EachBranchSwingsAndALastJointOnlyIfItHasAnEnd) {
  rig::Model source = make_animal(31, hop);
  source.skeleton.push_back({"fork", joint_named(source, "t2"), {{0.1, 0, -0.2}}});
  source.skeleton.push_back({"fork end", joint_named(source, "fork"), {{0.1, 0, -0.2}}});
  const auto turns = [&](const std::string& chain, const std::string& name) {
    const rig::Model result = swung(source, chain);
    return rig::degrees_of(rig::pose_at(result.skeleton, result.clips[0], 0.2)[joint_named(result, name)].rotation) >
           0.1;
  };
  EXPECT_TRUE(turns("t0", "fork") && turns("t0", "t2") && turns("t0", "t4"));
  EXPECT_FALSE(turns("t0:t5", "fork") || turns("t0", "t5"));
  EXPECT_TRUE(turns("t0,tip_length=1", "t5"));
}

TEST(Chains, AreTheSameOnAnyJointAxesAndUnderAReflection) {
  const rig::Model source = make_animal(31, trot);
  Random random(2);
  std::vector<rig::Quat> axes;
  for (size_t i = 0; i < source.skeleton.size(); ++i)
    axes.push_back(turn({random.between(-1, 1), 1, random.between(-1, 1)}, random.between(0, 360)));
  const rig::Model plain = swung(source, "t0");
  EXPECT_LT(largest_gap(plain, swung(with_joint_axes(source, axes), "t0")), 1e-4);
  rig::Model reflected = source;
  reflected.skeleton[0].rest.scale.x = -1;
  EXPECT_LT(largest_gap(plain, swung(reflected, "t0")), 1e-4);
}

TEST(Chains, BakeToTheSameBytesOnEveryVectorTarget) {
  const Files files = {{"a.glb", to_glb(make_animal(31, trot))}};
  const Settings options = {{"format", "glb"},
                            {"bone_chains", entries("bone_chains", {"t2,gravity=1"})},
                            {"colliders", entries("colliders", {"body,radius=0.3,offset=0 -0.4 -0.8"})},
                            {"ik", entries("ik", {"t2,goal=0.1 0.1 -0.4,goal_joint=body,pole=0 1 0,softness=0.2"})}};
  const std::string best = converted("a.glb", files, options);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_TRUE(converted("a.glb", files, options) == best) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

rig::Model with_springs(const rig::Model& model, const std::string& extensions) {
  Files files = to_gltf(model, "a");
  nlohmann::json document = nlohmann::json::parse(files["a.gltf"]);
  document["extensions"] = nlohmann::json::parse(extensions);
  files["a.gltf"] = document.dump();
  return played("a.gltf", files, {{"spring_bones", true}});
}

TEST(SpringBones, FollowTheSpecificationsAlgorithm) {
  const rig::Model source =
      make_animal(61, [](double time) { return time < 0.1 ? rig::Transform() : trot(time - 0.1); });
  const std::string joint = R"("stiffness": 2, "dragForce": 0.3, "gravityPower": 0.2})";
  const rig::Model result =
      with_springs(source, R"({"VRMC_springBone": {"springs": [{"joints": [{"node": 2, )" + joint +
                               R"(, {"node": 3, )" + joint + R"(, {"node": 4, )" + joint + R"(, {"node": 5}]}]}})");
  std::vector<Vec3> now = {{0, 0, -0.4}, {0, 0, -0.6}, {0, 0, -0.8}};
  std::vector<Vec3> before = now;
  for (int step = -90; step <= 120; ++step) {
    const rig::WorldJoint root =
        rig::to_world(source.skeleton, rig::pose_at(source.skeleton, source.clips[0], std::max(0, step) / 60.0))[2];
    Vec3 head = root.position;
    rig::Quat rotation = root.rotation;
    for (size_t i = 0; i < now.size(); ++i) {
      const Vec3 axis = rotation * Vec3(0, 0, -1);
      const Vec3 next = now[i] + 0.7 * (now[i] - before[i]) + (2.0 * axis + Vec3(0, -0.2, 0)) / 60.0;
      before[i] = std::exchange(now[i], head + 0.2 * rig::unit(next - head));
      rotation = rig::arc(axis, now[i] - head) * rotation;
      head = now[i];
    }
    if (step >= 0 && step % 2 == 0) {
      ASSERT_THAT(place_of(result, "t3", step / 2), IsNear(now.back(), 2e-4)) << step;
    }
  }
}

TEST(SpringBones, OfTheOldVersionHaveUnitysOffsetsAndCanHaveACentre) {
  const auto old = [](const std::string& group) {
    return R"({"VRM": {"secondaryAnimation": {"boneGroups": [{"bones": [2], )" + group +
           R"(}], "colliderGroups": [{"node": 0, "colliders": [{"offset": {"x": 0, "y": -0.4, "z": 0.45}, "radius": 0.3}]}]}}})";
  };
  const rig::Model hung = with_springs(
      make_animal(121, still), old(R"("stiffiness": 0, "gravityPower": 1, "center": -1, "colliderGroups": [0])"));
  EXPECT_NEAR(glm::distance(place_of(hung, "t2", 120), Vec3(0, -0.4, -0.45)), 0.3, 1e-3);
  const rig::Model trotting = make_animal(31, trot);
  EXPECT_GT(largest_gap(trotting, with_springs(trotting, old(R"("center": -1)"))), 0.1);
  EXPECT_LT(largest_gap(trotting, with_springs(trotting, old(R"("center": 0)"))), 1e-4);
}

TEST(Chains, SitBesideTheMusclesOfAHumanoidClip) {
  rig::Model tailed = dancer(31);
  tailed.skeleton.push_back({"Tail", joint_named(tailed, "Hips"), {{0, 0, -0.1}}});
  tailed.skeleton.push_back({"TailEnd", joint_named(tailed, "Tail"), {{0, 0, -0.3}}});
  Files files = {{"own.glb", to_glb(tailed)}, {"plain.glb", to_glb(dancer(31))}};
  for (const bool is_mirrored : {false, true}) {
    Settings options = {{"bone_chains", entries("bone_chains", {"Tail"})},
                        {"target", "own.glb"},
                        {"format", "humanoid"},
                        {"mirror", is_mirrored},
                        {"root_motion", "keep"},
                        {"tolerance", 0.0}};
    files["a.anim"] = converted("plain.glb", files, options);
    options.erase("format");
    const unity::YamlNode fields = clip_fields(files["a.anim"]);
    ASSERT_EQ(fields["m_RotationCurves"].children.size(), 1);
    EXPECT_THAT(fields["m_RotationCurves"].children[0]["path"].text, testing::EndsWith("/Tail"));
    EXPECT_GT(fields["m_FloatCurves"].children.size(), 50);
    EXPECT_LT(largest_gap(played("plain.glb", files, options), played("a.anim", files, {{"model", "own.glb"}})), 0.01);
  }
}

TEST(Chains, AMistakeNamesItsCause) {
  rig::Model model = make_animal(5, hop);
  for (rig::Joint& joint : model.skeleton) joint.name.insert(0, "rig:");
  EXPECT_GT(largest_gap(model, swung(model, "rig:t0:rig:t5")), 0.01);
  for (const auto& [chain, message] :
       std::map<std::string, std::string>{{"rig:t0:rig:t55", "no joint `rig:t55` [effect] did you mean `rig:t5`"},
                                          {"t3:t1", "`rig:t1` is not below `rig:t3`"},
                                          {"t3:nose", "is not below"},
                                          {"t5", "no bone below it"}}) {
    EXPECT_THAT(summaries(run_job("a.glb", {{"a.glb", to_glb(model)}},
                                  {{"format", "glb"}, {"bone_chains", entries("bone_chains", {chain})}})
                              .diagnostics),
                ElementsAre(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace sinew::test
