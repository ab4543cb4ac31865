#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <thread>

#include "server/os/notifier.hpp"
#include "worker/jobs/mutex.hpp"

namespace sinew::watch {

// Says where a project may have changed. These are only hints: the receiver looks at the files to see what is so,
// which makes a repeated, late or coarse hint harmless. When hints may have been lost, the whole project is named.
class Watcher {
 public:
  enum class Method : uint8_t { automatic, polling };

  // Called on the watcher's thread with project paths. A folder stands for all below it, and "" for everything.
  using Notice = std::function<void(const std::set<std::string>& paths)>;

  // Changes made after this returns are noticed. `on_lost` is called if the root is deleted, moved or replaced.
  Watcher(std::string root, Method method, Notice notice, std::function<void()> on_lost);
  ~Watcher();
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  bool is_polling() const { return m_is_polling; }

  // The files that have had an event since the last call, up to this very moment. Nothing if that is not known, as at
  // the first call. For any thread.
  std::optional<std::set<std::string>> take_touched();

 private:
  using Clock = std::chrono::steady_clock;

  void run();
  void watch_tree(const std::string& folder);
  void unwatch_tree(const std::string& folder);
  void check_that_events_arrive();
  void handle(const os::ChangeNotifier::Change& change);
  std::optional<std::chrono::milliseconds> time_to_wait() const;
  std::set<std::string> take_due();

  const std::string m_root;
  const std::optional<int64_t> m_root_identity;
  const Notice m_notice;
  const std::function<void()> m_on_lost;
  os::ChangeNotifier m_notifier;
  std::atomic<bool> m_is_polling;
  std::atomic<bool> m_is_stopping = false;

  Mutex m_mutex;  // Guards the rest, and taking from the notifier, once the thread has started.
  std::optional<std::set<std::string>> m_touched;
  std::map<int, std::string> m_folders;            // By watch.
  std::map<std::string, Clock::time_point> m_due;  // When to pass each path on.

  std::jthread m_thread;
};

}  // namespace sinew::watch
