#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "worker/base/diagnostic.hpp"

namespace sinew::controller {

using Index = uint32_t;
inline constexpr Index k_none = ~Index{0};

// What all parts of a graph have.
struct Part {
  std::string name;                     // Unique among its kind, since its file id comes from it.
  Location origin;                      // So that a fault found later is reported where the user made it.
  std::optional<std::string> shown_as;  // Its exact name in Unity, where that must differ.
  std::vector<std::string> allowed;     // Lints that are silent for it and what it holds.
};

// An object in another file.
struct Asset {
  enum class Choice : uint8_t { main_object, by_name, by_id };

  std::string guid;
  int64_t file_id = 0;
  int type = 2;                         // 2 in one of Unity's own files, 3 from an importer.
  std::string path;                     // In the project, if known.
  std::string name;                     // If known.
  Choice choice = Choice::main_object;  // How it is found in the file at that path.

  bool is(const Asset& other) const { return guid == other.guid && file_id == other.file_id; }
};

inline bool is_guid(std::string_view text) {
  return text.size() == 32 && text.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

// A reference, by its index in the graph's list of that kind.
struct Link {
  enum class Kind : uint8_t { nothing, clip, blend_tree, mask, asset };

  Kind kind = Kind::nothing;
  Index index = 0;

  auto operator<=>(const Link&) const = default;
};

}  // namespace sinew::controller
