#pragma once

#include "worker/base/diagnostic.hpp"
#include "worker/formats/unity/yaml_reader.hpp"
#include "worker/rig/geometry.hpp"
#include "worker/rig/playback.hpp"

namespace sinew::unity {

// Those of a clip that Unity has not been told anything about.
inline constexpr rig::RootSettings k_importer_root{.y = {false, rig::Basis::original}};

// Reads the fields of one file. An absent or empty field gives the fallback, and a malformed one throws InputError.
class FieldReader {
 public:
  explicit FieldReader(const std::string& path) : m_path(path) {}

  double number(const YamlNode& node, double fallback = 0) const;
  bool flag(const YamlNode& node, bool fallback = false) const { return number(node, fallback ? 1 : 0) != 0; }
  rig::Vec3 vector(const YamlNode& node, double fallback = 0) const;
  rig::Quat rotation(const YamlNode& node) const;

  // From a clip's settings, whose keys start `m_Foo` in an .anim file and `foo` in a .meta file.
  rig::Playback playback(const YamlNode& settings) const;
  std::vector<rig::Event> events(const YamlNode& list) const;

  Location location(const YamlNode& node) const { return {m_path, node.line}; }
  [[noreturn]] void fail(const YamlNode& node, std::string message, std::string hint = {}) const;

 private:
  const std::string& m_path;
};

// The number of a legacy clip's wrap mode, and back.
int wrap_mode_number(rig::Wrap wrap);
rig::Wrap wrap_of_mode(double number);

}  // namespace sinew::unity
