#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "worker/formats/unity/yaml_writer.hpp"

namespace sinew::unity {

// Scalars stay text and entries stay in order, so whatever Sinew does not know is written back as it was.
struct YamlNode {
  enum class Kind : uint8_t { scalar, list, map };

  Kind kind = Kind::scalar;
  bool is_flow = false;
  uint32_t line = 0;
  std::string key;  // If its parent is a map.
  std::string text;
  std::vector<YamlNode> children;

  // An empty scalar if there is no such entry.
  const YamlNode& operator[](std::string_view name) const;
  YamlNode* find(std::string_view name);
};

struct AssetObject {
  int class_id = 0;
  FileId id = 0;
  YamlNode fields;
};

inline constexpr size_t k_largest_asset = size_t{128} << 20;

// Reads a text-serialised asset. Throws InputError, naming `path`.
std::vector<AssetObject> read_asset(std::string_view text, const std::string& path);

// Reads a .meta file, which is one plain document. Throws InputError, naming `path`.
YamlNode read_meta(std::string_view text, const std::string& path);

// Writes a map's entry, or a list's item, as Unity would at this indentation.
void put_entry(std::string& out, const YamlNode& entry, size_t indent);
void put_item(std::string& out, const YamlNode& item, size_t indent);

}  // namespace sinew::unity
