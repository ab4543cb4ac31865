#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <glm/gtc/quaternion.hpp>

#include "tests/support/figures.hpp"
#include "worker/jobs/formats.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::test {
namespace {

// One node with two keys, at 1 and 3 seconds.
std::string animated(const std::string& path, const std::string& interpolation, std::vector<float> values) {
  const size_t width = path == "rotation" ? 4 : 3;
  const size_t count = values.size() / width;
  values.insert(values.begin(), {1, 3});
  const std::string bytes(reinterpret_cast<const char*>(values.data()), 4 * values.size());
  return fmt::format(R"({{"asset": {{"version": "2.0"}}, "nodes": [{{}}],
    "buffers": [{{"uri": "data:application/octet-stream;base64,{}"}}],
    "bufferViews": [{{"buffer": 0, "byteLength": {}}}],
    "accessors": [{{"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 2}},
                  {{"bufferView": 0, "byteOffset": 8, "componentType": 5126, "type": "VEC{}", "count": {}}}],
    "animations": [{{"samplers": [{{"input": 0, "output": 1, "interpolation": "{}"}}],
                    "channels": [{{"sampler": 0, "target": {{"node": 0, "path": "{}"}}}}]}}]}})",
                     absl::Base64Escape(bytes), bytes.size(), width, count, interpolation, path);
}

const std::string k_sliding = animated("translation", "LINEAR", {0, 0, 0, 8, 0, 0});

rig::Model read(const Files& files, const std::string& path = "a.gltf") {
  MemorySources sources(files);
  Diagnostics warnings;
  return jobs::read_model(sources, path, {}, warnings);
}

rig::Transform local_at(const std::string& text, double time) {
  const rig::Model model = read({{"a.gltf", text}});
  return rig::pose_at(model.skeleton, model.clips.at(0), time)[0];
}

std::string fault_in(const std::string& text) {
  return fault_of([&] { read({{"a.gltf", text}}); });
}

rig::Model with_nodes(const std::string& nodes) {
  return read({{"a.gltf", R"({"asset": {"version": "2.0"}, "nodes": )" + nodes + "}"}});
}

TEST(Gltf, JoinsTheBindPosesOfSkinsWithDifferentSpaces) {
  const rig::Quat bent = glm::angleAxis(0.5, rig::k_x_axis);
  const rig::Quat other_space = glm::angleAxis(1.0, rig::k_y_axis);
  std::vector<glm::mat4> matrices(3, glm::mat4(1));
  for (const rig::Quat& bind : {other_space, other_space * bent})
    matrices.emplace_back(glm::mat4_cast(rig::inverse(bind)));
  const std::string bytes(reinterpret_cast<const char*>(matrices.data()), 64 * matrices.size());
  const rig::Model model =
      read({{"a.bin", bytes}, {"a.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{}, {}, {}, {}],
    "buffers": [{"uri": "a.bin"}], "bufferViews": [{"buffer": 0, "byteLength": 320}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "type": "MAT4", "count": 3},
                  {"bufferView": 0, "byteOffset": 192, "componentType": 5126, "type": "MAT4", "count": 2}],
    "skins": [{"joints": [2, 3], "inverseBindMatrices": 1}, {"joints": [0, 1, 2], "inverseBindMatrices": 0}]})"}});
  EXPECT_NEAR(std::abs(glm::dot(model.skeleton[3].bind_rotation.value(), bent)), 1, 1e-6);
}

TEST(Gltf, InterpolatesFromTheClipsFirstKey) {
  EXPECT_EQ(read({{"a.gltf", k_sliding}}).clips[0].duration, 2);
  EXPECT_EQ(local_at(k_sliding, 0.5).translation.x, 2);
  EXPECT_EQ(local_at(k_sliding, 9).translation.x, 8);
  const std::string stepped = replaced(k_sliding, "LINEAR", "STEP");
  EXPECT_EQ(local_at(stepped, 1.99).translation.x, 0);
  EXPECT_EQ(local_at(stepped, 2).translation.x, 8);
  // Halfway, a cubic is at the mean of its ends plus an eighth of the span times the difference of its slopes.
  const std::string cubic =
      animated("translation", "CUBICSPLINE", {9, 9, 9, 0, 0, 0, 6, 0, 0, 2, 0, 0, 8, 0, 0, 9, 9, 9});
  EXPECT_EQ(local_at(cubic, 1).translation.x, 5);
}

TEST(Gltf, RotationsThatChangeSignTakeTheShortWay) {
  const std::string text = animated("rotation", "LINEAR", {0, 0, 0, 1, 0, -0.70710678F, 0, -0.70710678F});
  EXPECT_LT(rig::degrees_of(local_at(text, 0.5).rotation * turn(rig::k_y_axis, -22.5)), 1e-4);
}

TEST(Gltf, ReadsSparseAndNormalisedAccessors) {
  // The float 8 has the bytes 0, 0, 0, 65, so bytes 21 to 23 are a vector (0, 0, 65) and byte 8 is the index 0.
  const std::string sparse = replaced(k_sliding, R"("bufferView": 0, "byteOffset": 8, "componentType": 5126)",
                                      R"("componentType": 5121, "normalized": true, "sparse": {"count": 1,
      "indices": {"bufferView": 0, "byteOffset": 8, "componentType": 5121}, "values": {"bufferView": 0, "byteOffset": 21}})");
  EXPECT_NEAR(local_at(sparse, 0).translation.z, 65.0 / 255, 1e-7);
  EXPECT_EQ(local_at(sparse, 2).translation.z, 0);
}

TEST(Gltf, OrdersParentsFirstAndSplitsMatrices) {
  const rig::Model model =
      with_nodes(R"([{"translation": [1, 0, 0]}, {"children": [0], "matrix": [0,2,0,0, -2,0,0,0, 0,0,2,0, 5,0,0,1]}])");
  EXPECT_EQ(model.skeleton[1].name, "node0");
  EXPECT_LT(
      glm::distance(rig::to_world(model.skeleton, rig::rest_pose(model.skeleton))[1].position, rig::Vec3(5, 2, 0)),
      1e-12);
}

TEST(Gltf, NodesOfOneNameAreToldApartByPath) {
  const rig::Skeleton skeleton =
      with_nodes(R"([{"name": "Armature", "children": [1, 2]}, {"name": "Hips"}, {"name": "Hips"}, {"name": "Hips"}])")
          .skeleton;
  EXPECT_THAT(rig::joint_labels(skeleton), ElementsAre("Armature", "Armature/Hips#1", "Armature/Hips#2", "Hips"));
  EXPECT_THAT(rig::find_joints(skeleton, "Armature/Hips"), ElementsAre(1, 2));
  EXPECT_THAT(rig::find_joints(skeleton, "Armature/Hips#2"), ElementsAre(2));
}

TEST(Gltf, ALengthJustShortOfAFrameEndsOnIt) {
  rig::Model figure = make_figure();
  add_lively_clip(figure, "a", 21, 1);
  const rig::Clip clip = read({{"a.glb", to_glb(figure)}}, "a.glb").clips.at(0);
  EXPECT_NE(clip.duration * 30, 20);
  EXPECT_EQ(clip.frame_count, 21);
  EXPECT_EQ(clip.frame_rate, 30);
  EXPECT_EQ(clip.time_of(20), clip.duration);
}

TEST(Gltf, BuffersComeOnlyFromTheProject) {
  rig::Model figure = make_figure();
  add_lively_clip(figure, "a", 2, 1);
  const Files files = to_gltf(figure, "a");
  const auto with_uri = [&](const std::string& uri) {
    return fault_of([&] {
      read({{"m/a.gltf", replaced(files.at("a.gltf"), "a.bin", uri)}, {"b c.bin", files.at("a.bin")}}, "m/a.gltf");
    });
  };
  EXPECT_EQ(with_uri("../b%20c.bin"), "");
  EXPECT_THAT(with_uri("gone.bin"), HasSubstr("names `m/gone.bin`, which does not exist"));
  for (const char* uri : {"../../b.bin", "%2e%2e/%2e%2e/b.bin", "/b.bin", "file:///b.bin"}) {
    EXPECT_THAT(with_uri(uri), HasSubstr("outside the project")) << uri;
  }
}

TEST(Gltf, NamesThePlaceAndCauseOfAFault) {
  EXPECT_THAT(fault_in(replaced(k_sliding, "\"bufferViews\":", "\"bufferViews\"")),
              HasSubstr("a.gltf:3:19: this is not valid JSON"));
  EXPECT_THAT(fault_in(k_sliding.substr(0, 60)), HasSubstr("[gltf-truncated]"));
  EXPECT_THAT(fault_in(replaced(k_sliding, "\"node\": 0", "\"node\": 4")),
              HasSubstr("`animations[0].channels[0].target.node` refers to item 4"));
  EXPECT_THAT(fault_in(replaced(k_sliding, "\"byteOffset\": 8", "\"byteOffset\": 12")),
              HasSubstr("`accessors[1]` reaches past the end"));
  EXPECT_THAT(fault_in(replaced(k_sliding, "\"count\": 2", "\"count\": 4000000000")), HasSubstr("[limit]"));
  EXPECT_THAT(fault_in(replaced(k_sliding, "[{}]", R"([{"children": [0]}])")), HasSubstr("cycle"));
  EXPECT_THAT(fault_in(animated("scale", "LINEAR", {1, 1, 1, NAN, 1, 1})), HasSubstr("not finite"));
  EXPECT_THAT(fault_in("version https://git-lfs.github.com/spec/v1\n"), HasSubstr("git lfs pull"));
  EXPECT_THAT(fault_of([] { read({{"a.glb", to_glb(make_figure()).substr(0, 100)}}, "a.glb"); }),
              HasSubstr("a.glb: byte 100: the file ends"));
}

}  // namespace
}  // namespace sinew::test
