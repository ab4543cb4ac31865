#include "server/build/survey.hpp"

#include "server/project/layout.hpp"
#include "worker/base/path.hpp"

namespace sinew::build {

Survey::Changes Survey::update() {
  Changes changes;
  std::vector<std::string> unlisted;
  m_unchanged.clear();
  folders.try_emplace("");
  absl::erase_if(folders, [&](const auto& entry) {
    const auto& [folder, known] = entry;
    const std::optional<os::FileStamp> stamp = os::folder_stamp(join_path(m_root, folder));
    const bool is_lost = !stamp || project::is_ignored(m_root, folder);
    changes.has_lost_folders |= is_lost;
    if (!is_lost && stamp == known) m_unchanged.insert(folder);
    if (!is_lost && stamp != known) unlisted.push_back(folder);
    return is_lost;
  });

  while (!unlisted.empty()) {
    const std::string folder = std::move(unlisted.back());
    unlisted.pop_back();
    // It is taken first, so that a change during the listing shows next time.
    std::optional<os::FileStamp> stamp = os::folder_stamp(join_path(m_root, folder));
    if (stamp && !stamp->is_settled()) stamp.reset();
    try {
      project::list(m_root, folder, [&](std::string path, os::FileType type) {
        if (type == os::FileType::link) stamp.reset();  // What it leads to can come and go unseen.
        if (type != os::FileType::folder) return changes.files.push_back(std::move(path));
        if (folders.try_emplace(path).second) unlisted.push_back(std::move(path));
      });
    } catch (const std::system_error&) {
      changes.has_lost_folders = true;
      stamp.reset();
    }
    folders[folder] = stamp;
  }
  return changes;
}

}  // namespace sinew::build
