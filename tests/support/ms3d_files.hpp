#pragma once

#include <array>
#include <string>

namespace sinew::test {

// A binary MilkShape file at 10 frames a second. `Arm` hangs from `Base`, which is turned a quarter about Y and moves
// from frame 1 to 11. The groups `body`, `helmet` and `box` have a triangle each, and the first has a texture.
struct Ms3dFile {
  int weight_version = 0;            // 0 ends the file after the comments.
  std::array<uint8_t, 3> weights{};  // Of the first vertex, whose joints are Arm, Base and Arm.
  std::string model_comment;
  std::array<std::string, 3> group_comments;

  std::string bytes() const;
};

// The same joints and first group.
extern const std::string k_ms3d_text;

}  // namespace sinew::test
