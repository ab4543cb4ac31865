#include <fmt/core.h>

#include "tests/support/conversions.hpp"
#include "tests/support/fbx_files.hpp"

namespace sinew::test {
namespace {

using rig::Vec3;

// What Unity would write for make_figure, with `pose` as its T-pose.
std::string meta_of(const rig::Model& pose, const std::string& clips = " []") {
  std::string human;
  std::string skeleton =
      "    - name: a(Clone)\n      position: {x: 0, y: 0, z: 0}\n      rotation: {x: 0, y: 0, z: 0, w: 1}\n";
  for (const rig::Joint& joint : pose.skeleton) {
    human += fmt::format("    - boneName: {0}\n      humanName: {0}\n      limit:\n        modified: 0\n", joint.name);
    const auto& [t, q, unused] = joint.rest;
    skeleton += fmt::format(
        "    - name: {}\n      parentName: x\n      position: {{x: {}, y: {}, z: {}}}\n      rotation: {{x: {}, y: {}, "
        "z: {}, w: {}}}\n",
        joint.name, -2 * t.x, 2 * t.y, 2 * t.z, q.x, -q.y, -q.z, q.w);
  }
  return fmt::format(
      "fileFormatVersion: 2\nModelImporter:\n  animations:\n    clipAnimations:{}\n  meshes:\n    globalScale: 2\n  "
      "humanDescription:\n    human:\n{}    skeleton:\n{}    hasTranslationDoF: 0\n  animationType: 3\n",
      clips, human, skeleton);
}

class ImportSettings : public testing::Test {
 protected:
  ImportSettings() {
    add_clip(figure, "Take", 11, [&](size_t frame, rig::LocalPose& pose) {
      pose[joint_named(figure, "Head")].rotation = turn(rig::k_x_axis, 2.0 * static_cast<double>(frame));
      pose[joint_named(figure, "Neck")].translation.y += 0.05;
    });
  }

  Files with(const std::string& meta) const { return {{"a.fbx", to_fbx(figure)}, {"a.fbx.meta", meta}}; }

  // The value of its last key; nothing if there is no such curve.
  static std::optional<double> last_value(const unity::YamlNode& clip, const std::string& attribute) {
    for (const unity::YamlNode& curve : clip["m_FloatCurves"].children) {
      if (curve["attribute"].text == attribute)
        return std::stod(curve["curve"]["m_Curve"].children.back()["value"].text);
    }
    return std::nullopt;
  }

  double last_value(const std::string& meta, const std::string& attribute, const Settings& options = {}) const {
    return last_value(clip_fields(converted("a.fbx", with(meta), options)), attribute).value_or(NAN);
  }

  rig::Model figure = make_figure();
};

TEST_F(ImportSettings, GiveTheTPoseAndLimits) {
  EXPECT_NEAR(last_value(meta_of(figure), "Head Nod Down-Up"), -0.5, 1e-4);
  EXPECT_NEAR(last_value(meta_of(figure), "RootT.y"), 1, 0.01);
  rig::Model bowed = figure;
  bowed.skeleton[joint_named(figure, "Head")].rest.rotation = turn(rig::k_x_axis, 10);
  EXPECT_NEAR(last_value(meta_of(bowed), "Head Nod Down-Up"), -0.25, 1e-4);
  const std::string limited = replaced(meta_of(figure), "humanName: Head\n      limit:\n        modified: 0",
                                       "humanName: Head\n      limit:\n        min: {x: -5, y: -5, z: -10}\n        "
                                       "max: {x: 5, y: 5, z: 5}\n        modified: 1");
  EXPECT_NEAR(last_value(limited, "Head Nod Down-Up"), -2, 1e-4);
}

TEST_F(ImportSettings, GiveTheBoneMapWhichOptionsOverrule) {
  const std::string headless =
      replaced(replaced(meta_of(figure), "boneName: Neck", "boneName: Gone"), "boneName: Head", "boneName: Neck");
  EXPECT_NEAR(last_value(headless, "Head Nod Down-Up"), 0, 1e-4);
  EXPECT_THAT(summaries(run_job("a.fbx", with(headless)).diagnostics),
              testing::Contains(HasSubstr("Neck is `Gone`, which the model lacks")));
  const std::string wrong = replaced(meta_of(figure), "boneName: Head", "boneName: Kopf");
  EXPECT_THAT(summaries(run_job("a.fbx", with(wrong)).diagnostics),
              ElementsAre(HasSubstr("a.fbx.meta:29: Head is `Kopf`")));
  EXPECT_NEAR(last_value(wrong, "Head Nod Down-Up", {{"bones", jobs::NameTable{{"Head", "Head"}}}}), -0.5, 1e-4);
}

TEST_F(ImportSettings, TranslationDofKeepsAStretchedNeck) {
  const Files stretchy = with(replaced(meta_of(figure), "DoF: 0", "DoF: 1"));
  const JobOutput output = run_job("a.fbx", stretchy, {{"tolerance", 0.0}});
  const unity::YamlNode clip = clip_fields(output.artifacts.at("a.anim"));
  EXPECT_NEAR(last_value(clip, "NeckTDOF.x").value(), 0.05, 0.003);
  EXPECT_EQ(clip["m_FloatCurves"].children.size(), 131);
  EXPECT_LT(output.reports.at(0).joint_error, 0.1);
  EXPECT_GT(run_job("a.fbx", stretchy, {{"translation_dof", false}}).reports.at(0).joint_error, 40);
  const rig::Model mirrored = played("a.fbx", stretchy, {{"mirror", true}});
  EXPECT_THAT(place_of(mirrored, "Neck", 0), IsNear(place_of(figure, "Neck", 0), 0.006));
}

TEST_F(ImportSettings, GiveClipsWithTheirSettingsEventsAndMasks) {
  const Files files = with(meta_of(figure, R"(
    - name: Nod
      takeName: Take
      firstFrame: 2
      lastFrame: 8
      loopTime: 1
      mirror: 1
      level: 0.25
      keepOriginalPositionY: 0
      heightFromFeet: 1
      hasAdditiveReferencePose: 1
      additiveReferencePoseFrame: 5
      bodyMask: 01000000010000000100000001000000010000000100000001000000000000000100000001000000010000000100000001000000
      events:
      - time: 0.5
        functionName: "Gr\xFC\xDF"
        intParameter: 3
      transformMask:
      - path: Hips
        weight: 1
      maskType: 0)"));
  const unity::YamlNode clip = clip_fields(converted("a.fbx", files, {}));
  const auto setting = [&](const unity::YamlNode& of, const std::string& name) {
    return of["m_AnimationClipSettings"]["m_" + name].text;
  };
  for (const auto& [name, value] : std::map<std::string, std::string>{{"StopTime", "0.2"},
                                                                      {"LoopTime", "1"},
                                                                      {"Mirror", "1"},
                                                                      {"Level", "0.25"},
                                                                      {"HeightFromFeet", "1"},
                                                                      {"LoopBlendPositionY", "0"},
                                                                      {"AdditiveReferencePoseTime", "0.1"}}) {
    EXPECT_EQ(setting(clip, name), value) << name;
  }
  EXPECT_NEAR(last_value(clip, "Head Nod Down-Up").value(), -0.4, 1e-4);
  EXPECT_EQ(last_value(clip, "LeftHand.Index.Spread"), std::nullopt);
  EXPECT_EQ(clip["m_FloatCurves"].children.size(), 110);
  const unity::YamlNode& event = clip["m_Events"].children.at(0);
  EXPECT_EQ(event["time"].text + event["functionName"].text + event["intParameter"].text, "0.1Grüß3");
  EXPECT_EQ(setting(clip_fields(converted("a.fbx", files, {{"loop", false}})), "LoopTime"), "0");
}

TEST_F(ImportSettings, ScaleGenericClipsAsUnityScalesTheModel) {
  const unity::YamlNode clip = clip_fields(converted("a.fbx", with(meta_of(figure)), {{"format", "generic"}}));
  const unity::YamlNode& hips = clip["m_PositionCurves"].children.at(0);
  EXPECT_EQ(hips["path"].text, "Hips");
  EXPECT_NEAR(std::stod(hips["curve"]["m_Curve"].children.at(0)["value"]["y"].text), 1.96, 1e-5);
}

}  // namespace
}  // namespace sinew::test
