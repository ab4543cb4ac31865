#include "client/cli/daemon_link.hpp"

#include <fmt/core.h>

#include <chrono>
#include <stdexcept>
#include <thread>

#include "server/os/disk_sources.hpp"
#include "server/os/lock.hpp"
#include "server/os/process.hpp"
#include "server/remote/credentials.hpp"
#include "worker/base/version.hpp"

namespace sinew::cli {
namespace {

std::vector<std::string> daemon_command(const std::string& root, const Arguments& arguments) {
  std::vector<std::string> command = {os::program_folder() + "/sinewd", root, "--log-to-file"};
  if (!arguments.out.empty()) command.insert(command.end(), {"--out", os::real_path(arguments.out)});
  if (arguments.threads > 0) command.insert(command.end(), {"--jobs", std::to_string(arguments.threads)});
  if (arguments.remote) command.insert(command.end(), {"--remote", arguments.remote->text()});
  if (arguments.poll) command.emplace_back("--poll");
  return command;
}

bool has_other_token(const remote::Address& address, const v1::Status& status) try {
  const remote::Endpoint own = remote::find_endpoint(address, remote::NamedBy::user);
  return !own.token.empty() && own.identity().bytes() != status.remote_identity();
} catch (const std::exception&) {
  return true;  // A build in this process says what is wrong with it.
}

}  // namespace

std::optional<std::string> RunningDaemon::mismatch(const Arguments& arguments) const {
  if (status.version() != version()) return fmt::format("it is version {}", status.version());
  if (arguments.out.empty() ? status.output_folder_is_overridden()
                            : os::real_path(arguments.out) != status.output_folder()) {
    return fmt::format("it writes to {}", status.output_folder());
  }
  if (arguments.threads > 0 && arguments.threads != status.worker_threads()) {
    return fmt::format("it has {} worker threads", status.worker_threads());
  }
  if (arguments.remote && arguments.remote->text() != status.remote()) return "it does not use that shared cache";
  if (arguments.remote && has_other_token(*arguments.remote, status)) return "it has another token";
  if (arguments.poll && status.watching() != v1::Status::WATCHING_POLLING) return "it does not poll";
  return std::nullopt;
}

std::string address_of(const build::DaemonFiles& files) { return "unix:" + files.socket; }

std::optional<RunningDaemon> find_daemon(const build::DaemonFiles& files) {
  if (!os::is_listening(files.socket)) return std::nullopt;  // Much quicker than starting gRPC to find out.
  auto client = std::make_unique<client::Client>(address_of(files));
  const absl::StatusOr<v1::Status> status = client->status();
  if (!status.ok()) return std::nullopt;
  return RunningDaemon{std::move(client), *status};
}

RunningDaemon find_or_start_daemon(const std::string& root, const Arguments& arguments) {
  using namespace std::chrono_literals;
  const build::DaemonFiles files(root);
  std::optional<os::DetachedProcess> process;
  for (const auto deadline = std::chrono::steady_clock::now() + 30s; std::chrono::steady_clock::now() < deadline;) {
    if (std::optional<RunningDaemon> daemon = find_daemon(files)) return std::move(*daemon);
    // Asked before the lock is, because ours also exits when another caller's takes the lock first.
    const bool has_exited = process && process->has_exited();
    // While the lock is held, a daemon is starting or stopping, perhaps for another caller.
    if (!os::LockFile::is_held(files.lock)) {
      if (!process) process.emplace(daemon_command(root, arguments), files.errors);
      if (has_exited) {
        const std::string said = os::DiskSources("/").read(files.errors.substr(1), size_t{1} << 20).value_or("");
        throw std::runtime_error("the daemon did not start: " + said);
      }
    }
    std::this_thread::sleep_for(2ms);
  }
  throw std::runtime_error("the daemon does not answer; its log is " + files.log);
}

}  // namespace sinew::cli
