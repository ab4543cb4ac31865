#include "server/watch/watcher.hpp"

#include <algorithm>

#include "server/project/layout.hpp"
#include "worker/base/path.hpp"

namespace sinew::watch {
namespace {

using namespace std::chrono_literals;
using Kind = os::ChangeNotifier::Change::Kind;

// A finished save is passed on at once. Anything else waits this long for the rest of the save, so that an editor which
// moves the old file away first does not get its outputs pruned, nor a half-written file its errors.
constexpr auto k_quiet_time = 100ms;
constexpr auto k_polling_interval = 300ms;
constexpr auto k_longest_wait_for_probe = 200ms;
constexpr size_t k_most_touched = 2000;

}  // namespace

Watcher::Watcher(std::string root, Method method, Notice notice, std::function<void()> on_lost)
    : m_root(std::move(root)),
      m_root_identity(os::folder_identity(m_root)),
      m_notice(std::move(notice)),
      m_on_lost(std::move(on_lost)),
      m_is_polling(method == Method::polling) {
  if (!m_is_polling) watch_tree("");
  if (!m_is_polling) check_that_events_arrive();
  m_thread = std::jthread([this] { run(); });
}

Watcher::~Watcher() {
  m_is_stopping = true;
  m_notifier.interrupt();
}

// A folder is watched before it is listed, so a folder made inside it meanwhile is either listed or announced.
void Watcher::watch_tree(const std::string& folder) {
  const auto watch = [&](const std::string& path) {
    const std::string absolute = join_path(m_root, path);
    if (!os::ChangeNotifier::is_trustworthy(absolute)) m_is_polling = true;
    if (const std::optional<int> number = m_notifier.watch(absolute)) m_folders[*number] = path;
  };
  try {
    project::walk(m_root, folder, {.folder = watch});
  } catch (const std::system_error&) {
    m_is_polling = true;
  }
}

void Watcher::unwatch_tree(const std::string& folder) {
  std::erase_if(m_folders, [&](const auto& entry) {
    if (!is_within(entry.second, folder)) return false;
    m_notifier.unwatch(entry.first);
    return true;
  });
}

// Some mounts look like any other and still announce nothing.
void Watcher::check_that_events_arrive() {
  try {
    const os::StagedFile probe(m_root);
  } catch (const std::system_error&) {
    return;  // A read-only project cannot be tried.
  }
  m_notifier.wait(k_longest_wait_for_probe);
  const std::vector<os::ChangeNotifier::Change> changes = m_notifier.take();
  if (changes.empty()) m_is_polling = true;
  for (const auto& change : changes) handle(change);
}

void Watcher::handle(const os::ChangeNotifier::Change& change) {
  const Clock::time_point now = Clock::now();
  if (change.is_folder || change.name.empty() || (m_touched && m_touched->size() >= k_most_touched)) m_touched.reset();
  if (change.kind == Kind::overflow) {
    watch_tree("");
    m_due[""] = now;
    return;
  }
  const auto folder = m_folders.find(change.watch);
  if (folder == m_folders.end() || change.name.starts_with(os::StagedFile::k_prefix)) return;
  const std::string path = join_path(folder->second, change.name);
  if (m_touched) m_touched->insert(path);
  if (change.kind == Kind::unwatched) m_folders.erase(folder);
  if (change.is_folder && !change.name.empty()) {
    // It came, went or had its permissions changed. What happens in it while it is not watched, the hint covers.
    if (!os::folder_identity(join_path(m_root, path))) unwatch_tree(path);
    watch_tree(path);
  }
  // Editors restore permissions after a save, which must not hold that save back.
  if (change.kind == Kind::touched && m_due.contains(path)) return;
  m_due[path] = change.kind == Kind::finished ? now : now + k_quiet_time;
}

std::optional<std::chrono::milliseconds> Watcher::time_to_wait() const {
  if (m_due.empty()) return std::nullopt;
  const auto first = std::ranges::min_element(m_due, {}, [](const auto& entry) { return entry.second; });
  return std::max(0ms, std::chrono::ceil<std::chrono::milliseconds>(first->second - Clock::now()));
}

std::set<std::string> Watcher::take_due() {
  std::set<std::string> paths;
  std::erase_if(m_due, [&, now = Clock::now()](const auto& entry) {
    if (entry.second <= now) paths.insert(entry.first);
    return entry.second <= now;
  });
  return paths;
}

std::optional<std::set<std::string>> Watcher::take_touched() {
  constexpr int k_most_reads = 100;  // A busy project may never run out of events.
  const Lock lock(m_mutex);
  int reads = 0;
  for (std::vector<os::ChangeNotifier::Change> changes; reads < k_most_reads; ++reads) {
    changes = m_notifier.take();
    if (changes.empty()) break;
    for (const auto& change : changes) handle(change);
  }
  if (reads > 0) m_notifier.interrupt();  // The thread has hints to pass on.
  if (m_is_polling || reads == k_most_reads) m_touched.reset();
  return std::exchange(m_touched, std::set<std::string>());
}

void Watcher::run() {
  std::optional<std::chrono::milliseconds> limit = 0ms;
  while (!m_is_stopping) {
    m_notifier.wait(limit);
    // The system announces a deleted folder only once no file in it is open, and the cache is, so look at every wake.
    if (os::folder_identity(m_root) != m_root_identity) return m_on_lost();
    std::set<std::string> paths;
    {
      const Lock lock(m_mutex);
      for (const auto& change : m_notifier.take()) handle(change);
      paths = take_due();
      if (m_is_polling) m_due.try_emplace("", Clock::now() + k_polling_interval);
      limit = time_to_wait();
    }
    if (!paths.empty()) m_notice(paths);
  }
}

}  // namespace sinew::watch
