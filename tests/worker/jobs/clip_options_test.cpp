#include "tests/support/conversions.hpp"

namespace sinew::test {
namespace {

using rig::Vec3;

// A figure that starts away from the origin facing +X, and in one second climbs along a quarter circle to its left.
// Its left arm swings down meanwhile.
class ClipOptions : public testing::Test {
 protected:
  ClipOptions() {
    add_clip(figure, "turn", 31, [&](size_t frame, rig::LocalPose& pose) {
      const double share = static_cast<double>(frame) / 30;
      const rig::Quat heading = turn(rig::k_y_axis, 90 + 90 * share);
      pose[0] = {Vec3(5, 0.98 + 0.3 * share, 7) + heading * Vec3(-2, 0, 0), heading};
      pose[joint_named(figure, "LeftUpperArm")].rotation = turn(rig::k_z_axis, -60 * share);
    });
    files["a.glb"] = to_glb(figure);
  }

  rig::Model play(const Settings& options) const { return played("a.glb", files, options); }
  std::string anim(const Settings& options) const { return converted("a.glb", files, options); }
  static std::string setting(const std::string& text, const std::string& name) {
    return clip_fields(text)["m_AnimationClipSettings"]["m_" + name].text;
  }
  static std::string curves_of(const std::string& text) { return text.substr(0, text.find("m_PPtrCurves")); }

  static double arm_degrees(const rig::Model& model, size_t frame) {
    return rig::degrees_of(
        rig::pose_at(model.skeleton, model.clips[0], model.clips[0].time_of(frame))[joint_named(model, "LeftUpperArm")]
            .rotation);
  }

  rig::Model figure = make_figure();
  Files files;
};

TEST_F(ClipOptions, AHumanoidAnimTakesThemAsSettingsAndLeavesItsCurvesAlone) {
  const std::string plain = anim({});
  const std::string set = anim({{"mirror", true},
                                {"loop_pose", true},
                                {"cycle_offset", 0.25},
                                {"root_rotation", "bake"},
                                {"root_rotation_basis", "original"},
                                {"root_rotation_offset", 10.0},
                                {"root_y", "extract"},
                                {"root_y_basis", "feet"},
                                {"root_y_offset", 0.5},
                                {"root_xz", "bake"},
                                {"root_xz_basis", "original"},
                                {"additive_frame", 15.0},
                                {"wrap", "loop"}});
  EXPECT_TRUE(curves_of(set) == curves_of(plain));
  for (const auto& [name, values] : std::map<std::string, std::string>{{"Mirror", "0 1"},
                                                                       {"LoopBlend", "0 1"},
                                                                       {"CycleOffset", "0 0.25"},
                                                                       {"LoopBlendOrientation", "0 1"},
                                                                       {"KeepOriginalOrientation", "0 1"},
                                                                       {"OrientationOffsetY", "0 10"},
                                                                       {"LoopBlendPositionY", "1 0"},
                                                                       {"KeepOriginalPositionY", "1 0"},
                                                                       {"HeightFromFeet", "0 1"},
                                                                       {"Level", "0 0.5"},
                                                                       {"LoopBlendPositionXZ", "0 1"},
                                                                       {"KeepOriginalPositionXZ", "0 1"},
                                                                       {"HasAdditiveReferencePose", "0 1"},
                                                                       {"AdditiveReferencePoseTime", "0 0.5"},
                                                                       {"LoopTime", "0 1"}}) {
    EXPECT_EQ(setting(plain, name) + " " + setting(set, name), values) << name;
  }
}

TEST_F(ClipOptions, RootMotionIsExtractedByChannel) {
  const rig::Model usual = play({{"root_motion", "extract"}});
  EXPECT_THAT(place_of(usual, "RootMotion", 30), IsNear(Vec3(2, 0, 2), 1e-4));
  EXPECT_THAT(place_of(usual, "Hips", 30), IsNear(Vec3(2, 1.28, 2), 1e-4));
  EXPECT_THAT(place_of(play({{"root_y", "extract"}}), "RootMotion", 30), IsNear(Vec3(2, 0.3, 2), 1e-4));
  EXPECT_THAT(place_of(play({{"root_rotation", "bake"}, {"root_rotation_basis", "original"}}), "RootMotion", 30),
              IsNear(Vec3(2, 0, -2), 1e-4));
  EXPECT_THAT(place_of(play({{"root_xz", "bake"}, {"root_xz_basis", "original"}}), "RootMotion", 30),
              IsNear(Vec3(0), 1e-4));
  EXPECT_THAT(place_of(play({{"root_rotation_offset", 90.0}}), "RootMotion", 30), IsNear(Vec3(2, 0, -2), 1e-4));

  const auto hips_in_place = [&](Settings options) {
    options["root_motion"] = "remove";
    return place_of(play(options), "Hips", 30);
  };
  EXPECT_THAT(hips_in_place({}), IsNear(Vec3(0, 1.28, 0), 1e-4));
  EXPECT_THAT(hips_in_place({{"root_y", "extract"}, {"root_y_basis", "feet"}, {"root_y_offset", 0.1}}),
              IsNear(Vec3(0, 0.88, 0), 1e-4));
  EXPECT_THAT(hips_in_place({{"root_y_basis", "body"}}), IsNear(Vec3(0, 0.3, 0), 1e-4));
}

TEST_F(ClipOptions, ReportsTheCyclesTravelAndTurn) {
  const jobs::ClipReport joints =
      run_job("a.glb", files, {{"format", "glb"}, {"root_motion", "extract"}}).reports.at(0);
  EXPECT_THAT(joints.cycle.displacement, IsNear(Vec3(2, 0, 2), 1e-4));
  EXPECT_NEAR(joints.cycle.degrees, 90, 1e-3);
  const jobs::ClipReport muscles = run_job("a.glb", files).reports.at(0);
  EXPECT_THAT(muscles.cycle.displacement, IsNear(Vec3(-2, 0, 2), 0.1));
  EXPECT_NEAR(muscles.cycle.degrees, -90, 0.01);
  EXPECT_TRUE(muscles.has_root_motion);
  EXPECT_FALSE(run_job("a.glb", files, {{"root_motion", "keep"}}).reports.at(0).has_root_motion);

  figure.clips.clear();
  add_clip(figure, "spin", 101, [](size_t frame, rig::LocalPose& pose) {
    pose[0].rotation = turn(rig::k_y_axis, -10.0 * static_cast<double>(frame));
  });
  EXPECT_NEAR(run_job("a.glb", {{"a.glb", to_glb(figure)}}).reports.at(0).cycle.degrees, 1000, 0.01);
}

TEST_F(ClipOptions, AGenericAnimMovesItsObjectAndReadsBackTheSame) {
  files["b.anim"] = anim({{"format", "generic"}, {"root_motion", "extract"}});
  const unity::YamlNode clip = clip_fields(files["b.anim"]);
  EXPECT_EQ(clip["m_HasGenericRootTransform"].text, "1");
  EXPECT_EQ(
      clip["m_PositionCurves"].children.at(0)["path"].text + "|" + clip["m_PositionCurves"].children.at(1)["path"].text,
      "|Hips");
  EXPECT_LT(largest_gap(played("b.anim", files, {{"model", "a.glb"}}), play({{"root_motion", "extract"}})), 0.001);
}

TEST_F(ClipOptions, RemovingAHumanoidsRootMotionChangesItsCurvesAndBakesTheRest) {
  files["b.anim"] = anim({{"root_motion", "remove"}});
  EXPECT_EQ(setting(files["b.anim"], "LoopBlendPositionXZ"), "1");
  EXPECT_THAT(place_of(played("b.anim", files, {{"model", "a.glb"}}), "Hips", 30), IsNear(Vec3(0, 1.28, 0), 0.02));
}

TEST_F(ClipOptions, RangesRatesAndLengthsKeepTheLastSampleAtTheEnd) {
  const rig::Model part =
      play({{"start", 10.0}, {"end", 20.0}, {"length", 2.0}, {"sample_rate", 60.0}, {"name", "Slow"}});
  EXPECT_EQ(part.clips[0].name, "Slow");
  EXPECT_EQ(part.clips[0].frame_count, 121);
  EXPECT_NEAR(arm_degrees(part, 0), 20, 1e-3);
  EXPECT_NEAR(arm_degrees(part, 120), 40, 1e-3);
  const std::string odd = anim({{"end", 25.0}, {"sample_rate", 7.0}, {"tolerance", 0.0}});
  EXPECT_EQ(clip_fields(odd)["m_SampleRate"].text, "7");
  EXPECT_FLOAT_EQ(std::stof(setting(odd, "StopTime")), 25.0F / 30);
  EXPECT_EQ(clip_fields(odd)["m_FloatCurves"].children[0]["curve"]["m_Curve"].children.back()["time"].text,
            setting(odd, "StopTime"));
  EXPECT_THAT(summaries(run_job("a.glb", files, {{"start", 50.0}}).diagnostics),
              ElementsAre(HasSubstr("from frame 50 to 30, and the animation from 0 to 30 [clip-range]")));
}

TEST_F(ClipOptions, EachCutHasItsOwnSettingsAndEvents) {
  jobs::Records cuts = records(jobs::Scope::cut, {"name=In,end=10", "name=Out,start=20,loop=false"});
  cuts[1].set(*jobs::find_option("events"), records(jobs::Scope::event, {"frame=26,function=Step,string=\"a, b: c\"",
                                                                         "time=0,function=Go,float=1.5"}));
  const Files out = run_job("a.glb", files, {{"clips", cuts}, {"loop", true}}).artifacts;
  EXPECT_EQ(setting(out.at("a@In.anim"), "LoopTime") + setting(out.at("a@Out.anim"), "LoopTime"), "10");
  const std::vector<unity::YamlNode> events = clip_fields(out.at("a@Out.anim"))["m_Events"].children;
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(events[0]["floatParameter"].text + " " + events[1]["time"].text + " " + events[1]["data"].text,
            "1.5 0.2 a, b: c");
  EXPECT_THAT(
      summaries(
          run_job("a.glb", files, {{"events", records(jobs::Scope::event, {"time=3,function=Late"})}}).diagnostics),
      ElementsAre(HasSubstr("`Late` is at 3 s")));
}

TEST_F(ClipOptions, LoopPoseClosesTheSeamAndKeepsTheTravel) {
  EXPECT_THAT(summaries(run_job("a.glb", files, {{"loop", true}}).diagnostics), ElementsAre(HasSubstr("[loop-seam]")));
  EXPECT_THAT(run_job("a.glb", files, {{"loop", true}, {"loop_pose", true}, {"format", "glb"}}).diagnostics, IsEmpty());
  const rig::Model blended = play({{"loop_pose", true}});
  EXPECT_NEAR(arm_degrees(blended, 30), 0, 1e-3);
  EXPECT_THAT(place_of(blended, "Hips", 30), IsNear(place_of(figure, "Hips", 30) - Vec3(0, 0.3, 0), 1e-4));
}

TEST_F(ClipOptions, ACycleOffsetCarriesTheTravelAcrossTheSeam) {
  const rig::Model shifted = play({{"cycle_offset", 0.5}, {"root_motion", "extract"}});
  EXPECT_NEAR(arm_degrees(shifted, 0), 30, 1e-3);
  EXPECT_NEAR(arm_degrees(shifted, 20), 10, 1e-3);
  EXPECT_THAT(place_of(shifted, "RootMotion", 30), IsNear(Vec3(2, 0, 2), 1e-4));
}

TEST_F(ClipOptions, PingPongIsASettingOnlyInALegacyClipAndNetsZero) {
  const std::string legacy = anim({{"wrap", "ping_pong"}, {"format", "legacy"}});
  EXPECT_EQ(clip_fields(legacy)["m_WrapMode"].text + setting(legacy, "StopTime"), "41");
  const JobOutput humanoid = run_job("a.glb", files, {{"wrap", "ping_pong"}});
  EXPECT_EQ(setting(humanoid.artifacts.at("a.anim"), "LoopTime") + setting(humanoid.artifacts.at("a.anim"), "StopTime"),
            "12");
  EXPECT_THAT(humanoid.reports.at(0).cycle.displacement, IsNear(Vec3(0), 1e-6));
  EXPECT_THAT(place_of(play({{"wrap", "ping_pong"}}), "LeftHand", 50), IsNear(place_of(figure, "LeftHand", 10), 1e-4));
}

TEST_F(ClipOptions, AnAdditiveClipIsTheDifferenceOrHoldsItsReference) {
  EXPECT_NEAR(arm_degrees(play({{"additive_frame", 10.0}}), 10), 0, 1e-3);
  EXPECT_NEAR(arm_degrees(play({{"additive_frame", 1000.0}}), 10), 40, 1e-3);
  files["r.glb"] = files["a.glb"];
  const Settings other = {{"additive_source", "r.glb"}, {"additive_frame", 30.0}, {"end", 10.0}};
  EXPECT_NEAR(arm_degrees(play(other), 0), 60, 1e-3);
  for (const char* format : {"humanoid", "generic"}) {
    Settings options = other;
    options["format"] = format;
    const std::vector<unity::AssetObject> objects = unity::read_asset(anim(options), "a.anim");
    ASSERT_EQ(objects.size(), 2);
    EXPECT_EQ(objects[0].fields["m_AnimationClipSettings"]["m_AdditiveReferencePoseClip"]["fileID"].text,
              std::to_string(objects[1].id));
    EXPECT_EQ(objects[1].fields["m_AnimationClipSettings"]["m_StopTime"].text, "0");
  }
}

TEST_F(ClipOptions, TheReportedErrorIsThatOfTheWrittenKeys) {
  files["a.glb"] = to_glb(figure = dancer(60));
  for (const char* interpolation : {"cubic", "linear", "step"}) {
    const JobOutput output = run_job("a.glb", files, {{"tolerance", 10.0}, {"interpolation", interpolation}});
    files["b.anim"] = output.artifacts.at("a.anim");
    const rig::Model again = played("b.anim", files, {{"model", "a.glb"}});
    double worst = 0;
    for (size_t frame = 0; frame < 60; ++frame) {
      for (const char* joint : {"LeftHand", "RightHand", "LeftFoot", "RightFoot"})
        worst = std::max(worst, glm::distance(place_of(again, joint, frame), place_of(figure, joint, frame)));
    }
    EXPECT_NEAR(output.reports.at(0).joint_error, 1000 * worst, 150 * worst) << interpolation;
    EXPECT_THAT(summaries(output.diagnostics), testing::Contains(HasSubstr("[round-trip]")));
  }
}

}  // namespace
}  // namespace sinew::test
