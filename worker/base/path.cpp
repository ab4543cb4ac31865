#include "worker/base/path.hpp"

#include <algorithm>

#include "worker/base/text.hpp"

namespace sinew {

std::optional<std::string> resolve_path(std::string_view folder, std::string_view written) {
  const bool has_drive = written.size() >= 3 && written[1] == ':' && (written[2] == '/' || written[2] == '\\');
  if (written.starts_with('/') || written.starts_with('\\') || has_drive) return std::nullopt;
  if (written.find('\0') != std::string_view::npos) return std::nullopt;

  std::string path(folder);
  while (!written.empty()) {
    const std::string_view part = written.substr(0, written.find_first_of("/\\"));
    written.remove_prefix(std::min(part.size() + 1, written.size()));
    if (part == "..") {
      if (path.empty() || name_of(path) == "..") return std::nullopt;
      path.resize(folder_of(path).size());
    } else if (!part.empty() && part != ".") {
      if (!path.empty()) path += '/';
      path += part;
    }
  }
  return path;
}

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!folder.empty() && !name.empty()) path += '/';
  return path.append(name);
}

std::string_view folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view stem_of(std::string_view path) {
  const std::string_view name = name_of(path);
  return name.substr(0, name.rfind('.'));
}

std::string extension_of(std::string_view path) { return ascii_lower(name_of(path).substr(stem_of(path).size())); }

bool is_within(std::string_view path, std::string_view folder) {
  return folder.empty() || (path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/'));
}

std::string safe_file_name(std::string_view text) {
  constexpr size_t k_most_bytes = 100;  // Leaves room for a source's name within the usual limit of 255.
  constexpr std::string_view k_reserved = "<>:\"/\\|?*";
  std::string name;
  for (size_t position = 0; position < text.size() && name.size() < k_most_bytes;) {
    const char32_t c = next_character(text, position);
    const bool is_reserved = c < 0x20 || (c < 0x80 && k_reserved.find(static_cast<char>(c)) != std::string_view::npos);
    append_character(name, is_reserved ? U'_' : c);
  }
  return name;
}

}  // namespace sinew
