#pragma once

#include <variant>

#include "worker/base/sources.hpp"
#include "worker/controller/part.hpp"
#include "worker/formats/unity/yaml_reader.hpp"

namespace sinew::unity {

// Nothing unless the node refers to another file.
std::optional<controller::Asset> read_reference(const YamlNode& node);

YamlNode reference_node(const controller::Asset& asset);
std::string reference_text(const controller::Asset& asset);

// Which object in a file: its main one, a model's clip by name, or one by its id.
using AssetChoice = std::variant<std::monostate, std::string, FileId>;

// From the file's .meta. Throws InputError, at `origin` unless that file is at fault.
controller::Asset find_asset(Sources& sources, const std::string& path, const AssetChoice& choice,
                             const Location& origin);

// The ids and names of the clips that a model's .meta file lists.
std::vector<std::pair<FileId, std::string>> listed_clips(std::string_view meta, const std::string& path);

}  // namespace sinew::unity
