#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <system_error>

#include "server/os/file.hpp"

// Where things are in a project. `root` is always a real path.
namespace sinew::project {

inline constexpr std::string_view k_manifest_name = "sinew.toml";
inline constexpr std::string_view k_state_folder = ".sinew";

// The nearest folder from `start` upwards that has a manifest or has been built; empty if there is none.
std::string find_root(std::string start);

// The project that a command means: the folder that was given, or else the nearest from the current one upwards that
// has a manifest, or else the current one.
std::string choose_root(const std::string& given);

// Whether a path is, or lies in, something that holds no sources: what Unity hides (a name that starts with a dot or
// ends with a tilde), node_modules, and a Unity project's own working folders.
bool is_ignored(const std::string& root, std::string_view path);

// Visits what is in one folder and not ignored. Throws std::system_error.
void list(const std::string& root, const std::string& folder,
          const std::function<void(std::string path, os::FileType type)>& visit);

struct Visitor {
  std::function<void(const std::string& path)> file;
  std::function<void(const std::string& path)> folder;  // Called before it is listed.
  std::function<void(const std::string& path, const std::system_error& fault)> unreadable;
};

// Visits `start` and all below it that is not ignored. Links to folders are not followed.
void walk(const std::string& root, const std::string& start, const Visitor& visitor);

}  // namespace sinew::project
