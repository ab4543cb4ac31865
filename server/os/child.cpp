#include "server/os/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <functional>

#include "server/os/file.hpp"
#include "server/os/process.hpp"

namespace sinew::os {
namespace {

// A socket and not a pipe, because writing to a socket that has closed need not raise a signal.
class Connection final : public Helper {
 public:
  Connection(Descriptor socket, pid_t child, const std::stop_token& stop)
      : m_socket(std::move(socket)),
        m_child(child),
        m_on_stop(stop, [this] { ::shutdown(m_socket.get(), SHUT_RDWR); }) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  ~Connection() override {
    if (m_child == 0) return;
    ::kill(m_child, SIGKILL);
    TEMP_FAILURE_RETRY(::waitpid(m_child, nullptr, 0));
  }

  size_t read(std::span<char> buffer) override {
    return static_cast<size_t>(
        std::max<ssize_t>(TEMP_FAILURE_RETRY(::recv(m_socket.get(), buffer.data(), buffer.size(), 0)), 0));
  }

  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = TEMP_FAILURE_RETRY(::send(m_socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
      if (count < 0) return;  // The next read finds the end.
      bytes.remove_prefix(static_cast<size_t>(count));
    }
  }

  size_t size_hint() const override { return 0; }

 private:
  Descriptor m_socket;
  pid_t m_child;
  std::stop_callback<std::function<void()>> m_on_stop;
};

}  // namespace

std::unique_ptr<Helper> start_helper(const std::string& program, const std::stop_token& stop) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return nullptr;
  Descriptor own(ends[0]);
  const Descriptor other(ends[1]);
  std::string path = program_folder() + "/" + program;
  const std::array<char*, 2> arguments = {path.data(), nullptr};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, other.get(), STDIN_FILENO);
  for (const int output : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, output, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  pid_t child = 0;
  const int fault = ::posix_spawn(&child, path.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return fault == 0 ? std::make_unique<Connection>(std::move(own), child, stop) : nullptr;
}

std::unique_ptr<Helper> become_helper() {
  const auto limit = [](auto resource, rlim_t most) {
    const rlimit limits{most, most};
    ::setrlimit(resource, &limits);
  };
  limit(RLIMIT_CPU, 120);
  limit(RLIMIT_CORE, 0);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // They reserve terabytes.
  limit(RLIMIT_DATA, rlim_t{8} << 30);
#endif
  return std::make_unique<Connection>(Descriptor(STDIN_FILENO), 0, std::stop_token());
}

}  // namespace sinew::os
