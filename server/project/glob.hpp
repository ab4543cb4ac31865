#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sinew::project {

// A pattern over project paths. `*` and `?` match within a name, and `**` any number of folders. Letter case and the
// direction of slashes do not matter. A pattern that matches a folder matches everything below it.
class Glob {
 public:
  // Nothing if the pattern is absolute or leads out of the project.
  static std::optional<Glob> parse(std::string_view pattern);

  bool matches(std::string_view path) const;

  // Whether the pattern itself ends in the extension of this path.
  bool names_extension_of(std::string_view path) const;

  // The folder of a matching path, less the folders that the pattern spells out before its first wildcard.
  std::string_view variable_folder(std::string_view path) const;

 private:
  std::vector<std::string> m_parts;
};

}  // namespace sinew::project
