#include "server/os/notifier.hpp"

#include <linux/magic.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace sinew::os {
namespace {

constexpr uint32_t k_finished = IN_CLOSE_WRITE | IN_MOVED_TO;
constexpr uint32_t k_underway = IN_CREATE | IN_MODIFY | IN_ATTRIB | IN_DELETE | IN_MOVED_FROM | IN_MOVE_SELF;

ChangeNotifier::Change::Kind kind_of(uint32_t mask) {
  using Kind = ChangeNotifier::Change::Kind;
  if ((mask & IN_Q_OVERFLOW) != 0) return Kind::overflow;
  if ((mask & IN_IGNORED) != 0) return Kind::unwatched;
  if ((mask & IN_ATTRIB) != 0) return Kind::touched;
  return (mask & k_finished) != 0 ? Kind::finished : Kind::underway;
}

}  // namespace

// Without an inotify instance, `watch` fails and `wait` only sleeps, which is what a poller needs.
ChangeNotifier::ChangeNotifier()
    : m_events(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)), m_interrupt(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!m_interrupt) fail("make", "an event descriptor");
}

bool ChangeNotifier::is_trustworthy(const std::string& folder) {
  constexpr uint32_t k_virtual_box = 0x786F4256;
  constexpr uint32_t k_parallels = 0x7C7C6673;
  constexpr uint32_t k_docker_desktop = 0x6A656A63;
  // FUSE includes virtiofs and sshfs, and 9P is how WSL mounts Windows drives.
  constexpr auto k_remote = std::to_array<uint32_t>({NFS_SUPER_MAGIC, SMB_SUPER_MAGIC, CIFS_SUPER_MAGIC,
                                                     SMB2_SUPER_MAGIC, V9FS_MAGIC, FUSE_SUPER_MAGIC, CEPH_SUPER_MAGIC,
                                                     AFS_FS_MAGIC, k_virtual_box, k_parallels, k_docker_desktop});
  struct statfs status{};
  return ::statfs(folder.c_str(), &status) != 0 ||
         std::ranges::count(k_remote, static_cast<uint32_t>(status.f_type)) == 0;
}

std::optional<int> ChangeNotifier::watch(const std::string& folder) {
  constexpr uint32_t k_mask = k_finished | k_underway | IN_ONLYDIR | IN_DONT_FOLLOW | IN_EXCL_UNLINK;
  const int number = ::inotify_add_watch(m_events.get(), folder.c_str(), k_mask);
  if (number >= 0) return number;
  if (errno == ENOSPC || errno == ENOMEM || errno == EBADF) fail("watch", folder);
  return std::nullopt;
}

void ChangeNotifier::unwatch(int watch) { ::inotify_rm_watch(m_events.get(), watch); }

void ChangeNotifier::wait(std::optional<std::chrono::milliseconds> limit) {
  std::array<pollfd, 2> sources = {{{m_events.get(), POLLIN, 0}, {m_interrupt.get(), POLLIN, 0}}};
  ::poll(sources.data(), sources.size(), limit ? static_cast<int>(limit->count()) : -1);
  eventfd_t interrupts = 0;
  if (sources[1].revents != 0) ::eventfd_read(m_interrupt.get(), &interrupts);
}

std::vector<ChangeNotifier::Change> ChangeNotifier::take() {
  std::vector<Change> changes;
  std::array<char, 16'384> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const ssize_t size = ::read(m_events.get(), buffer.data(), buffer.size());
  for (ssize_t offset = 0; offset < size;) {
    inotify_event event{};
    std::memcpy(&event, buffer.data() + offset, sizeof(event));
    const char* name = event.len > 0 ? buffer.data() + offset + sizeof(event) : "";
    changes.push_back({kind_of(event.mask), event.wd, name, (event.mask & IN_ISDIR) != 0});
    offset += static_cast<ssize_t>(sizeof(event) + event.len);
  }
  return changes;
}

void ChangeNotifier::interrupt() { ::eventfd_write(m_interrupt.get(), 1); }

}  // namespace sinew::os
