#include <fmt/core.h>

#include "worker/base/text.hpp"
#include "worker/base/word_reader.hpp"
#include "worker/formats/ms3d/file.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::ms3d {
namespace {

// Lists grow as their lines are read, so a count cannot ask for memory.
class TextParser {
 public:
  TextParser(ByteStream& stream, const std::string& path) : m_words(stream, path, "ms3d") {}

  File parse(std::optional<double> frame_rate) {
    constexpr std::string_view k_heading = "// MilkShape 3D ASCII";
    m_file.frame_rate = frame_rate.value_or(m_file.frame_rate);
    m_words.require_line(fmt::format("`{}`", k_heading));
    if (!m_words.rest().starts_with(k_heading))
      m_words.fail(fmt::format("this is not a MilkShape file, which starts with `{}`", k_heading));
    for (const char* label : {"Frames:", "Frame:"}) section(label);
    for (int64_t left = section("Meshes:"); left > 0; --left) read_group();
    for (int64_t left = section("Materials:"); left > 0; --left) read_material();
    for (int64_t left = section("Bones:"); left > 0; --left) read_joint();
    read_comments();

    for (Group& group : m_file.groups) {
      if (group.material >= std::ssize(m_file.materials)) group.material = -1;
    }
    for (Point& point : m_file.points) {
      if (point.influences.bonds[0] >= m_file.joints.size()) point.influences = {};
    }
    return std::move(m_file);
  }

 private:
  void line(std::string_view what) {
    m_words.require_line(what);
    while (m_words.rest().starts_with("//")) m_words.require_line(what);
  }

  int64_t count() { return m_words.integer("a count", 0, INT32_MAX); }

  int64_t section(std::string_view label) {
    const std::string quoted = fmt::format("`{}`", label);
    line(quoted);
    if (const std::string_view word = m_words.word(quoted); ascii_lower(word) != ascii_lower(label)) {
      m_words.fail(fmt::format("expected {}, found `{}`", quoted, shorten(word, 30)));
    }
    return count();
  }

  template <typename Read>
  void list(std::string_view item, Read read) {
    line("a count");
    for (int64_t left = count(); left > 0; --left) {
      line(item);
      read();
    }
  }

  template <int N>
  glm::vec<N, double> vector() {
    glm::vec<N, double> value(0);
    for (int c = 0; c < N; ++c) value[c] = m_words.number("a number");
    return value;
  }

  std::string name_line(std::string_view what) {
    line(what);
    return std::string(m_words.word(what));
  }

  void read_group() {
    Group& group = m_file.groups.emplace_back(Group{name_line("a mesh")});
    m_words.number("the mesh's flags");
    group.material = static_cast<int>(m_words.integer("a material", -1, INT32_MAX));
    const size_t first_point = m_file.points.size();
    std::vector<glm::vec2> uvs;
    std::vector<glm::vec3> normals;
    list("a vertex", [&] {
      m_words.number("the vertex's flags");
      Point& point = m_file.points.emplace_back(Point{vector<3>()});
      uvs.emplace_back(vector<2>());
      const int64_t joint = m_words.integer("a bone", -1, rig::k_most_joints);
      if (joint >= 0) point.influences.add(joint, 1);
    });
    list("a normal", [&] { normals.emplace_back(vector<3>()); });
    list("a triangle", [&] {
      m_words.number("the triangle's flags");
      group.triangles.push_back(m_file.triangles.size());
      Triangle& triangle = m_file.triangles.emplace_back();
      for (Corner& corner : triangle) {
        const auto vertex = static_cast<size_t>(m_words.integer("a vertex", 0, std::ssize(uvs) - 1));
        corner = {.point = first_point + vertex, .uv = uvs[vertex]};
      }
      for (Corner& corner : triangle) corner.normal = normals[m_words.integer("a normal", 0, std::ssize(normals) - 1)];
    });
  }

  void read_material() {
    Material& material = m_file.materials.emplace_back(Material{name_line("a material")});
    std::array<glm::vec4, 4> colours{};  // Ambient, diffuse, specular and emissive.
    for (glm::vec4& colour : colours) {
      line("a colour");
      colour = vector<4>();
    }
    material.diffuse = colours[1];
    material.emissive = colours[3];
    for (double* value : {&material.shininess, &material.opacity}) {
      line("a number");
      *value = m_words.number("a number");
    }
    material.texture = name_line("a texture");
    material.alpha_map = name_line("an alpha map");
  }

  void read_joint() {
    Joint& joint = m_file.joints.emplace_back(Joint{.name = name_line("a bone")});
    joint.origin = m_words.location();
    joint.parent = name_line("a bone's parent");
    line("a bone's rest pose");
    m_words.number("the bone's flags");
    joint.position = vector<3>();
    joint.angles = vector<3>();
    for (std::vector<Key>* keys : {&joint.position_keys, &joint.angle_keys}) {
      list("a key", [&] {
        const double time = m_words.number("a frame") / m_file.frame_rate;
        if (time < (keys->empty() ? 0 : keys->back().time)) m_words.fail("the keys' frames go backwards here");
        keys->push_back({time, vector<3>()});
      });
    }
  }

  // On one line, with `\n` for each line break.
  std::string read_comment() {
    m_words.require_line("a comment");
    std::string comment;
    for (std::string_view rest = m_words.rest(); !rest.empty();)
      comment.append(comment.empty() ? "" : "\n").append(take_until(rest, "\\n"));
    return comment;
  }

  template <typename Item>
  void read_comments_of(std::vector<Item>& items) {
    for (int64_t left = count(); left > 0; --left) {
      line("a comment's index");
      Item& item = items[m_words.integer("an index", 0, std::ssize(items) - 1)];
      item.comment = read_comment();
    }
  }

  void read_comments() {
    while (m_words.next_line()) {
      if (m_words.rest().starts_with("//")) continue;
      const std::string label = ascii_lower(m_words.word("a section"));
      if (label == "groupcomments:") {
        read_comments_of(m_file.groups);
      } else if (label == "materialcomments:") {
        read_comments_of(m_file.materials);
      } else if (label == "bonecomments:") {
        read_comments_of(m_file.joints);
      } else if (label == "modelcomment:") {
        if (count() > 0) m_file.comment = read_comment();
      } else if (!label.starts_with('\0')) {
        m_words.fail("expected comments or the end of the file", "a count above may be too small");
      }
    }
  }

  WordReader m_words;
  File m_file;
};

}  // namespace

File parse_text(ByteStream& stream, const std::string& path, std::optional<double> frame_rate) {
  return TextParser(stream, path).parse(frame_rate);
}

}  // namespace sinew::ms3d
