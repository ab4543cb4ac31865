#pragma once

#include <deque>
#include <functional>
#include <thread>
#include <vector>

#include "worker/jobs/mutex.hpp"

namespace sinew::jobs {

// Runs tasks, which must not throw. A pool of one thread runs them in order. Thread-safe.
class ThreadPool {
 public:
  enum class Priority : uint8_t { normal, urgent };

  // Threads start as they are needed. One more is kept for urgent tasks, so that they never wait for a long normal one.
  explicit ThreadPool(size_t most_threads) : m_most_threads(most_threads) {}
  ~ThreadPool() { stop(); }
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  void set_most_threads(size_t most_threads);
  void post(std::function<void()> task, Priority priority = Priority::normal);

  // Runs what is queued and waits for it. Tasks posted from now on are dropped. Not to be called from a task.
  void stop();

 private:
  void work();
  bool has_work() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(m_mutex);

  Mutex m_mutex;
  size_t m_most_threads ABSL_GUARDED_BY(m_mutex);
  size_t m_running_normal ABSL_GUARDED_BY(m_mutex) = 0;
  Signal m_has_work;
  std::deque<std::function<void()>> m_urgent ABSL_GUARDED_BY(m_mutex);
  std::deque<std::function<void()>> m_normal ABSL_GUARDED_BY(m_mutex);
  std::vector<std::thread> m_threads ABSL_GUARDED_BY(m_mutex);
  size_t m_idle_threads ABSL_GUARDED_BY(m_mutex) = 0;
  bool m_is_stopping ABSL_GUARDED_BY(m_mutex) = false;
};

}  // namespace sinew::jobs
