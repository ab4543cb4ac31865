#pragma once

#include <optional>
#include <string>

#include "server/os/file.hpp"

// Locks between processes. The system releases them when their holder dies.
namespace sinew::os {

// Waits its turn. Does nothing if the folder is not there, or its file system has no locks.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder);

 private:
  Descriptor m_folder;
};

// A file that exists while it is held.
class LockFile {
 public:
  // Nothing if another process holds it.
  static std::optional<LockFile> try_take(const std::string& path);
  static bool is_held(const std::string& path);

  LockFile(LockFile&&) = default;
  LockFile& operator=(LockFile&&) = delete;
  ~LockFile();

 private:
  LockFile(std::string path, Descriptor file) : m_path(std::move(path)), m_file(std::move(file)) {}
  std::string m_path;
  Descriptor m_file;
};

}  // namespace sinew::os
