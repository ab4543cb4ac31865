#include "worker/jobs/thread_pool.hpp"

namespace sinew::jobs {

void ThreadPool::post(std::function<void()> task, Priority priority) {
  const Lock lock(m_mutex);
  if (m_is_stopping) return;
  (priority == Priority::urgent ? m_urgent : m_normal).push_back(std::move(task));
  if (m_urgent.size() + m_normal.size() > m_idle_threads && m_threads.size() < m_most_threads) {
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

void ThreadPool::work() {
  for (;;) {
    std::function<void()> task;
    {
      const Lock lock(m_mutex);
      ++m_idle_threads;
      while (m_urgent.empty() && m_normal.empty() && !m_is_stopping) m_has_work.wait(m_mutex);
      --m_idle_threads;
      auto& queue = m_urgent.empty() ? m_normal : m_urgent;
      if (queue.empty()) return;
      task = std::move(queue.front());
      queue.pop_front();
    }
    task();
  }
}

}  // namespace sinew::jobs
