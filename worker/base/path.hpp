#pragma once

#include <optional>
#include <string>
#include <string_view>

// Project paths: relative to the project's root, with forward slashes and no `.` or `..` parts. The root is "".
namespace sinew {

// Resolves what a user wrote, with either kind of slash, against `folder`. Nothing if it is absolute or leads out.
std::optional<std::string> resolve_path(std::string_view folder, std::string_view written);

std::string join_path(std::string_view folder, std::string_view name);
std::string_view folder_of(std::string_view path);
std::string_view name_of(std::string_view path);
std::string_view stem_of(std::string_view path);

// In lower case, with the dot.
std::string extension_of(std::string_view path);

// Whether `path` is `folder` itself or lies below it.
bool is_within(std::string_view path, std::string_view folder);

// Makes any text into part of a file name that is valid on Windows, macOS and Linux.
std::string safe_file_name(std::string_view text);

}  // namespace sinew
