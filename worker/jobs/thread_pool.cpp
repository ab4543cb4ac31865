#include "worker/jobs/thread_pool.hpp"

namespace sinew::jobs {

void ThreadPool::set_most_threads(size_t most_threads) {
  const Lock lock(m_mutex);
  m_most_threads = most_threads;
  m_has_work.wake_all();
}

void ThreadPool::post(std::function<void()> task, Priority priority) {
  const Lock lock(m_mutex);
  if (m_is_stopping) return;
  (priority == Priority::urgent ? m_urgent : m_normal).push_back(std::move(task));
  if (m_urgent.size() + m_normal.size() > m_idle_threads &&
      m_threads.size() < m_most_threads + (priority == Priority::urgent ? 1 : 0)) {
    m_threads.emplace_back([this] { work(); });
  }
  m_has_work.wake_one();
}

void ThreadPool::stop() {
  std::vector<std::thread> threads;
  {
    const Lock lock(m_mutex);
    m_is_stopping = true;
    threads.swap(m_threads);
    m_has_work.wake_all();
  }
  for (std::thread& thread : threads) thread.join();
}

bool ThreadPool::has_work() const {
  return !m_urgent.empty() || (!m_normal.empty() && m_running_normal < m_most_threads);
}

void ThreadPool::work() {
  for (bool was_normal = false;;) {
    std::function<void()> task;
    {
      const Lock lock(m_mutex);
      if (was_normal) --m_running_normal;
      ++m_idle_threads;
      while (!has_work() && !m_is_stopping) m_has_work.wait(m_mutex);
      --m_idle_threads;
      if (!has_work()) return;
      was_normal = m_urgent.empty();
      if (was_normal) ++m_running_normal;
      auto& queue = was_normal ? m_normal : m_urgent;
      task = std::move(queue.front());
      queue.pop_front();
      if (has_work()) m_has_work.wake_one();
    }
    task();
  }
}

}  // namespace sinew::jobs
