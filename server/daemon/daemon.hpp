#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "server/remote/address.hpp"

namespace sinew::daemon {

struct Settings {
  std::string root;                          // A real path.
  std::optional<std::string> output_folder;  // A real path.
  size_t threads = 1;
  bool polls = false;
  bool logs_to_file = false;
  std::optional<remote::Address> remote;
};

// Watches and builds a project and serves it, until it is told to stop or the project's folder goes away.
// Call it before any thread starts. Throws if it cannot start, as when the project has a daemon already.
void run(const Settings& settings);

}  // namespace sinew::daemon
