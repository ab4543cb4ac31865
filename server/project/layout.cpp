#include "server/project/layout.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "worker/base/path.hpp"

namespace sinew::project {
namespace {

// Of the last name only.
bool is_ignored_entry(const std::string& root, std::string_view path) {
  constexpr std::array<std::string_view, 5> k_unity_folders = {"Library", "Logs", "Temp", "UserSettings", "obj"};
  const std::string_view name = name_of(path);
  if (name.starts_with('.') || name.ends_with('~') || name == "node_modules") return true;
  return std::ranges::count(k_unity_folders, name) > 0 &&
         os::stamp_of(join_path(join_path(root, folder_of(path)), "ProjectSettings/ProjectVersion.txt"));
}

bool is_behind_link(const std::string& root, std::string_view path) {
  const std::string folder = join_path(root, folder_of(path));
  return !folder_of(path).empty() && os::real_path(folder) != folder;
}

}  // namespace

std::string find_root(std::string start) {
  for (; !start.empty(); start.resize(folder_of(start).size())) {
    if (os::stamp_of(join_path(start, k_manifest_name)) ||
        os::stamp_of(join_path(start, k_state_folder) + "/cache.db")) {
      break;
    }
  }
  return start;
}

std::string choose_root(const std::string& given) {
  if (!given.empty()) return os::real_path(given);
  std::string here = os::real_path(".");
  for (std::string_view folder = here; !folder.empty(); folder = folder_of(folder)) {
    if (os::stamp_of(join_path(folder, k_manifest_name))) return std::string(folder);
  }
  return here;
}

bool is_ignored(const std::string& root, std::string_view path) {
  for (; !path.empty(); path = folder_of(path)) {
    if (is_ignored_entry(root, path)) return true;
  }
  return false;
}

void list(const std::string& root, const std::string& folder,
          const std::function<void(std::string, os::FileType)>& visit) {
  os::list_folder(join_path(root, folder), [&](std::string_view name, os::FileType type) {
    if (std::string path = join_path(folder, name); !is_ignored_entry(root, path)) visit(std::move(path), type);
  });
}

void walk(const std::string& root, const std::string& start, const Visitor& visitor) {
  std::vector<std::string> folders;
  const auto visit = [&](std::string path, os::FileType type) {
    if (type == os::FileType::folder) {
      folders.push_back(std::move(path));
    } else if (type == os::FileType::file || (type == os::FileType::link && os::stamp_of(join_path(root, path)))) {
      if (visitor.file) visitor.file(path);
    }
  };
  const auto attempt = [&](const std::string& path, const auto& work) {
    try {
      work();
    } catch (const std::system_error& fault) {
      if (visitor.unreadable) visitor.unreadable(path, fault);
    }
  };

  attempt(start, [&] {
    const os::FileType type = os::type_of(join_path(root, start));
    // A root that is gone, perhaps only unmounted, is not a project whose sources were all deleted.
    if (type == os::FileType::missing && os::type_of(root) == os::FileType::missing) os::fail("find", root);
    if (!is_ignored(root, start) && !is_behind_link(root, start)) visit(start, type);
  });
  while (!folders.empty()) {
    const std::string folder = std::move(folders.back());
    folders.pop_back();
    if (visitor.folder) visitor.folder(folder);
    attempt(folder, [&] { list(root, folder, visit); });
  }
}

}  // namespace sinew::project
