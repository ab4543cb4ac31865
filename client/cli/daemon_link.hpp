#pragma once

#include <memory>
#include <optional>
#include <string>

#include "client/cli/commands.hpp"
#include "client/library/client.hpp"
#include "server/build/daemon_files.hpp"

namespace sinew::cli {

// A project's daemon that has answered.
struct RunningDaemon {
  std::unique_ptr<client::Client> client;
  v1::Status status;

  // Why it would not build what these arguments ask for, if it would not.
  std::optional<std::string> mismatch(const Arguments& arguments) const;
};

std::string address_of(const build::DaemonFiles& files);
std::optional<RunningDaemon> find_daemon(const build::DaemonFiles& files);

// Throws if it cannot be started.
RunningDaemon find_or_start_daemon(const std::string& root, const Arguments& arguments);

}  // namespace sinew::cli
