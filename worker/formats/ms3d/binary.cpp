#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "worker/base/byte_reader.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/ms3d/file.hpp"

namespace sinew::ms3d {
namespace {

constexpr std::string_view k_damaged = "the file is damaged here or a little earlier";

// There are no offsets or section sizes, so one wrong count spoils all that follows. Implausible values show it.
class BinaryParser {
 public:
  BinaryParser(std::string_view bytes, const std::string& path) : m_reader(bytes, path, "ms3d") {}

  File parse() {
    if (m_reader.take(10, "the header") != "MS3D000000") m_reader.fail("this is not a MilkShape 3D file");
    read_version("the file", 3, 4);
    read_points();
    read_triangles();
    read_groups();
    read_materials();
    read_joints();
    // The file may end before any of these.
    if (m_reader.left() > 0) read_comments();
    if (m_reader.left() > 0) read_weights();
    if (m_reader.left() > 0) skip_section("the joints' colours", 12 * m_file.joints.size());
    if (m_reader.left() > 0) skip_section("the display settings", 12);
    return std::move(m_file);
  }

 private:
  int read_version(std::string_view of, int least, int most) {
    const auto version = m_reader.number<int32_t>(of);
    if (version < least || version > most)
      m_reader.fail(fmt::format("{} cannot have version {}", of, version), std::string(k_damaged));
    return version;
  }

  float number(std::string_view what) {
    const auto value = m_reader.number<float>(what);
    if (!(std::abs(value) <= k_largest_number))
      m_reader.fail(fmt::format("{} holds the number {}", what, value), std::string(k_damaged));
    return value;
  }

  template <int N>
  glm::vec<N, float> vector(std::string_view what) {
    glm::vec<N, float> value(0);
    for (int c = 0; c < N; ++c) value[c] = number(what);
    return value;
  }

  std::string text(size_t size, std::string_view what) {
    const std::string_view field = m_reader.take(size, what);
    return std::string(field.substr(0, field.find('\0')));
  }

  template <typename Number>
  size_t index(size_t count, std::string_view items) {
    const auto value = m_reader.number<Number>(items);
    if (static_cast<size_t>(value) >= count)
      m_reader.fail(fmt::format("this refers to number {} of {} {}", value, count, items), std::string(k_damaged));
    return static_cast<size_t>(value);
  }

  // The editor writes a signed byte, with -1 for none. Other exporters use the whole byte for more joints.
  int joint_number() {
    const auto value = m_reader.number<uint8_t>("a vertex");
    return value == 255 ? rig::k_no_joint : value;
  }

  void read_points() {
    m_file.points.resize(m_reader.count<uint16_t>(15, "vertices"));
    for (Point& point : m_file.points) {
      m_reader.take(1, "a vertex");
      point.position = vector<3>("a vertex");
      m_own_joints.push_back(joint_number());
      m_reader.take(1, "a vertex");
    }
  }

  void read_triangles() {
    constexpr std::string_view k_triangle = "a triangle";
    m_file.triangles.resize(m_reader.count<uint16_t>(70, "triangles"));
    // The editor saves NaN as the normal of a triangle that has no area.
    const auto lenient = [&] {
      const auto value = m_reader.number<float>(k_triangle);
      return std::abs(value) <= k_largest_number ? value : 0;
    };
    for (Triangle& triangle : m_file.triangles) {
      m_reader.take(2, k_triangle);
      for (Corner& corner : triangle) corner.point = index<uint16_t>(m_file.points.size(), "vertices");
      for (Corner& corner : triangle) corner.normal = glm::vec3{lenient(), lenient(), lenient()};
      for (int c = 0; c < 2; ++c) {
        for (Corner& corner : triangle) corner.uv[c] = lenient();
      }
      m_reader.take(2, k_triangle);
    }
  }

  void read_groups() {
    m_file.groups.resize(m_reader.count<uint16_t>(36, "groups"));
    for (Group& group : m_file.groups) {
      m_reader.take(1, "a group");
      group.name = text(32, "a group");
      group.triangles.resize(m_reader.count<uint16_t>(2, "a group's triangles"));
      for (size_t& triangle : group.triangles) triangle = index<uint16_t>(m_file.triangles.size(), "triangles");
      group.material = m_reader.number<uint8_t>("a group");
    }
  }

  void read_materials() {
    constexpr std::string_view k_material = "a material";
    constexpr uint8_t k_has_alpha = 0x40;
    m_file.materials.resize(m_reader.count<uint16_t>(361, "materials"));
    for (Material& material : m_file.materials) {
      material.name = text(32, k_material);
      m_reader.take(16, k_material);
      material.diffuse = vector<4>(k_material);
      m_reader.take(16, k_material);
      material.emissive = vector<4>(k_material);
      material.shininess = number(k_material);
      material.opacity = number(k_material);
      material.uses_texture_alpha = (m_reader.number<uint8_t>(k_material) & k_has_alpha) != 0;
      material.texture = text(128, k_material);
      material.alpha_map = text(128, k_material);
    }
    for (Group& group : m_file.groups) {
      if (group.material >= std::ssize(m_file.materials)) group.material = -1;
    }
  }

  void read_keys(std::vector<Key>& keys, const Joint& joint) {
    double previous = 0;
    for (Key& key : keys) {
      key.time = m_reader.number<float>("a key");
      if (!(key.time >= previous && key.time <= k_largest_number)) {
        m_reader.fail(
            fmt::format("a key of `{}` has the time {:g}, after one at {:g}", shorten(joint.name), key.time, previous),
            std::string(k_damaged));
      }
      previous = key.time;
      key.value = vector<3>("a key");
    }
  }

  void read_joints() {
    if (const float rate = number("the timeline"); rate >= 0.01F && rate <= 10'000) m_file.frame_rate = rate;
    m_reader.take(8, "the timeline");
    m_file.joints.resize(m_reader.count<uint16_t>(93, "joints"));
    for (Joint& joint : m_file.joints) {
      m_reader.take(1, "a joint");
      joint.origin = m_reader.location();
      joint.name = text(32, "a joint");
      joint.parent = text(32, "a joint");
      joint.angles = vector<3>("a joint");
      joint.position = vector<3>("a joint");
      joint.angle_keys.resize(m_reader.count<uint16_t>(16, "rotation keys"));
      joint.position_keys.resize(m_reader.count<uint16_t>(16, "position keys"));
      read_keys(joint.angle_keys, joint);
      read_keys(joint.position_keys, joint);
    }
    for (size_t point = 0; point < m_file.points.size(); ++point)
      add_influence(m_file.points[point], m_own_joints[point], 1);
  }

  // Deleting a joint in the editor can leave vertices that still name it.
  void add_influence(Point& point, int joint, float weight) const {
    if (joint != rig::k_no_joint && joint < std::ssize(m_file.joints)) point.influences.add(joint, weight);
  }

  std::string read_comment() { return text(m_reader.count<int32_t>(1, "a comment's bytes"), "a comment"); }

  template <typename Item>
  void read_comments_of(std::vector<Item>& items, std::string_view what) {
    for (size_t left = m_reader.count<int32_t>(8, "comments"); left > 0; --left) {
      Item& item = items[index<int32_t>(items.size(), what)];
      item.comment = read_comment();
    }
  }

  void read_comments() {
    read_version("the comments", 1, 1);
    read_comments_of(m_file.groups, "groups");
    read_comments_of(m_file.materials, "materials");
    read_comments_of(m_file.joints, "joints");
    if (m_reader.number<int32_t>("the comments") != 0) m_file.comment = read_comment();
  }

  // Each weight belongs to the joint before the one that it sits beside, and the last joint gets what is left.
  void read_weights() {
    constexpr std::string_view k_weights = "the weights";
    const int version = read_version(k_weights, 1, 3);
    for (size_t point = 0; point < m_file.points.size(); ++point) {
      const std::array joints = {m_own_joints[point], joint_number(), joint_number(), joint_number()};
      std::array<int, 4> weights{};
      for (size_t i = 0; i < 3; ++i) weights[i] = m_reader.number<uint8_t>(k_weights);
      m_reader.take(4 * static_cast<size_t>(version - 1), k_weights);
      const int sum = weights[0] + weights[1] + weights[2];
      if (sum == 0) continue;  // The vertex follows its own joint alone.
      weights[3] = (version == 1 ? 255 : 100) - sum;
      m_file.points[point].influences = {};
      for (size_t i = 0; i < 4; ++i) add_influence(m_file.points[point], joints[i], static_cast<float>(weights[i]));
    }
  }

  void skip_section(std::string_view what, size_t size) {
    read_version(what, 1, 1);
    m_reader.take(size, what);
  }

  ByteReader m_reader;
  File m_file;
  std::vector<int> m_own_joints;  // Of each point.
};

}  // namespace

File parse_binary(std::string_view bytes, const std::string& path) { return BinaryParser(bytes, path).parse(); }

}  // namespace sinew::ms3d
