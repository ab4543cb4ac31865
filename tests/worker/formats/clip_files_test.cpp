#include <nlohmann/json.hpp>

#include "tests/support/conversions.hpp"
#include "worker/base/base64.hpp"
#include "worker/jobs/asset.hpp"

namespace sinew::test {
namespace {

using rig::Vec3;

rig::Model with_odd_axes(const rig::Model& model) {
  Random random(4);
  std::vector<rig::Quat> axes(model.skeleton.size());
  for (rig::Quat& own : axes)
    own = turn({random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)}, random.between(0, 180));
  return with_joint_axes(model, axes);
}

TEST(ClipFiles, EachFormatAndInterpolationPlaysWithinTheTolerance) {
  const rig::Model figure = with_odd_axes(dancer(40));
  Files files = {{"a.glb", to_glb(figure)}};
  for (const auto& [format, file] : Files{{"generic", "b.anim"},
                                          {"legacy", "b.anim"},
                                          {"tanim", "b.tanim"},
                                          {"packed", "b.sclip"},
                                          {"gltf", "b.gltf"}}) {
    for (const char* interpolation : {"linear", "cubic", "step"}) {
      const JobOutput output =
          run_job("a.glb", files, {{"format", format}, {"interpolation", interpolation}, {"tolerance", 5.0}});
      files[file] = output.artifacts.begin()->second;
      const double gap = largest_gap(figure, played(file, files, {{"model", "a.glb"}}));
      EXPECT_LT(gap, 0.02) << format << " " << interpolation;
      EXPECT_NEAR(1000 * gap, output.reports.at(0).joint_error, 0.2 * 1000 * gap + 0.02)
          << format << " " << interpolation;
    }
  }
}

TEST(ClipFiles, AHumanoidAnimPlaysBackOnItsModel) {
  const rig::Model figure = with_odd_axes(dancer(20));
  Files files = {{"a.glb", to_glb(figure)}};
  files["b.anim"] = converted("a.glb", files, {{"tolerance", 0.0}});
  const rig::Model again = played("b.anim", files, {{"target", "a.glb"}});
  for (const char* joint : {"Hips", "Head", "LeftLowerArm", "RightHand", "LeftFoot", "RightLowerLeg"}) {
    EXPECT_THAT(place_of(again, joint, 13), IsNear(place_of(figure, joint, 13), 5e-4)) << joint;
  }
}

TEST(ClipFiles, ReadsUnitysEulerWeightedAndSteppedKeysInItsLeftHandedSpace) {
  const std::string anim = R"(%YAML 1.1
--- !u!74 &7400000
AnimationClip:
  m_Legacy: 1
  m_EulerCurves:
  - curve:
      m_Curve:
      - {time: 0, value: {x: 0, y: 90, z: 90}}
      m_RotationOrder: 4
    path: Other/Root/LeftUpperArm
  m_PositionCurves:
  - curve:
      m_Curve:
      - {time: 0, value: {x: 0, y: 0, z: 0}, outSlope: {x: Infinity, y: 0, z: 0}, weightedMode: 2, outWeight: {x: 0, y: 1, z: 0}}
      - {time: 1, value: {x: 4, y: 8, z: 0}, inSlope: {x: 0, y: 0, z: 0}, weightedMode: 1, inWeight: {x: 0, y: 0, z: 0}}
    path: Hips
  - curve:
      m_Curve:
      - {time: 0, value: {x: 0, y: 0, z: 0}}
    path: Tail
  m_SampleRate: 8
  m_WrapMode: 2
)";
  const Files files = {{"a.anim", anim}, {"m.glb", to_glb(make_figure())}};
  const rig::Model model = played("a.anim", files, {{"model", "m.glb"}, {"sample_rate", 8.0}});
  const auto at = [&](const char* joint, double time) {
    return rig::to_world(model.skeleton, rig::pose_at(model.skeleton, model.clips[0], time))[joint_named(model, joint)]
        .position;
  };
  EXPECT_THAT(at("Hips", 0.875), IsNear(Vec3(0, 4, 0), 1e-4));
  EXPECT_THAT(at("Hips", 1), IsNear(Vec3(-4, 8, 0), 1e-4));
  EXPECT_THAT(at("LeftLowerArm", 0) - at("LeftUpperArm", 0), IsNear(Vec3(0, -0.28, 0), 1e-5));
  EXPECT_THAT(summaries(run_job("a.anim", files, {{"model", "m.glb"}, {"format", "glb"}}).diagnostics),
              testing::Contains(HasSubstr("a.anim:20: the model lacks these, so their curves are left out: `Tail`")));
  EXPECT_EQ(clip_fields(converted("a.anim", files, {{"model", "m.glb"}}))["m_AnimationClipSettings"]["m_LoopTime"].text,
            "1");
  EXPECT_THAT(summaries(run_job("a.anim", files).diagnostics), ElementsAre(HasSubstr("[no-model]")));
}

TEST(ClipFiles, TallowsKeysAreOffsetsWithZReversed) {
  Files files = {{"m.glb", to_glb(make_figure())},
                 {"a.tanim",
                  "clip \"A nod\" duration 0.5 loop 1 samples 10\nfuture record\ntrack Hips\nkey 0 0 0 0 0 0 0\nkey "
                  "0.5 1 0 2 90 0 0 2 2 2\n"}};
  const rig::Model model = played("a.tanim", files, {{"model", "m.glb"}, {"sample_rate", 30.0}});
  EXPECT_EQ(model.clips.at(0).name, "A nod");
  EXPECT_THAT(place_of(model, "Spine", 15), IsNear(Vec3(1, 0.98, -2.2), 1e-5));
  EXPECT_THAT(converted("a.tanim", files, {{"model", "m.glb"}, {"format", "tanim"}}),
              testing::AllOf(testing::StartsWith("clip \"A nod\" duration 0.5 loop 1 samples 10\ntrack \"Hips\"\n"),
                             testing::EndsWith("key 0.5 1 0 2 90 0 0 2 2 2\n")));
  files["a.tanim"] += "key 0.6 1 oops";
  EXPECT_THAT(summaries(run_job("a.tanim", files, {{"model", "m.glb"}}).diagnostics),
              ElementsAre(HasSubstr("a.tanim:6:11: expected a number, found `oops`")));
}

// The name of the joint that a bone gets, or nothing.
std::string joint_of(humanoid::Bone bone, const std::string& path, const Files& files) {
  MemorySources sources(files);
  Diagnostics warnings;
  const jobs::Context context{sources, warnings};
  jobs::Asset asset(context, path, {});
  const humanoid::BoneMap& map = asset.character().avatar.map;
  return map.has(bone) ? asset.model.skeleton[map[bone]].name : "";
}

TEST(BoneMaps, ATallowBoneMapOverrulesSingleBones) {
  const rig::Model figure = make_figure();
  Files files = {
      {"m/a.glb", to_glb(figure)},
      {"m/a.bonemap", "\xEF\xBB\xBFLeftToes =\r\n\r\n  leftmiddle3\t= \r\nLeftMiddle2 = Left Middle Distal\r\n"}};
  EXPECT_EQ(joint_of(humanoid::left_toes, "m/a.glb", files), "");
  EXPECT_NE(joint_of(humanoid::right_toes, "m/a.glb", files), "");
  EXPECT_EQ(joint_of(humanoid::phalanx(humanoid::Side::left, 2, 1), "m/a.glb", files), "Left Middle Distal");
  files["m/a.bonemap"] = "\nHead = Haed";
  EXPECT_THAT(fault_of([&] { joint_of(humanoid::head, "m/a.glb", files); }),
              HasSubstr("m/a.bonemap:2: `Haed`, chosen for Head, is not a joint"));
}

TEST(BoneMaps, BothVersionsOfVrmDeclareTheirs) {
  const rig::Model figure = make_figure();
  nlohmann::json old_bones;
  nlohmann::json new_bones;
  for (int joint = 0; joint < std::ssize(figure.skeleton); ++joint) {
    std::string name = figure.skeleton[joint].name;
    std::erase(name, ' ');
    name[0] = static_cast<char>(std::tolower(name[0]));
    if (name == "upperChest") continue;
    old_bones.push_back({{"bone", name}, {"node", joint}});
    if (name.ends_with("ThumbProximal")) name = replaced(name, "Proximal", "Metacarpal");
    if (name.ends_with("ThumbIntermediate")) name = replaced(name, "Intermediate", "Proximal");
    new_bones[name]["node"] = joint;
  }
  for (const auto& [extension, bones] : {std::pair("VRM", old_bones), {"VRMC_vrm", new_bones}}) {
    Files files = to_gltf(figure, "a");
    nlohmann::json document = nlohmann::json::parse(files["a.gltf"]);
    document["extensions"][extension]["humanoid"]["humanBones"] = bones;
    files["a.vrm"] = document.dump();
    EXPECT_EQ(joint_of(humanoid::upper_chest, "a.vrm", files), "") << extension;
    EXPECT_EQ(joint_of(humanoid::phalanx(humanoid::Side::right, 0, 1), "a.vrm", files), "Right Thumb Intermediate")
        << extension;
  }
}

TEST(PackedClip, KeepsItsBoundOnAnyLengthAndIsSmall) {
  for (const size_t frames : {1, 2, 3, 7, 64, 65, 300}) {
    const rig::Model figure = dancer(frames, frames);
    const std::string packed = converted("a.glb", {{"a.glb", to_glb(figure)}}, {{"format", "packed"}});
    EXPECT_LE(largest_gap(figure, read_model("a.sclip", {{"a.sclip", packed}})), 0.001) << frames;
    EXPECT_LT(packed.size(), 4000 + frames * figure.skeleton.size() * 40 / 20) << frames;
  }
}

TEST(PackedClip, HoldsItsSettingsInsteadOfApplyingThem) {
  const rig::Model figure = dancer(10);
  const Settings options = {{"format", "packed"},
                            {"wrap", "ping_pong"},
                            {"cycle_offset", 0.5},
                            {"root_motion", "extract"},
                            {"events", records(jobs::Scope::event, {"frame=3,function=Step,string=a,int=-2"})}};
  const rig::Clip clip =
      read_model("a.sclip", {{"a.sclip", converted("a.glb", {{"a.glb", to_glb(figure)}}, options)}}).clips.at(0);
  EXPECT_EQ(clip.frame_count, 10);
  EXPECT_EQ(clip.playback.wrap, rig::Wrap::ping_pong);
  EXPECT_EQ(clip.playback.cycle_offset, 0.5);
  EXPECT_TRUE(clip.playback.has_root_joint);
  EXPECT_THAT(clip.events, ElementsAre(rig::Event{0.1F, "Step", "a", 0, -2}));
}

// Users keep these files, so this one must open in every later version.
TEST(PackedClip, OpensVersion1AndRefusesDamageAndLaterVersions) {
  const std::string packed =
      from_base64(
          "U0lORVdDTFABAAAAVQAAACi1L/0k10UCAFKFDBTAG9bwt68G4cONdq8tJx5zbihlCv/"
          "X4pxoOiRh+TejAZhvFRn+B8RzO+iX8jpo8roFBwDiBMZKF8BgAkJ8YAT3wDdAAizPjeseAAAAKLUv/"
          "SQajQAAWMkRAADJEQACAAABAQAdMAKyyve9GwAAACi1L/0kDnEAAKdGp0YAAAAAAAAAAAYF44kxSRUAAAAotS/"
          "9JAhBAACfmQIAAAAAAIlnzkodAAAAKLUv/SQQgQAAAIDlCAAAAAAAAAAAsQzkGGqyil8=")
          .value();
  const rig::Model model = read_model("a.sclip", {{"a.sclip", packed}});
  EXPECT_EQ(model.clips.at(0).frame_count, 9);
  for (const size_t frame : {1, 4, 8}) {
    const double angle = glm::radians(10.0 * static_cast<double>(frame));
    EXPECT_THAT(place_of(model, "B", frame),
                IsNear(Vec3(static_cast<double>(frame * frame) + std::cos(angle), std::sin(angle), 0), 0.001));
  }
  EXPECT_THAT(fault_of([&] { read_model("a.sclip", {{"a.sclip", std::string(packed).replace(8, 1, "\2")}}); }),
              HasSubstr("byte 8: this clip has version 2"));
  EXPECT_THAT(fault_of([&] { read_model("a.sclip", {{"a.sclip", std::string(packed).replace(60, 1, "?")}}); }),
              HasSubstr("byte 16: this section is damaged"));
}

}  // namespace
}  // namespace sinew::test
