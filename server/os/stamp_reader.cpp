#include "server/os/stamp_reader.hpp"

#include <fcntl.h>

#include <algorithm>

#include "worker/base/path.hpp"

namespace sinew::os {

std::optional<FileStamp> StampReader::operator()(const std::string& path) {
  const size_t name = path.rfind('/') + 1;
  const std::string_view folder(path.data(), name);
  auto* known = std::ranges::find_if(m_folders, [&](const auto& own) { return own.second && own.first == folder; });
  if (known == m_folders.end()) {
    const std::string absolute = path.starts_with('/') ? std::string(folder) : join_path(m_root, folder);
    known = &m_folders[m_oldest++ % m_folders.size()];
    *known = {std::string(folder), Descriptor(::open(absolute.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC))};
  }
  return stamp_within(known->second, path.c_str() + name);
}

}  // namespace sinew::os
