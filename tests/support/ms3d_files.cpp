#include "tests/support/ms3d_files.hpp"

#include <algorithm>
#include <numbers>

#include "worker/base/byte_reader.hpp"

namespace sinew::test {
namespace {

constexpr float k_quarter = std::numbers::pi_v<float> / 2;

struct Writer {
  std::string out = "MS3D000000";

  template <typename Number>
  Writer& put(std::initializer_list<Number> numbers) {
    for (const Number number : numbers) append_bytes(out, number);
    return *this;
  }

  Writer& name(std::string text, size_t size = 32) {
    text.resize(size, '\0');
    out += text;
    return *this;
  }

  void comment(const std::string& text) { put<int32_t>({static_cast<int32_t>(text.size())}).out += text; }
};

}  // namespace

std::string Ms3dFile::bytes() const {
  Writer w;
  w.put<int32_t>({4}).put<uint16_t>({4});
  w.put<int8_t>({0}).put<float>({0, 0, 0}).put<int8_t>({1, 1});
  w.put<int8_t>({0}).put<float>({1, 0, 0}).put<int8_t>({0, 1});
  w.put<int8_t>({0}).put<float>({0, 2, 0}).put<int8_t>({-1, 1});
  w.put<int8_t>({0}).put<float>({0, 0, 9}).put<int8_t>({-1, 1});
  w.put<uint16_t>({3});
  for (const uint16_t third : {2, 2, 3})
    w.put<uint16_t>({0, 0, 1, third}).put<float>({0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0, 0, 0.5F}).put<uint8_t>({1, 0});
  w.put<uint16_t>({3});
  uint16_t group = 0;
  for (const char* name : {"body", "helmet", "box"}) {
    w.put<uint8_t>({0}).name(name).put<uint16_t>({1, group}).put<int8_t>({static_cast<int8_t>(group == 0 ? 0 : -1)});
    ++group;
  }
  w.put<uint16_t>({1})
      .name("skin")
      .put<float>({0, 0, 0, 1, 1, 0.5F, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0.75F})
      .put<uint8_t>({0});
  w.name("C:\\Models\\Skin.bmp", 128).name("", 128).put<float>({10, 1}).put<int32_t>({30}).put<uint16_t>({2});
  w.put<uint8_t>({0}).name("Arm").name("Base").put<float>({0, 0, 0, 1, 0, 0}).put<uint16_t>({0, 0});
  w.put<uint8_t>({0}).name("Base").name("").put<float>({0, k_quarter, 0, 0, 5, 0}).put<uint16_t>({2, 2});
  w.put<float>({0.1F, 0, 0, 0, 1.1F, 0, 0, k_quarter}).put<float>({0.1F, 0, 0, 0, 1.1F, 10, 0, 0});

  w.put<int32_t>({1, static_cast<int32_t>(3 - std::ranges::count(group_comments, ""))});
  for (int32_t i = 0; i < 3; ++i) {
    if (!group_comments[i].empty()) w.put<int32_t>({i}).comment(group_comments[i]);
  }
  w.put<int32_t>({0, 0, 1}).comment(model_comment);
  if (weight_version == 0) return w.out;
  w.put<int32_t>({weight_version});
  for (int vertex = 0; vertex < 4; ++vertex) {
    if (vertex == 0) w.put<int8_t>({1, 0, -1}).put<uint8_t>({weights[0], weights[1], weights[2]});
    if (vertex > 0) w.put<int8_t>({-1, -1, -1, 0, 0, 0});
    w.name("", 4 * static_cast<size_t>(weight_version - 1));
  }
  return w.put<int32_t>({1}).name("", 24).put<int32_t>({1}).name("", 12).out;
}

const std::string k_ms3d_text = R"(// MilkShape 3D ASCII

Frames: 30
Frame: 1

Meshes: 1
"body" 0 -1
3
0 0 0 0 0 0 1
0 1 0 0 1 0 0
0 0 2 0 0 0.5 -1
1
0 0 1
1
0 0 1 2 0 0 0 1

Materials: 0

Bones: 2
"Arm"
"Base"
0 1 0 0 0 0 0
0
0
"Base"
""
0 0 5 0 0 1.570796 0
2
1 0 0 0
11 10 0 0
2
1 0 0 0
11 0 0 1.570796
GroupComments: 1
0
Chunk=Torso\nsecond line
MaterialComments: 0
BoneComments: 0
ModelComment: 0
)";

}  // namespace sinew::test
