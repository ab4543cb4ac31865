#include <fmt/core.h>

#include <algorithm>
#include <glm/gtc/quaternion.hpp>

#include "tests/support/figures.hpp"
#include "worker/jobs/formats.hpp"

namespace sinew::test {
namespace {

const std::string k_arm = R"(HIERARCHY
ROOT Upper Arm
{
  OFFSET 5 5 5
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT ns:Hand
  {
    OFFSET 1 0 0
    CHANNELS 1 Yrotation
    End Site
    {
      OFFSET 2 0 0
    }
  }
}
MOTION
Frames: 3
Frame Time: .03333
0 0 0 0 0 0 0
1 2 3 90 0 0 90
1 2 3 +9e1 0 0 90
)";

rig::Model read(const std::string& text, Diagnostics& warnings) {
  MemorySources sources(Files{{"a.bvh", text}});
  return jobs::read_model(sources, "a.bvh", {}, warnings);
}

rig::WorldPose pose_of(const std::string& text, double time) {
  Diagnostics warnings;
  const rig::Model model = read(text, warnings);
  return rig::to_world(model.skeleton, rig::pose_at(model.skeleton, model.clips.at(0), time));
}

std::string fault_in(const std::string& text) {
  return fault_of([&] { pose_of(text, 0); });
}

TEST(Bvh, PositionChannelsReplaceTheOffset) {
  const rig::WorldPose pose = pose_of(k_arm, 1);
  EXPECT_LT(glm::distance(pose[1].position, rig::Vec3(1, 3, 3)), 1e-6);
  EXPECT_LT(glm::distance(pose[1].tip, rig::Vec3(1, 3, 1)), 1e-5);
}

TEST(Bvh, KeepsNamesAndKnowsTheRateThatWasMeant) {
  Diagnostics warnings;
  const rig::Model model = read(k_arm, warnings);
  EXPECT_EQ(model.skeleton[0].name, "Upper Arm");
  EXPECT_EQ(model.skeleton[1].name, "ns:Hand");
  EXPECT_EQ(model.clips[0].frame_rate, 30);
  EXPECT_DOUBLE_EQ(model.clips[0].duration, 0.06666);
  EXPECT_NEAR(read(replaced(k_arm, ".03333", "0.033367"), warnings).clips[0].frame_rate, 29.97, 0.001);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST(Bvh, EachJointUsesItsOwnRotationOrder) {
  Random random(3);
  std::string order = "XYZ";
  std::string hierarchy = "HIERARCHY\n";
  std::string row;
  std::vector<rig::Quat> expected;
  do {
    hierarchy += fmt::format("ROOT {} {{ OFFSET 0 0 0 CHANNELS 3", order);
    rig::Quat& rotation = expected.emplace_back(rig::k_identity);
    for (const char axis : order) {
      const double degrees = std::round(random.between(-720, 720));
      hierarchy += fmt::format(" {}rotation", axis);
      row += fmt::format("{} ", degrees);
      rotation *= turn(rig::Vec3(axis == 'X', axis == 'Y', axis == 'Z'), degrees);
    }
    hierarchy += " }\n";
  } while (std::ranges::next_permutation(order).found);
  const rig::WorldPose pose = pose_of(hierarchy + "MOTION\nFrames: 1\nFrame Time: 0\n" + row, 0);
  ASSERT_EQ(pose.size(), 6);
  for (size_t i = 0; i < 6; ++i) EXPECT_LT(rig::degrees_of(rig::inverse(expected[i]) * pose[i].rotation), 1e-4);
}

TEST(Bvh, AChannelMayStartMovingLate) {
  std::string text = replaced(k_arm.substr(0, k_arm.find("0 0 0 0")), "Frames: 3", "Frames: 300");
  for (int frame = 0; frame < 300; ++frame) text += fmt::format("{} 0 0 0 0 0 0\n", frame < 250 ? 7 : frame);
  EXPECT_EQ(pose_of(text, 100 * 0.03333)[0].position.x, 7);
  EXPECT_EQ(pose_of(text, 260 * 0.03333)[0].position.x, 260);
}

TEST(Bvh, OneRowMoreOrFewerIsAWarningAtItsLine) {
  for (const char* declared : {"Frames: 2", "Frames: 4"}) {
    Diagnostics warnings;
    EXPECT_EQ(read(replaced(k_arm, "Frames: 3", declared), warnings).clips[0].frame_count, 3);
    EXPECT_THAT(summaries(warnings), ElementsAre(HasSubstr("a.bvh:17:9: the file declares")));
  }
}

TEST(Bvh, ReadsFilesAsPeopleSaveThem) {
  const rig::Vec3 tip = pose_of(k_arm, 1)[1].tip;
  for (const std::string& text :
       {"\xEF\xBB\xBF" + replaced(k_arm, "\n", "\r\n\r\n"), replaced(k_arm, "  ", "\t"), replaced(k_arm, "\n", " \r"),
        replaced(k_arm, "rotation", "ROTATION"), replaced(k_arm, "Frames: ", "frames :"), replaced(k_arm, "\n{", " {"),
        replaced(k_arm, "3 90 ", "3 90\n"), k_arm.substr(0, k_arm.size() - 1)}) {
    EXPECT_EQ(pose_of(text, 1)[1].tip, tip) << text;
  }
}

TEST(Bvh, NamesThePlaceAndCauseOfAFault) {
  EXPECT_THAT(fault_in(""), HasSubstr("the file ends where `HIERARCHY` should be"));
  EXPECT_THAT(fault_in(replaced(k_arm, "1 Yrotation", "1 Wrotation")), HasSubstr("a.bvh:9:16: expected a channel"));
  EXPECT_THAT(fault_in(replaced(k_arm, "+9e1", "9,5")), HasSubstr("a.bvh:21:7: expected a number, found `9,5`"));
  EXPECT_THAT(fault_in(replaced(k_arm, "+9e1", "nan")), HasSubstr("found `nan`"));
  EXPECT_THAT(fault_in(replaced(k_arm, "3 90 0", "3 90")), HasSubstr("a.bvh:20: frame 2 does not have the 7 values"));
  EXPECT_THAT(fault_in(k_arm.substr(0, k_arm.size() - 6)), HasSubstr("a.bvh:21: the file ends in frame 3"));
  EXPECT_THAT(fault_in(replaced(k_arm, "Frames: 3", "Frames: 900000000000")), HasSubstr("[bvh-truncated]"));
  EXPECT_THAT(fault_in(replaced(k_arm, ".03333", "0")), HasSubstr("a.bvh:18:13: expected a frame time"));
}

TEST(Bvh, RefusesEndlessNesting) {
  std::string text = "HIERARCHY\nROOT a {\n";
  for (int i = 0; i < 100'000; ++i) text += "JOINT a {\n";
  EXPECT_THAT(fault_in(text), HasSubstr("[limit]"));
}

}  // namespace
}  // namespace sinew::test
