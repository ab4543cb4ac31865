#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <string>
#include <vector>

#include "server/os/file.hpp"

namespace sinew::build {

// Finds the files that may have come into a project, without listing every folder: a folder's stamp changes whenever a
// name is added to it or removed. Not thread-safe, but any number of threads may read it.
class Survey {
 public:
  // The stamp of each folder when it was last listed, or nothing if that cannot be relied on.
  using Folders = absl::flat_hash_map<std::string, std::optional<os::FileStamp>>;

  struct Changes {
    std::vector<std::string> files;  // All those in the folders that have changed.
    bool has_lost_folders = false;   // Or some cannot be listed.
  };

  explicit Survey(std::string root) : m_root(std::move(root)) {}

  Changes update();

  bool knows(std::string_view folder) const {
    return folders.contains(absl::string_view(folder.data(), folder.size()));
  }

  // Whether the last update found the folder with just the names that it had at the one before.
  bool is_unchanged(std::string_view folder) const {
    return m_unchanged.contains(absl::string_view(folder.data(), folder.size()));
  }

  Folders folders;

 private:
  std::string m_root;
  absl::flat_hash_set<std::string> m_unchanged;
};

}  // namespace sinew::build
