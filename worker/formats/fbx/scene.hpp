#pragma once

#include <string>
#include <unordered_map>

#include "worker/formats/fbx/record.hpp"
#include "worker/rig/geometry.hpp"

// A file's objects and the connections between them, the same way for versions 6100 and 7000 on.
namespace sinew::fbx {

// An object's properties, over the file's defaults for its kind. Throws InputError.
class Properties {
 public:
  explicit Properties(const Record& owner, const Record& defaults = {});

  double number(std::string_view name, double fallback) const;
  int64_t integer(std::string_view name, int64_t fallback) const;
  rig::Vec3 vector(std::string_view name, const rig::Vec3& fallback) const;

 private:
  std::optional<Values> find(std::string_view name) const;

  std::vector<std::pair<std::string_view, Record>> m_entries;
};

struct Object;

struct Connection {
  const Object* other;
  std::string_view property;  // Of the parent; empty if the child is connected to the object itself.
};

struct Object {
  Record record;
  std::string_view kind;  // Such as "Model" or "Deformer".
  std::string_view type;  // Within the kind, such as "LimbNode" or "Cluster".
  std::string_view stored_name;
  std::vector<Connection> children;
  std::vector<Connection> parents;

  // Without its class, in UTF-8.
  std::string name() const;

  // An empty type stands for any.
  std::vector<const Object*> children_of_kind(std::string_view wanted_kind, std::string_view wanted_type = {}) const;
  const Object* child_of_kind(std::string_view wanted_kind, std::string_view wanted_type = {}) const;
};

// From the file's space to one that is right-handed, has Y up and is in metres. Lengths are scaled everywhere, as Unity
// does, and the axes are turned at the top nodes.
struct Frame {
  double unit = 0.01;
  rig::Quat turn = rig::k_identity;
  bool is_mirrored = false;  // The x axis is reversed before the turn.
};

class Scene {
 public:
  // The tree must outlive this. Throws InputError.
  explicit Scene(const Tree& tree);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  Record root() const { return m_root; }
  const std::vector<Object>& objects() const { return m_objects; }

  // Takes an object's id from `values`. Null if there is no such object.
  const Object* find(Values& values) const;
  Properties properties(const Object& object) const;

  const Frame& frame() const { return m_frame; }
  double frame_rate() const { return m_frame_rate; }
  double ticks_a_second() const { return m_ticks_a_second; }

 private:
  void read_objects();
  void read_connections();
  void read_settings();

  Record m_root;
  std::vector<Object> m_objects;
  std::unordered_map<int64_t, size_t> m_by_id;
  std::unordered_map<std::string_view, size_t> m_by_name;  // Before version 7000, names are the ids.
  std::unordered_map<std::string_view, Record> m_defaults;
  Frame m_frame;
  double m_frame_rate = 30;
  double m_ticks_a_second = 46'186'158'000;
};

// Text in UTF-8, with the text encoding's escapes undone.
std::string decode_text(std::string_view stored, bool is_binary);

}  // namespace sinew::fbx
