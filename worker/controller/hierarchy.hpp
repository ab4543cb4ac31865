#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace sinew::controller {

// The objects that an Animator can animate, by their paths from it. The empty path is its own.
struct Hierarchy {
  struct Object {
    std::optional<std::vector<std::string>> blend_shapes;  // Absent if its mesh is unknown.
    bool is_open = false;                                  // What lies below it is unknown.
    std::set<std::string, std::less<>> loose_names;        // Of objects that lie somewhere below it.
  };

  std::map<std::string, Object, std::less<>> objects;
};

}  // namespace sinew::controller
