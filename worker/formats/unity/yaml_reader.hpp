#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "worker/controller/field.hpp"
#include "worker/formats/unity/yaml_writer.hpp"

namespace sinew::unity {

using YamlNode = controller::Field;

struct AssetObject {
  int class_id = 0;
  FileId id = 0;
  YamlNode fields;
};

inline constexpr size_t k_largest_asset = size_t{128} << 20;

using Keys = std::span<const std::string_view>;

// Reads a text-serialised asset, less the fields with `unwanted` keys. Throws InputError, naming `path`.
std::vector<AssetObject> read_asset(std::string_view text, const std::string& path, Keys unwanted = {});

// Reads a .meta file, which is one plain document. Throws InputError, naming `path`.
YamlNode read_meta(std::string_view text, const std::string& path);

// The fields that every MonoBehaviour starts with.
YamlNode behaviour_head(YamlNode script, std::string_view name);

// Writes a map's entry, or a list's item, as Unity would at this indentation.
void put_entry(std::string& out, const YamlNode& entry, size_t indent);
void put_item(std::string& out, const YamlNode& item, size_t indent);

}  // namespace sinew::unity
