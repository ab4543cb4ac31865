#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "sinew/v1/build.pb.h"
#include "worker/jobs/mutex.hpp"

namespace sinew::build {

// The newest event of each source, and the newest progress or summary, in the order they were published.
//
// Readers pull from it and hold only a position, so a slow one cannot block the publisher or use more memory: an event
// that was replaced before it got there is simply gone. A queue for each reader would need a limit, and something to do
// at the limit. Reading from the start is a snapshot, and a position is a cursor. Thread-safe.
class EventLog {
 public:
  // Reports of removed sources are the only events that nothing replaces. The oldest are forgotten, and a reader that
  // missed one starts again from a snapshot.
  static constexpr size_t k_default_removals = 10'000;
  explicit EventLog(size_t most_removals = k_default_removals);

  void publish(v1::Event event);

  // Readers end once they have read what is there.
  void close();

  class Reader;

 private:
  using Sequence = uint64_t;
  void wake_readers();

  const size_t m_most_removals;
  const std::string m_epoch;  // Tells this log's cursors from another's.

  Mutex m_mutex;
  std::map<Sequence, v1::Event> m_events ABSL_GUARDED_BY(m_mutex);
  absl::flat_hash_map<std::string, Sequence> m_newest ABSL_GUARDED_BY(m_mutex);
  std::deque<Sequence> m_removals ABSL_GUARDED_BY(m_mutex);
  Sequence m_last ABSL_GUARDED_BY(m_mutex) = 0;
  Sequence m_last_forgotten ABSL_GUARDED_BY(m_mutex) = 0;
  bool m_is_closed ABSL_GUARDED_BY(m_mutex) = false;

  Mutex m_readers_mutex;  // Held while readers are woken, which may take m_mutex.
  std::set<Reader*> m_readers ABSL_GUARDED_BY(m_readers_mutex);
};

class EventLog::Reader {
 public:
  // With a cursor, even an empty one, this is a subscription, with snapshots and cursors. Without, it reads the events
  // as they are. `wake` is called on the publisher's thread when there may be more to read; it may call `next`, but
  // must not block or destroy the reader.
  Reader(std::shared_ptr<EventLog> log, const std::optional<std::string>& cursor, std::function<void()> wake);
  ~Reader();
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  // Nothing if there is nothing new. For one thread at a time.
  std::optional<v1::Event> next();

  // True once `next` has given nothing because the log is closed.
  bool is_at_end() const { return m_is_at_end; }

 private:
  friend class EventLog;
  enum class Phase : uint8_t { plain, before_snapshot, in_snapshot, following };

  const std::shared_ptr<EventLog> m_log;
  const std::function<void()> m_wake;
  Phase m_phase = Phase::plain;
  Sequence m_position = 0;
  Sequence m_snapshot_end = 0;
  bool m_is_at_end = false;
};

// Calls `handle` with each event until the log is closed.
void read_to_end(const std::shared_ptr<EventLog>& log, const std::function<void(const v1::Event&)>& handle);

}  // namespace sinew::build
