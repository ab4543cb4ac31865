#pragma once

#include <deque>

#include "server/cache/cache.hpp"
#include "server/remote/connection.hpp"
#include "worker/jobs/thread_pool.hpp"

namespace sinew::remote {

// A build's view of the team's cache. Thread-safe.
//
// It is never a reason to fail. After the first fault, calls under way are cancelled and the server is left alone for a
// while, so a build pays one deadline and gets one warning.
class SharedCache {
 public:
  // `own` must outlive it.
  SharedCache(const Endpoint& endpoint, cache::Cache& own);
  ~SharedCache();
  SharedCache(const SharedCache&) = delete;
  SharedCache& operator=(const SharedCache&) = delete;

  const std::string& name() const { return m_connection.name(); }

  // Of its endpoint.
  const cache::Digest& identity() const { return m_identity; }

  // Look-ups from several threads share calls.
  std::optional<v1::JobResult> find(const cache::Digest& job, const cache::DigestOf& digest_of);

  // Unchecked. Tell `doubt` if it turns out not to have its digest.
  std::optional<cache::Blob> fetch(const cache::Digest& digest, uint64_t size);
  void doubt(const cache::Digest& digest);

  // In the background. Waits only while too much is queued.
  void upload(const cache::Digest& job, v1::JobResult result, std::vector<cache::Blob> blobs);

  // For a result in the project's own cache: uploads it in the background if the server lacks it. One that came from a
  // server is not passed on, so that a purge holds.
  void offer(const cache::Digest& job, const cache::Digest& key);

  void wait_for_uploads();

  // Whether all uploads and offers so far have been dealt with.
  bool has_caught_up();

  // Cancels everything for good.
  void stop();

  void warn(const std::string& problem);
  std::vector<std::string> take_warnings();

 private:
  struct Question {
    bool is_for_result;
    cache::Digest key;
    std::vector<std::string> answer;  // The input lists, or the result.
    bool is_answered = false;
  };

  struct Offer {
    cache::Digest job;
    cache::Digest key;
  };

  void in_background(size_t bytes, std::function<void()> task);
  void ask_about_offers();
  void ask(std::span<Question> questions);
  void answer(const std::vector<Question*>& batch);
  void send(const cache::Digest& job, const v1::JobResult& result, std::span<const cache::Blob> blobs);

  // Nothing while the server is left alone.
  std::optional<Patience> patience();
  bool is_fine(const absl::Status& status);

  Connection m_connection;
  cache::Cache& m_own;
  const cache::Digest m_identity;
  std::atomic<bool> m_may_write = true;

  Mutex m_mutex;
  Signal m_changed;
  std::deque<Question*> m_waiting ABSL_GUARDED_BY(m_mutex);
  std::vector<Offer> m_offers ABSL_GUARDED_BY(m_mutex);
  bool m_has_missed_something ABSL_GUARDED_BY(m_mutex) = false;
  size_t m_calls ABSL_GUARDED_BY(m_mutex) = 0;
  size_t m_queued_bytes ABSL_GUARDED_BY(m_mutex) = 0;
  std::stop_source m_round ABSL_GUARDED_BY(m_mutex);  // Is stopped by a fault.
  std::chrono::steady_clock::time_point m_rests_until ABSL_GUARDED_BY(m_mutex);
  std::vector<std::string> m_warnings ABSL_GUARDED_BY(m_mutex);

  jobs::ThreadPool m_uploaders{4};
};

}  // namespace sinew::remote
