#include "server/os/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace sinew::os {

FolderLock::FolderLock(const std::string& folder)
    : m_folder(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (m_folder) TEMP_FAILURE_RETRY(::flock(m_folder.get(), LOCK_EX));
}

// Record locks are used here because they can be tested for without being taken.
std::optional<LockFile> LockFile::try_take(const std::string& path) {
  for (;;) {
    Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
    if (!file) fail("open", path);
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (::fcntl(file.get(), F_OFD_SETLK, &whole) != 0) {
      if (errno != EAGAIN && errno != EACCES) fail("lock", path);
      return std::nullopt;
    }
    // The last holder may have removed the file between the two calls above.
    struct stat status{};
    if (::fstat(file.get(), &status) != 0) fail("lock", path);
    if (status.st_nlink > 0) return LockFile(path, std::move(file));
  }
}

bool LockFile::is_held(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
  struct flock whole = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
  return file && ::fcntl(file.get(), F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

LockFile::~LockFile() {
  if (m_file) ::unlink(m_path.c_str());
}

}  // namespace sinew::os
