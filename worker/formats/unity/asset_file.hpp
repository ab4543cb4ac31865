#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "worker/controller/graph.hpp"
#include "worker/formats/unity/yaml_reader.hpp"

namespace sinew::unity {

// The objects of one of Unity's files. Everything here throws InputError.
class AssetFile {
 public:
  AssetFile(std::string_view text, std::string file);

  // Null for a reference to nothing.
  const AssetObject* follow(const YamlNode& reference) const;

  // Also checks the object's class, and that it has `last_field`, which one that is cut off would lack.
  const YamlNode* follow(const YamlNode& reference, ClassId type, std::string_view last_field) const;
  const YamlNode& whole(const AssetObject& object, std::string_view last_field) const;

  double number(const YamlNode& node, double fallback = 0) const;
  double any_number(const YamlNode& node, double fallback = 0) const;  // Also infinite or NaN.
  int32_t integer(const YamlNode& node, int32_t fallback = 0) const;
  bool flag(const YamlNode& node, bool fallback = false) const { return number(node, fallback ? 1 : 0) != 0; }
  controller::Point point(const YamlNode& node) const { return {number(node["x"]), number(node["y"])}; }

  // The place of the node's number among `values`.
  size_t choice(const YamlNode& node, std::initializer_list<int> values) const;

  Location location(const YamlNode& node) const { return {path, node.line}; }
  [[noreturn]] void fail(const YamlNode& node, std::string message, std::string hint = {}) const;

  const std::string path;
  const std::vector<AssetObject> objects;

 private:
  std::unordered_map<std::string, const AssetObject*> m_by_id;
};

// Gives parts names that are unique, and keeps their own for Unity.
class Namer {
 public:
  Namer() = default;
  template <typename Item>
  explicit Namer(const std::vector<Item>& parts) {
    for (const controller::Part& part : parts) m_counts.emplace(part.name, 1);
  }

  controller::Part name(const std::string& own, std::string_view fallback, Location origin);

 private:
  std::unordered_map<std::string, size_t> m_counts;
};

}  // namespace sinew::unity
