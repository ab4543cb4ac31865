#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "server/os/file.hpp"

namespace sinew::os {

// The system's announcements of changes in folders. One thread uses it at a time, besides `wait` and `interrupt`.
class ChangeNotifier {
 public:
  struct Change {
    enum class Kind : uint8_t {
      finished,  // A file was closed after writing, or something was moved into place.
      underway,  // Something was made, written to, removed or moved away, and more may follow.
      touched,   // Only dates or permissions changed.
      overflow,  // Changes were lost.
      unwatched  // The folder itself is gone.
    };
    Kind kind;
    int watch;
    std::string name;
    bool is_folder;
  };

  ChangeNotifier();

  // False for network and virtual-machine mounts, which announce at most the changes made from this machine.
  static bool is_trustworthy(const std::string& folder);

  // The same number for the same folder, however it has been moved. Nothing if the folder is gone or unreadable.
  // Throws when the system allows no more watches.
  std::optional<int> watch(const std::string& folder);
  void unwatch(int watch);

  // Returns early for `interrupt`. Without a limit, an idle caller uses no processor time.
  void wait(std::optional<std::chrono::milliseconds> limit);

  // Some of those that have happened; none only if there are none.
  std::vector<Change> take();
  void interrupt();

 private:
  Descriptor m_events;
  Descriptor m_interrupt;
};

}  // namespace sinew::os
