#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sinew::unity {

// The .meta file for an asset at this path. `guid` is 32 hexadecimal digits.
std::string meta_text(std::string_view asset_path, std::string_view guid);

// The GUID in a .meta file, if it has a well-formed one.
std::optional<std::string> find_guid(std::string_view meta);

// The same, for one that is about to be relied on. Throws InputError, naming `path`, if a merge has left it in doubt.
std::optional<std::string> settled_guid(std::string_view meta, const std::string& path);

}  // namespace sinew::unity
