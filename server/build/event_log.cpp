#include "server/build/event_log.hpp"

#include <fmt/core.h>

#include <charconv>
#include <random>

namespace sinew::build {
namespace {

bool is_removal(const v1::Event& event) { return event.report().state() == v1::SourceReport::STATE_REMOVED; }

std::string make_epoch() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}-", random(), random());
}

}  // namespace

EventLog::EventLog(size_t most_removals) : m_most_removals(most_removals), m_epoch(make_epoch()) {}

void EventLog::publish(v1::Event event) {
  {
    const Lock lock(m_mutex);
    if (is_removal(event)) m_removals.push_back(m_last + 1);
    // Progress and summaries have no source, and so replace each other.
    m_events.erase(std::exchange(m_newest[event.report().source()], ++m_last));
    m_events.emplace(m_last, std::move(event));

    for (; m_removals.size() > m_most_removals; m_removals.pop_front()) {
      const auto oldest = m_events.find(m_removals.front());
      if (oldest == m_events.end()) continue;
      m_last_forgotten = oldest->first;
      m_newest.erase(oldest->second.report().source());
      m_events.erase(oldest);
    }
  }
  wake_readers();
}

void EventLog::close() {
  {
    const Lock lock(m_mutex);
    m_is_closed = true;
  }
  wake_readers();
}

void EventLog::wake_readers() {
  const Lock lock(m_readers_mutex);
  for (const Reader* reader : m_readers) reader->m_wake();
}

EventLog::Reader::Reader(std::shared_ptr<EventLog> log, const std::optional<std::string>& cursor,
                         std::function<void()> wake)
    : m_log(std::move(log)), m_wake(std::move(wake)) {
  if (cursor) {
    const char* const end = cursor->data() + cursor->size();
    const bool is_ours = cursor->starts_with(m_log->m_epoch) && cursor->size() > m_log->m_epoch.size() &&
                         std::from_chars(cursor->data() + m_log->m_epoch.size(), end, m_position).ptr == end;
    const Lock lock(m_log->m_mutex);
    m_phase = is_ours && m_position <= m_log->m_last ? Phase::following : Phase::before_snapshot;
  }
  const Lock lock(m_log->m_readers_mutex);
  m_log->m_readers.insert(this);
}

EventLog::Reader::~Reader() {
  const Lock lock(m_log->m_readers_mutex);
  m_log->m_readers.erase(this);
}

std::optional<v1::Event> EventLog::Reader::next() {
  const Lock lock(m_log->m_mutex);
  v1::Event event;
  const bool has_missed_removal = std::max(m_position, m_snapshot_end) < m_log->m_last_forgotten;
  if (m_phase == Phase::before_snapshot || (m_phase != Phase::plain && has_missed_removal)) {
    m_phase = Phase::in_snapshot;
    m_position = 0;
    m_snapshot_end = m_log->m_last;
    event.mutable_snapshot_start();
    return event;
  }

  auto entry = m_log->m_events.upper_bound(m_position);
  if (m_phase == Phase::in_snapshot) {
    const auto past_snapshot = m_log->m_events.upper_bound(m_snapshot_end);
    while (entry != past_snapshot && is_removal(entry->second)) ++entry;
    if (entry == past_snapshot) {
      m_phase = Phase::following;
      m_position = m_snapshot_end;
      event.mutable_snapshot_end();
    }
  }
  if (!event.has_snapshot_end()) {
    if (entry == m_log->m_events.end()) {
      m_is_at_end = m_log->m_is_closed;
      return std::nullopt;
    }
    m_position = entry->first;
    event = entry->second;
  }
  if (m_phase == Phase::following) event.set_cursor(m_log->m_epoch + std::to_string(m_position));
  return event;
}

void read_to_end(const std::shared_ptr<EventLog>& log, const std::function<void(const v1::Event&)>& handle) {
  Mutex mutex;
  Signal signal;
  bool was_woken = false;
  EventLog::Reader reader(log, std::nullopt, [&] {
    const Lock lock(mutex);
    was_woken = true;
    signal.wake_one();
  });
  for (;;) {
    while (const std::optional<v1::Event> event = reader.next()) handle(*event);
    if (reader.is_at_end()) return;
    const Lock lock(mutex);
    while (!std::exchange(was_woken, false)) signal.wait(mutex);
  }
}

}  // namespace sinew::build
