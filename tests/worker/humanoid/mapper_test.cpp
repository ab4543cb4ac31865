#include "worker/humanoid/mapper.hpp"

#include "tests/support/figures.hpp"

namespace sinew::test {
namespace {

humanoid::BoneMap map_of(const rig::Model& model, const std::map<humanoid::Bone, std::string>& names = {}) {
  humanoid::BoneChoices choices;
  for (const auto& [bone, name] : names)
    choices[bone] = humanoid::choose_joint(model.skeleton, bone, name, "the test", {"figure.glb"});
  return humanoid::map_bones(humanoid::Survey(model), choices, "figure.glb");
}

// The bones that are not mapped to the joint that plays them in make_figure.
std::vector<std::string> mistakes(const rig::Model& model) {
  const rig::Model original = make_figure();
  const humanoid::BoneMap map = map_of(model);
  std::vector<std::string> wrong;
  for (int joint = 0; joint < std::ssize(original.skeleton); ++joint) {
    if (map[humanoid::find_bone(original.skeleton[joint].name).value()] != joint)
      wrong.push_back(original.skeleton[joint].name);
  }
  return wrong;
}

// Applies each replacement, in order, to every name that it fits.
rig::Model renamed(const std::vector<std::pair<std::string, std::string>>& replacements,
                   const std::string& prefix = "") {
  rig::Model model = make_figure();
  for (rig::Joint& joint : model.skeleton) {
    for (const auto& [from, to] : replacements) {
      if (joint.name.find(from) != std::string::npos) joint.name = replaced(joint.name, from, to);
    }
    joint.name = prefix + joint.name;
  }
  return model;
}

TEST(Mapper, ReadsManyNamingSchemes) {
  EXPECT_THAT(mistakes(make_figure()), IsEmpty());
  EXPECT_THAT(
      mistakes(renamed({{"UpperLeg", "UpLeg"}, {"LowerLeg", "Leg"}, {"UpperArm", "Arm"}, {"LowerArm", "ForeArm"}},
                       "mixamorig1:")),
      IsEmpty());
  EXPECT_THAT(mistakes(renamed({{"Shoulder", "Collar"},
                                {"UpperArm", "Shoulder"},
                                {"LowerArm", "Elbow"},
                                {"UpperLeg", "Hip"},
                                {"LowerLeg", "Knee"}})),
              IsEmpty());
  EXPECT_THAT(mistakes(renamed({{"Hips", "spine"},
                                {"Spine", "spine.001"},
                                {"UpperChest", "spine.003"},
                                {"Chest", "spine.002"},
                                {"Neck", "spine.004"},
                                {"Head", "spine.005"},
                                {"Left", "L_"},
                                {"Right", "R_"}},
                               "DEF-")),
              IsEmpty());
  EXPECT_THAT(mistakes(renamed({{"Left", "左"},
                                {"Right", "右"},
                                {"UpperLeg", "足"},
                                {"LowerLeg", "ひざ"},
                                {"Foot", "足首"},
                                {"UpperArm", "腕"},
                                {"LowerArm", "ひじ"},
                                {"Hand", "手首"},
                                {"Head", "頭"}})),
              IsEmpty());
}

TEST(Mapper, NeedsNoNamesAtAll) {
  Random random(9);
  for (int round = 0; round < 30; ++round) {
    rig::Model model = make_figure();
    for (rig::Joint& joint : model.skeleton) joint.name = "node" + std::to_string(random.below(1000));
    model.skeleton[0].rest = {model.skeleton[0].rest.translation, turn(rig::k_y_axis, random.between(0, 360)),
                              rig::Vec3(random.between(0.01, 100))};
    ASSERT_THAT(mistakes(model), IsEmpty()) << round;
  }
}

TEST(Mapper, TrustsShapeOverSwappedSides) {
  EXPECT_THAT(mistakes(renamed({{"Left", "?"}, {"Right", "Left"}, {"?", "Right"}})), IsEmpty());
}

TEST(Mapper, PassesOverTipsHelpersAndAccessories) {
  rig::Model model = renamed({{" Proximal", "1"}, {" Intermediate", "2"}, {" Distal", "3"}});
  const auto add_chain = [&](const std::string& parent, const std::vector<std::string>& names, const rig::Vec3& step) {
    int above = joint_named(model, parent);
    for (const std::string& name : names) {
      model.skeleton.push_back({name, above, {step}});
      above = static_cast<int>(model.skeleton.size()) - 1;
    }
  };
  add_chain("Left Index3", {"Left Index4"}, {0.02, 0, 0});
  add_chain("Head", {"HeadTop_End"}, {0, 0.2, 0});
  add_chain("Hips", {"IK_UpperLeg_L", "IK_LowerLeg_L", "IK_Foot_L"}, {0.01, -0.45, 0});
  add_chain("Hips", {"Tail1", "Tail2", "Tail3"}, {0, 0, -0.5});
  add_chain("UpperChest", {"Wing1_L", "Wing2_L", "Wing3_L"}, {0.6, 0, -0.1});
  add_chain("UpperChest", {"Wing1_R", "Wing2_R", "Wing3_R"}, {-0.6, 0, -0.1});
  EXPECT_THAT(mistakes(model), IsEmpty());
}

TEST(Mapper, FindsFiguresOfAnyBuildByShapeAlone) {
  for (uint32_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    rig::Model model = make_figure();
    const double legs = random.between(0.5, 1.15);
    const double arms = random.between(0.75, 1.15);
    for (rig::Joint& joint : model.skeleton) {
      if (joint.name.ends_with("LowerLeg") || joint.name.ends_with("Foot")) joint.rest.translation *= legs;
      if (joint.name.ends_with("LowerArm") || joint.name.ends_with("Hand")) joint.rest.translation *= arms;
    }
    const auto add_chain = [&](int parent, int joints, const rig::Vec3& first, const rig::Vec3& step) {
      for (int i = 0; i < joints; ++i, parent = static_cast<int>(model.skeleton.size()) - 1)
        model.skeleton.push_back({"", parent, {i == 0 ? first : step}});
    };
    const int tips = static_cast<int>(random.below(2));
    const double hair = random.between(0.05, 0.15);
    for (const auto& [side, x] : {std::pair<std::string, double>("Left", 1), {"Right", -1}}) {
      add_chain(joint_named(model, "Head"), 6, {0.1 * x, 0.15, -0.05}, {0, -hair, 0});
      add_chain(joint_named(model, side + "Foot"), 1, {0, -0.08, -0.05}, {});
      add_chain(joint_named(model, side + "Toes"), tips, {0, 0, 0.07}, {});
      add_chain(joint_named(model, side + "LowerArm"), 1, {0.12 * x, 0, 0}, {});
      for (const char* finger : {" Thumb", " Index", " Middle", " Ring", " Little"})
        add_chain(joint_named(model, side + finger + " Distal"), tips, {0.02 * x, 0, 0}, {});
    }
    for (rig::Joint& joint : model.skeleton) joint.name.clear();
    EXPECT_THAT(mistakes(model), IsEmpty()) << seed;
  }
}

TEST(Mapper, ListsMissingBonesAndCandidates) {
  rig::Model model = make_figure();
  model.skeleton.resize(joint_named(model, "RightLowerArm") + 1);
  model.skeleton.back().name = "Stump";
  model.skeleton[joint_named(model, "RightShoulder")].rest.translation = model.skeleton.back().rest.translation =
      rig::Vec3(0);
  EXPECT_THAT(fault_of([&] { map_of(model); }),
              HasSubstr("figure.glb: the rig cannot be mapped to a humanoid: no joint was found for RightLowerArm, "
                        "RightHand; candidates: `Stump`"));
}

TEST(Mapper, TellsAnAnimalFromAPersonBowing) {
  rig::Model model = make_figure();
  model.skeleton[joint_named(model, "Spine")].rest.rotation = turn(rig::k_x_axis, 85);
  model.skeleton[joint_named(model, "LeftUpperArm")].rest.rotation = turn(rig::k_y_axis, -90);
  model.skeleton[joint_named(model, "RightUpperArm")].rest.rotation = turn(rig::k_y_axis, 90);
  EXPECT_THAT(fault_of([&] { map_of(model); }), HasSubstr("like an animal"));
  for (rig::Joint& joint : model.skeleton) joint.bind_rotation = rig::k_identity;
  EXPECT_THAT(mistakes(model), IsEmpty());
}

TEST(Mapper, FollowsAndChecksTheUsersChoices) {
  rig::Model model = make_figure();
  const humanoid::BoneMap map = map_of(model, {{humanoid::upper_chest, ""}, {humanoid::chest, "Chest/UpperChest"}});
  EXPECT_FALSE(map.has(humanoid::upper_chest));
  EXPECT_EQ(map[humanoid::chest], joint_named(model, "UpperChest"));
  EXPECT_THAT(fault_of([&] { map_of(model, {{humanoid::neck, "Nekc"}}); }), HasSubstr("did you mean `Neck`?"));
  EXPECT_THAT(fault_of([&] { map_of(model, {{humanoid::jaw, "LeftToes"}}); }),
              HasSubstr("Jaw (`LeftToes`) must lie below Head"));
  model.skeleton.push_back({"Spine", joint_named(model, "Spine")});
  EXPECT_THAT(fault_of([&] { map_of(model, {{humanoid::spine, "Spine"}}); }),
              HasSubstr("could be `Hips/Spine` or `Hips/Spine/Spine`"));
}

}  // namespace
}  // namespace sinew::test
