#pragma once

#include <map>
#include <thread>

#include "server/queue/job_queue.hpp"
#include "server/shared/store.hpp"

namespace sinew::shared {

// Hands jobs to workers and waits for their results. The table of jobs is the record: whatever is in it and with no
// worker is offered again, so neither the queue nor this process needs to survive. Thread-safe. Throws Refusal.
class Dispatcher {
 public:
  static constexpr int64_t k_most_attempts = 3;

  // A worker that is silent for `lease` has lost its job. With no worker at all, a job fails after six times that.
  Dispatcher(const std::string& data_folder, std::string url, std::chrono::milliseconds lease);
  ~Dispatcher();
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;

  // Throws Cancelled too. The job stays queued if that is because the server is stopping.
  v1::RunResponse run(const v1::JobSpec& spec, const std::function<bool()>& is_cancelled);

  std::optional<v1::JobSpec> claim(const v1::ClaimRequest& request);
  void renew(const v1::ClaimRequest& request);
  std::optional<v1::JobSpec> spec_of(const std::string& key);
  void finish(const std::string& key, const v1::RunResponse& response);

  void stop();
  size_t worker_count();
  std::chrono::milliseconds lease() const { return m_lease; }

 private:
  struct Waiting {
    size_t calls = 0;
    std::optional<v1::RunResponse> response;
    bool is_given_up = false;
    Signal signal;
  };

  int64_t lease_end() const;
  void wake(const std::string& key, const v1::RunResponse* response);
  void take_back_lost_jobs();
  absl::Status offer_jobs(bool is_tick);
  void keep_offering();

  const std::chrono::milliseconds m_lease;
  Pool m_jobs;
  queue::JobQueue m_queue;  // Only for the thread below.

  Mutex m_mutex;
  Signal m_has_news;
  std::map<std::string, Waiting> m_waiting ABSL_GUARDED_BY(m_mutex);
  std::map<std::string, std::chrono::steady_clock::time_point> m_workers ABSL_GUARDED_BY(m_mutex);
  std::chrono::steady_clock::time_point m_last_served ABSL_GUARDED_BY(m_mutex);  // When there was a worker and a queue.
  absl::Status m_queue_status ABSL_GUARDED_BY(m_mutex);
  bool m_has_new_jobs ABSL_GUARDED_BY(m_mutex) = false;
  bool m_is_stopping ABSL_GUARDED_BY(m_mutex) = false;

  std::thread m_thread;
};

}  // namespace sinew::shared
