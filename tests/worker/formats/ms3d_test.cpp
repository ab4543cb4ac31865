#include <nlohmann/json.hpp>

#include "tests/support/conversions.hpp"
#include "tests/support/ms3d_files.hpp"

namespace sinew::test {
namespace {

using nlohmann::json;
using rig::Vec3;

// One red pixel.
const std::string k_bitmap = std::string("BM:\0\0\0\0\0\0\0\x36\0\0\0(\0\0\0\1\0\0\0\1\0\0\0\1\0\x18\0", 30) +
                             std::string(26, '\0') + std::string("\xFF\0", 2);

rig::Model read(const Ms3dFile& file) {
  return read_model("a.ms3d", {{"a.ms3d", file.bytes()}, {"skin.bmp", k_bitmap}});
}

TEST(Ms3d, KeysAreInTheJointsOwnRestFrame) {
  const rig::Model model = read({});
  EXPECT_EQ(model.clips.at(0).frame_count, 11);
  EXPECT_EQ(model.clips[0].numbering().first_frame, 1);
  EXPECT_THAT(place_of(model, "Arm", 0), IsNear(Vec3(0, 5, -1), 1e-5));
  EXPECT_THAT(place_of(model, "Arm", 10), IsNear(Vec3(0, 6, -10), 1e-5));
}

TEST(Ms3d, TheTextFormGivesTheSameModel) {
  const Files files = {{"a.txt", k_ms3d_text}, {"a.ms3d", Ms3dFile().bytes()}};
  const rig::Model text = played("a.txt", files, {{"frame_rate", 10.0}});
  const rig::Model binary = played("a.ms3d", files, {});
  EXPECT_LT(largest_gap(text, binary), 1e-5);
  EXPECT_EQ(text.appearance.meshes.at(0).vertices, binary.appearance.meshes.at(0).vertices);
  EXPECT_EQ(read_model("a.txt", files).skeleton.back().comment, "Chunk=Torso\nsecond line");
}

TEST(Ms3d, WeightsOfEachVersionBelongToTheJointBefore) {
  const auto share_of_arm = [](const Ms3dFile& file) {
    const rig::Influences own = read(file).appearance.meshes.at(0).vertices.at(0).influences;
    return (own.bonds[0] == 0 ? own.weights[0] : own.weights[1]) / (own.weights[0] + own.weights[1]);
  };
  EXPECT_FLOAT_EQ(share_of_arm({1, {51, 51, 153}}), 0.6F);
  for (const int version : {2, 3}) {
    EXPECT_FLOAT_EQ(share_of_arm({version, {20, 50, 30}}), 0.3F);
    EXPECT_EQ(share_of_arm({version, {0, 0, 0}}), 0);  // It follows its own joint alone.
  }
}

TEST(Ms3d, TheSkinHoldsTheRestPoseAndLooseVerticesStay) {
  const rig::Model model = read({});
  const rig::Mesh& mesh = model.appearance.meshes.at(0);
  const rig::WorldPose rest = rig::to_world(model.skeleton, rig::rest_pose(model.skeleton));
  for (const rig::Vertex& vertex : mesh.vertices) {
    const auto& [joint, inverse_bind] = mesh.skin[vertex.influences.bonds[0]];
    EXPECT_THAT(rest[joint].position + rest[joint].rotation * Vec3(inverse_bind * glm::dvec4(vertex.position, 1)),
                IsNear(vertex.position, 1e-6));
  }
  EXPECT_EQ(mesh.skin[mesh.vertices[2].influences.bonds[0]].joint, mesh.joint);
  const rig::Material& material = model.appearance.materials.at(0);
  EXPECT_EQ(material.colour, glm::vec4(1, 0.5, 0, 0.75));
  EXPECT_THAT(model.appearance.images.at(material.images[0].value()), testing::StartsWith("\x89PNG"));
}

TEST(Ms3d, CommentsMakeAUnitAndOptionsOverruleThem) {
  const Ms3dFile file{.model_comment =
                          "A mech, by me\r\nName=Walk, Start=2, End=6\t, Loop=True\r\nNAME=Fall, start=7, end=40, "
                          "Speed=2\r\nChunk=Core, Meshes=body",
                      .group_comments = {"", "Chunk=Armour", "Selection=True"}};
  const Files files = {{"m/mech.ms3d", file.bytes()}};
  const JobOutput output = run_job("m/mech.ms3d", files);
  EXPECT_THAT(output.artifacts, ElementsAre(testing::Key("mech.glb"), testing::Key("mech.json"),
                                            testing::Key("mech@Fall.anim"), testing::Key("mech@Walk.anim")));
  for (const char* warning : {"Skin.bmp` is missing", "unknown key `speed`", "it is cut to fit"})
    EXPECT_THAT(summaries(output.diagnostics), testing::Contains(HasSubstr(warning)));
  const json unit = json::parse(output.artifacts.at("mech.json"));
  EXPECT_EQ(unit["chunks"],
            json::parse(R"([{"name": "Armour", "meshes": ["helmet"]}, {"name": "Core", "meshes": ["body"]}])"));
  EXPECT_EQ(unit["bounds"]["max"], json({1, 0, 9}));
  EXPECT_EQ(
      unit["clips"][0],
      json::parse(
          R"({"name": "Walk", "file": "mech@Walk.anim", "kind": "generic", "duration": 0.4, "frames": 5, "loop": true})"));
  const rig::Model model = read_model("mech.glb", output.artifacts);
  EXPECT_EQ(model.appearance.meshes.size(), 2);
  EXPECT_THAT(place_of(model, "Base", 0, 1), IsNear(Vec3(0, 5, -6), 1e-3));

  const json other = json::parse(run_job("m/mech.ms3d", files,
                                         {{"chunks", jobs::NameTable{{"helmet", "Hat"}}},
                                          {"bounds", jobs::NumberList{-1, 0, -1, 1, 4, 1}},
                                          {"clips", records(jobs::Scope::cut, {"name=All"})}})
                                     .artifacts.at("mech.json"));
  EXPECT_EQ(other["chunks"][1]["name"], "Hat");
  EXPECT_EQ(other["bounds"]["center"], json({0, 2, 0}));
  EXPECT_EQ(other["clips"][0]["file"], "mech.anim");
  EXPECT_THAT(summaries(run_job("m/mech.ms3d", files, {{"chunks", jobs::NameTable{{"helmte", "Hat"}}}}).diagnostics),
              testing::Contains(HasSubstr("did you mean `helmet`?")));
}

TEST(Ms3d, ACutOrShiftedFileIsAnErrorWithItsOffset) {
  const std::string whole = Ms3dFile{3}.bytes();
  size_t clean_ends = 0;
  for (size_t size = 0; size < whole.size(); ++size) {
    const std::string fault = fault_of([&] { read_model("a.ms3d", {{"a.ms3d", whole.substr(0, size)}}); });
    if (fault.empty()) {
      ++clean_ends;
    } else {
      ASSERT_THAT(fault, testing::ContainsRegex("^a.ms3d: byte [0-9]+: .*ms3d-truncated")) << size;
    }
  }
  EXPECT_EQ(clean_ends, 4);  // Before each optional section.
  const size_t keys = whole.rfind("Base") + 92;
  EXPECT_THAT(fault_of([&] { read_model("a.ms3d", {{"a.ms3d", std::string(whole).erase(keys + 9, 3)}}); }),
              testing::ContainsRegex("byte [0-9]+: .*damaged"));
  EXPECT_THAT(fault_of([] { read_model("a.txt", {{"a.txt", replaced(k_ms3d_text, "0 0 1 2 0", "0 0 1 7 0")}}); }),
              HasSubstr("a.txt:15:7: expected a vertex from 0 to 2, found 7"));
}

}  // namespace
}  // namespace sinew::test
