#include "server/os/process.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <malloc.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "server/os/file.hpp"
#include "worker/base/path.hpp"

namespace sinew::os {
namespace {

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hang-up stays ignored.
    struct sigaction action{};
    if (number != SIGHUP || (::sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)) {
      sigaddset(&signals, number);
    }
  }
  return signals;
}

}  // namespace

uint32_t process_id() { return static_cast<uint32_t>(::getpid()); }

std::string current_folder() { return real_path("."); }

std::string program_folder() { return std::string(folder_of(real_path("/proc/self/exe"))); }

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets the environment
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

size_t processor_count() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return static_cast<size_t>(CPU_COUNT(&allowed));
  return std::max(1U, std::thread::hardware_concurrency());
}

std::string private_folder() {
  const std::optional<std::string> chosen = environment("SINEW_RUNTIME_DIR");
  std::string path = chosen ? real_path(*chosen) : fmt::format("/tmp/sinew-{}", ::geteuid());
  struct stat status{};
  if ((::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) || ::lstat(path.c_str(), &status) != 0) fail("make", path);
  if (!S_ISDIR(status.st_mode) || status.st_uid != ::geteuid() || (status.st_mode & 077) != 0) {
    errno = EPERM;
    fail("keep sockets in a folder that is not private to this user,", path);
  }
  return path;
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string settings_folder() {
  return environment("XDG_CONFIG_HOME").value_or(environment("HOME").value_or("/nonexistent") + "/.config") + "/sinew";
}

void make_private_folders(const std::string& path) {
  make_folders(path);
  if (::chmod(path.c_str(), 0700) != 0) fail("set the permissions of", path);
}

std::string read_hidden_line(const std::string& prompt) {
  termios usual{};
  const bool is_terminal = ::tcgetattr(STDIN_FILENO, &usual) == 0;
  if (is_terminal) {
    termios hidden = usual;
    hidden.c_lflag = (hidden.c_lflag & ~static_cast<tcflag_t>(ECHO)) | ECHONL;
    ::tcsetattr(STDIN_FILENO, TCSAFLUSH, &hidden);
    std::cerr << prompt << std::flush;
  }
  std::string line;
  std::getline(std::cin, line);
  if (is_terminal) ::tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual);
  return line;
}

bool is_loopback_number(const std::string& host) {
  in_addr four{};
  in6_addr six{};
  return (::inet_pton(AF_INET, host.c_str(), &four) == 1 && ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET) ||
         (::inet_pton(AF_INET6, host.c_str(), &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six));
}

void reuse_address(int socket) {
  const int yes = 1;
  ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
}

bool is_listening(const std::string& socket_path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  socket_path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  const Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  return socket && ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0;
}

void restrict_to_owner(const std::string& path) {
  if (::chmod(path.c_str(), 0600) != 0) fail("set the permissions of", path);
}

DetachedProcess::DetachedProcess(const std::vector<std::string>& command, const std::string& error_file) {
  std::vector<std::string> words = command;
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  // It must hold none of the caller's pipes open, or whoever reads them would wait for it.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, error_file.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const int fault = ::posix_spawn(&m_id, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = fault;
  if (fault != 0) fail("start", command[0]);
}

bool DetachedProcess::has_exited() {
  m_has_exited = m_has_exited || ::waitpid(m_id, nullptr, WNOHANG) != 0;
  return m_has_exited;
}

void show_in_browser(const std::string& path) {
  if (environment("DISPLAY") || environment("WAYLAND_DISPLAY"))
    const DetachedProcess opener({"/usr/bin/env", "xdg-open", path}, "/dev/null");
}

void hold_stop_signals() {
  const sigset_t signals = stop_signals();
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

int wait_for_stop() {
  const sigset_t signals = stop_signals();
  int number = 0;
  ::sigwait(&signals, &number);
  return number;
}

void request_stop() { ::kill(::getpid(), SIGTERM); }

void stop_when_input_closes() {
  struct stat status{};
  if (::fstat(STDIN_FILENO, &status) != 0 || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))) return;
  std::thread([] {
    pollfd input{.fd = STDIN_FILENO, .events = POLLRDHUP};
    TEMP_FAILURE_RETRY(::poll(&input, 1, -1));
    request_stop();
  }).detach();
}

std::optional<size_t> terminal_width() {
  constexpr size_t k_usual_width = 80;
  winsize size{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || environment("TERM") == "dumb") return std::nullopt;
  return size.ws_col > 0 ? size.ws_col : k_usual_width;
}

void release_free_memory() { ::malloc_trim(0); }

void keep_free_memory() {
  // NOLINTBEGIN(concurrency-mt-unsafe): called before any thread starts
  ::mallopt(M_MMAP_THRESHOLD, 1 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 8 << 20);
  ::mallopt(M_TOP_PAD, 1 << 20);
  // NOLINTEND(concurrency-mt-unsafe)
}

void share_heaps() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): called before any thread starts
  ::mallopt(M_ARENA_MAX, static_cast<int>(std::max(2U, std::thread::hardware_concurrency())));
}

}  // namespace sinew::os
