#pragma once

#include <array>
#include <string>
#include <vector>

#include "worker/base/sources.hpp"
#include "worker/rig/model.hpp"

// What both of MilkShape's encodings hold. Parsers check every index, and leave names in the author's code page.
namespace sinew::ms3d {

struct Point {
  glm::vec3 position{0};
  rig::Influences influences;  // Of joints in the file's order.
};

struct Corner {
  size_t point = 0;
  glm::vec3 normal{0};
  glm::vec2 uv{0};
};

using Triangle = std::array<Corner, 3>;

struct Group {
  std::string name;
  std::vector<size_t> triangles;
  int material = -1;
  std::string comment;
};

struct Material {
  std::string name;
  glm::vec4 diffuse{1};
  glm::vec4 emissive{0};
  double shininess = 0;
  double opacity = 1;
  bool uses_texture_alpha = false;
  std::string texture;
  std::string alpha_map;
  std::string comment;
};

// Relative to the joint's rest pose, in its own axes.
struct Key {
  double time;  // Seconds; not descending.
  rig::Vec3 value;
};

// Angles are radians about fixed X, then Y, then Z.
struct Joint {
  Location origin;
  std::string name;
  std::string parent;
  rig::Vec3 position{0};
  rig::Vec3 angles{0};
  std::vector<Key> position_keys;
  std::vector<Key> angle_keys;
  std::string comment;
};

struct File {
  std::vector<Point> points;
  std::vector<Triangle> triangles;
  std::vector<Group> groups;
  std::vector<Material> materials;
  std::vector<Joint> joints;
  double frame_rate = 24;  // MilkShape's own default.
  std::string comment;
};

// These throw InputError. The text does not hold its frame rate, so the caller may give one.
File parse_binary(std::string_view bytes, const std::string& path);
File parse_text(ByteStream& stream, const std::string& path, std::optional<double> frame_rate);

}  // namespace sinew::ms3d
