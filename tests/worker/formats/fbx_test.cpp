#include <fmt/core.h>

#include <glm/gtc/matrix_transform.hpp>

#include "tests/support/conversions.hpp"
#include "tests/support/fbx_files.hpp"
#include "worker/jobs/formats.hpp"
#include "worker/rig/sampling.hpp"

namespace sinew::test {
namespace {

using rig::Vec3;

// Each test runs on text and on both widths of binary.
class Fbx : public testing::TestWithParam<uint32_t> {
 protected:
  static std::string encoded(const std::string& text) {
    return GetParam() == 0 ? text : to_binary_fbx(text, GetParam());
  }
  rig::Model read() const { return read_model("a.fbx", {{"a.fbx", encoded(file.text())}}); }

  // Of a node whose X follows the curve, on frames 0 to `last`.
  static std::vector<double> follow(const std::string& curve, size_t last) {
    FbxFile own;
    const int node = own.add_node("A", 0, "");
    own.animate(own.add_take("T", 0, static_cast<double>(last)), node, "Lcl Translation", {curve, "", ""});
    const rig::Model model = read_model("a.fbx", {{"a.fbx", encoded(own.text())}});
    std::vector<double> values;
    for (size_t frame = 0; frame <= last; ++frame)
      values.push_back(std::round(place_of(model, "A", frame).x * 1e3) / 1e3);
    return values;
  }

  int add_quad(const std::string& name, int parent, const std::string& properties = "") {
    node_of_quad = file.add("Model", name, "Mesh", parent, properties);
    return file.add("Geometry", "", "Mesh", node_of_quad, "",
                    fbx_array("Vertices", {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}) +
                        fbx_array("PolygonVertexIndex", {0, 1, 2, -4}) +
                        "LayerElementUV: 0 {\nMappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: "
                        "\"IndexToDirect\"\n" +
                        fbx_array("UV", {0, 0, 1, 0.25}) + fbx_array("UVIndex", {0, 1, 1, 0}) + "}\n");
  }

  FbxFile file;
  int node_of_quad = 0;
};

INSTANTIATE_TEST_SUITE_P(Encodings, Fbx, testing::Values(0, 7400, 7500));

glm::dmat4 shift(const Vec3& v) { return glm::translate(glm::dmat4(1), v); }

glm::dmat4 spin(const Vec3& degrees, std::string_view order = "XYZ") {
  glm::dmat4 matrix(1);
  for (const char axis : order)
    matrix = glm::rotate(glm::dmat4(1), glm::radians(degrees[axis - 'X']), glm::dmat3(1)[axis - 'X']) * matrix;
  return matrix;
}

TEST_P(Fbx, FoldsPivotsAndJointOrientationIntoTheJointInEachRotationOrder) {
  Random random(1);
  int number = 0;
  for (const char* order : {"XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"}) {
    std::string properties = fmt::format("RotationActive: 1; RotationOrder: {}", number++);
    const auto property = [&](const char* name, double low, double high) {
      const Vec3 v{random.between(low, high), random.between(low, high), random.between(low, high)};
      properties += fmt::format("; {}: {},{},{}", name, v.x, v.y, v.z);
      return v;
    };
    const Vec3 turn_pivot = property("RotationPivot", -1, 1);
    const Vec3 scale_pivot = property("ScalingPivot", -1, 1);
    const Vec3 angles = property("Lcl Rotation", -170, 170);
    const glm::dmat4 before =
        shift(property("Lcl Translation", -1, 1) + property("RotationOffset", -1, 1) + turn_pivot) *
        spin(property("PreRotation", -90, 90));
    const glm::dmat4 after = glm::inverse(spin(property("PostRotation", -90, 90))) *
                             shift(property("ScalingOffset", -1, 1) + scale_pivot - turn_pivot) *
                             glm::scale(glm::dmat4(1), property("Lcl Scaling", 0.5, 2)) * shift(-scale_pivot);
    file = {};
    const int node = file.add_node("A", 0, properties);
    file.add_node("B", node, "Lcl Translation: 1,2,3");
    file.animate(file.add_take("T", 0, 2), node, "Lcl Rotation", {"", fbx_keys({0, 2}, {0, 80}), ""});
    const rig::Model model = read();
    const auto expected = [&](const Vec3& turned) {
      return Vec3(before * spin(turned, order) * after * glm::dvec4(1, 2, 3, 1));
    };
    EXPECT_THAT(rig::to_world(model.skeleton, rig::rest_pose(model.skeleton))[1].position,
                IsNear(expected(angles), 1e-9))
        << order;
    EXPECT_THAT(place_of(model, "B", 1), IsNear(expected({angles.x, 40, angles.z}), 1e-4)) << order;
  }
}

TEST_P(Fbx, GivesYUpAndMetres) {
  file.settings = "UnitScaleFactor: 2.54; UpAxis: 2; FrontAxis: 1; FrontAxisSign: -1";
  const int top = file.add_node("Top", 0, "Lcl Translation: 0,0,100");
  file.add_node("Nose", top, "Lcl Translation: 10,-100,0");
  file.animate(file.add_take("T", 10, 11), top, "Lcl Translation", {"", "", fbx_keys({10, 11}, {100, 200})});
  const rig::Model model = read();
  EXPECT_THAT(place_of(model, "Nose", 1), IsNear(Vec3(0.254, 5.08, 2.54), 1e-5));
  EXPECT_EQ(model.clips[0].numbering().first_frame, 10);
}

TEST_P(Fbx, PlaysEachKindOfKey) {
  EXPECT_THAT(follow(fbx_keys({0, 2, 4}, {0, 4, 8}, 2), 4), ElementsAre(0, 0, 4, 4, 8));
  EXPECT_THAT(follow(fbx_keys({0, 2, 4}, {0, 4, 8}, 0x102), 4), ElementsAre(0, 4, 4, 8, 8));
  EXPECT_THAT(follow(fbx_keys({0, 4}, {0, 32}, 0x408), 4), ElementsAre(0, 5, 16, 27, 32));
  // A slope of 240 a second is 8 a frame, which makes this one a line.
  EXPECT_THAT(follow(fbx_keys({0, 4}, {0, 32}, 0x408, {240, 240, 0, 0}), 4), ElementsAre(0, 8, 16, 24, 32));
  // Automatic tangents that may not overshoot are flat at the ends and at a peak.
  EXPECT_THAT(follow(fbx_keys({0, 2, 4}, {0, 8, 2}, 0x6108), 4), ElementsAre(0, 4, 8, 5, 2));
  const auto repeating = [](char type) {
    return fbx_keys({0, 2}, {0, 2}) + fmt::format("Post-Extrapolation: {{\nType: {}\nRepetition: -1\n}}\n", type);
  };
  EXPECT_THAT(follow(repeating('C'), 5), ElementsAre(0, 1, 2, 2, 2, 2));
  EXPECT_THAT(follow(repeating('M'), 5), ElementsAre(0, 1, 2, 1, 0, 1));
  EXPECT_THAT(follow(repeating('A'), 5), ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST_P(Fbx, BlendsLayersByWeight) {
  const int node = file.add_node("A", 0, "");
  const auto add_x = [&](int layer, double x) {
    file.animate(layer, node, "Lcl Translation", {fbx_keys({0}, {x}), "", ""});
  };
  add_x(file.add_take("T", 0, 1), 10);
  add_x(file.add("AnimationLayer", "Added", "", file.last_take, "Weight: 50"), 4);
  add_x(file.add("AnimationLayer", "Muted", "", file.last_take, "Mute: 1"), 1000);
  const int over = file.add("AnimationLayer", "Over", "", file.last_take, "BlendMode: 2");
  add_x(over, 112);
  file.animate(over, over, "Weight", {fbx_keys({0, 1}, {0, 25})});
  const rig::Model model = read();
  EXPECT_NEAR(place_of(model, "A", 0).x, 12, 1e-5);
  EXPECT_NEAR(place_of(model, "A", 1).x, 37, 1e-5);
}

TEST_P(Fbx, PassesScaleOnInEachOfTheThreeWays) {
  const int parent = file.add_node("Parent", 0, "Lcl Scaling: 2,3,1");
  for (const int type : {0, 1, 2}) {
    const int child = file.add_node("Child", parent,
                                    fmt::format("InheritType: {}; Lcl Translation: 1,0,0; Lcl Rotation: 0,0,90", type));
    file.add_node(fmt::format("Tip{}", type), child, "Lcl Translation: 1,0,0");
  }
  file.animate(file.add_take("T", 0, 1), parent, "Lcl Scaling", {fbx_keys({0, 1}, {2, 4}), "", ""});
  for (const size_t helpers : {0, 2}) {
    const rig::Model model = read();
    EXPECT_THAT(place_of(model, "Tip0", 1), IsNear(Vec3(4, 4, 0), 1e-5));
    EXPECT_THAT(place_of(model, "Tip1", 1), IsNear(Vec3(4, 3, 0), 1e-5));
    EXPECT_THAT(place_of(model, "Tip2", 1), IsNear(Vec3(4, 1, 0), 1e-5));
    EXPECT_EQ(std::ranges::count(model.skeleton, "Child scale helper", &rig::Joint::name), helpers);
    add_quad("Quad", 0);
  }
}

TEST_P(Fbx, ReadsSkinsAndBlendShapesAndDecodesGeometryOnlyIfAsked) {
  file.settings = "UnitScaleFactor: 10";
  const int bone = file.add_node("Bone", 0, "");
  const int unskinned = file.add_node("Idle", bone, "");
  const int geometry = add_quad("Quad", 0, "GeometricTranslation: 0,0,5");
  const std::vector<double> turned = {0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 7, 0, 0, 1};
  file.connect(bone, file.add("Deformer", "", "Cluster", file.add("Deformer", "", "Skin", geometry), "",
                              fbx_array("Indexes", {1}) + fbx_array("Weights", {0.5}) + fbx_array("Transform", turned) +
                                  fbx_array("TransformLink", turned)));
  file.add("Pose", "", "BindPose", 0, "",
           fmt::format("PoseNode: {{\nNode: {}\n{}}}\n", unskinned, fbx_array("Matrix", turned)));
  const int channel =
      file.add("Deformer", "Smile", "BlendShapeChannel", file.add("Deformer", "", "BlendShape", geometry));
  file.add("Geometry", "", "Shape", channel, "", fbx_array("Indexes", {2}) + fbx_array("Vertices", {0, 0, 3}));
  file.animate(file.add_take("T", 0, 2), channel, "DeformPercent", {fbx_keys({0, 2}, {0, 100})});

  const rig::Model model = read();
  for (const int joint : {0, 1})
    EXPECT_THAT(model.skeleton[joint].bind_rotation.value() * rig::k_x_axis, IsNear(rig::k_y_axis, 1e-9));
  EXPECT_THAT(model.skeleton[2].blend_shapes, ElementsAre("Smile"));
  EXPECT_THAT(model.clips[0].shapes.at(0).weight.values[0], ElementsAre(0, 0.5, 1));
  const rig::Mesh& mesh = model.appearance.meshes.at(0);
  EXPECT_THAT(mesh.parts.at(0).corners, ElementsAre(0, 1, 2, 0, 2, 3));
  EXPECT_THAT(mesh.vertices[1].position, IsNear(Vec3(0.1, 0, 0.5), 1e-6));
  EXPECT_EQ(mesh.vertices[1].uv, glm::vec2(1, 0.75));
  EXPECT_EQ(mesh.skin[mesh.vertices[1].influences.bonds[0]].joint, 0);
  EXPECT_EQ(mesh.skin[mesh.vertices[0].influences.bonds[0]].joint, 2);
  EXPECT_NEAR(mesh.skin[0].inverse_bind[3].x, 0.7, 1e-9);
  EXPECT_THAT(mesh.shapes.at(0).offsets, ElementsAre(IsNear(Vec3(0, 0, 0.3), 1e-6)));

  const Files broken = {{"a.fbx", encoded(replaced(file.text(), "0,1,2,-4", "0,1,9,-4"))}};
  EXPECT_THAT(fault_of([&] { read_model("a.fbx", broken); }), HasSubstr("refers to point 9 of 4"));
  MemorySources sources(broken);
  Diagnostics warnings;
  EXPECT_EQ(jobs::read_model(sources, "a.fbx", {}, warnings).clips.size(), 1);
}

TEST_P(Fbx, ReadsVersion6100) {
  const std::string text = R"(FBXHeaderExtension: {
    FBXVersion: 6100
  }
  Objects: {
    Model: "Model::Arm", "Limb" {
      Properties60: {
        Property: "Lcl Translation", "Lcl Translation", "A+",0,200,0
      }
    }
    Model: "Model::Producer Top", "Camera" {
    }
  }
  Connections: {
    Connect: "OO", "Model::Arm", "Model::Scene"
  }
  Takes: {
    Take: "Wave" {
      LocalTime: 0,46186158000
      Model: "Model::Arm" {
        Channel: "Transform" {
          Channel: "T" {
            Channel: "X" {
              Key:
                0,0,U,s,0,0,n,23093079000,3200,C,s
                ,46186158000,100,L
            }
  } } } } }
  Version5: {
    Settings: {
      FrameRate: "8"
    }
  })";
  const rig::Model model = read_model("a.fbx", {{"a.fbx", GetParam() == 0 ? text : to_binary_fbx(text, 6100)}});
  EXPECT_EQ(model.skeleton.size(), 1);
  EXPECT_EQ(model.clips.at(0).name, "Wave");
  for (const auto& [frame, x] : {std::pair(1, 5), {7, 32}, {8, 1}})
    EXPECT_THAT(place_of(model, "Arm", frame), IsNear(Vec3(x, 2, 0), 1e-5));
}

TEST_P(Fbx, KeepsItsStepsOnTheFramesWhenATakeEndsBetweenTwo) {
  const int node = file.add_node("A", 0, "");
  file.animate(file.add_take("T", 0, 3.5), node, "Lcl Translation",
               {fbx_keys({0, 1, 2, 3, 4}, {0, 9, 0, 9, 0}), "", ""});
  const Files files = {{"a.fbx", encoded(file.text())}};
  EXPECT_NEAR(place_of(played("a.fbx", files, {{"start", 1.0}, {"end", 3.0}}), "A", 2).x, 9, 1e-5);
  EXPECT_NEAR(played("a.fbx", files, {}).clips[0].duration, 3.5 / 30, 1e-6);
}

TEST_P(Fbx, EveryCutIsAnErrorWithItsPlace) {
  const std::string whole = encoded(to_fbx(dancer(2)));
  for (size_t size = 0; size + 30 < whole.size(); size += 1 + size / 20) {
    const std::string fault = fault_of([&] { read_model("a.fbx", {{"a.fbx", whole.substr(0, size)}}); });
    ASSERT_THAT(fault, testing::ContainsRegex(GetParam() == 0 && size > 0 ? "^a.fbx:[0-9]+: .*fbx-truncated"
                                                                          : "^a.fbx: byte [0-9]+: .*fbx-truncated"))
        << size;
  }
}

TEST(FbxLimits, NoCountIsTrusted) {
  FbxFile file;
  const int node = file.add_node("A", 0, "");
  file.animate(file.add_take("T", 0, 1), node, "Lcl Translation", {fbx_keys({0, 1}, {0, 1}), "", ""});
  std::string bytes = to_binary_fbx(file.text(), 7400);
  bytes.replace(bytes.find("KeyTimel") + 8, 4, "\xFF\xFF\xFF\x7F");
  EXPECT_THAT(fault_of([&] { read_model("a.fbx", {{"a.fbx", bytes}}); }), HasSubstr("declares 2147483647 numbers"));
  file.add_take("Endless", 0, 1e8);
  EXPECT_THAT(fault_of([&] { read_model("a.fbx", {{"a.fbx", file.text()}}); }), HasSubstr("[limit]"));
  std::string nested;
  for (int i = 0; i < 100; ++i) nested += "A: {\n";
  EXPECT_THAT(fault_of([&] { read_model("a.fbx", {{"a.fbx", nested}}); }), HasSubstr("nested 64 deep"));
}

}  // namespace
}  // namespace sinew::test
