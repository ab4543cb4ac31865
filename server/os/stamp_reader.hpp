#pragma once

#include <array>

#include "server/os/file.hpp"

namespace sinew::os {

// `stamp_of` for many files, in half the time if successive ones share folders. It keeps those folders open, and so
// would not see one being replaced: use it for one pass, on one thread.
class StampReader {
 public:
  explicit StampReader(std::string root) : m_root(std::move(root)) {}

  // The path is absolute, or relative to the root.
  std::optional<FileStamp> operator()(const std::string& path);

 private:
  std::string m_root;
  std::array<std::pair<std::string, Descriptor>, 4> m_folders;
  size_t m_oldest = 0;
};

}  // namespace sinew::os
