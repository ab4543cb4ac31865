#pragma once

#include <optional>
#include <string>

// The GUIDs of outputs. `name` is a path within the output folder.
namespace sinew::build {

// The one that an output gets if it has no .meta file.
std::string derive_guid(const std::string& project_name, const std::string& name);

// The one in its .meta file. Throws InputError if that cannot be read.
std::optional<std::string> read_guid(const std::string& output_folder, const std::string& name);

}  // namespace sinew::build
