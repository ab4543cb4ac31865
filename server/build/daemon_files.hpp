#pragma once

#include <string>

namespace sinew::build {

// Where a project's daemon is found. These lie in the user's private folder and not in the project, whose path may be
// too long for a socket, whose file system may have none, and whose contents may come from anyone.
struct DaemonFiles {
  // `root` is a real path. Throws std::system_error.
  explicit DaemonFiles(const std::string& root);

  std::string socket;
  std::string lock;  // Held while the daemon runs.
  std::string log;
  std::string errors;  // The standard error of a daemon that `sinew watch` started.
  std::string page;    // Leads a browser to the inspector.
};

}  // namespace sinew::build
