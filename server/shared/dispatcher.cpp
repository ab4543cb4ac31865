#include "server/shared/dispatcher.hpp"

#include <fmt/core.h>

#include "server/queue/log.hpp"
#include "server/shared/tokens.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/text.hpp"
#include "worker/jobs/job.hpp"

namespace sinew::shared {
namespace {

using cache::Database;
using cache::now_in_microseconds;
using queue::Level;
using std::chrono::steady_clock;

template <typename... Values>
std::vector<std::string> column_of(Database& database, const char* sql, const Values&... values) {
  std::vector<std::string> column;
  for (cache::Rows rows = database.query(sql, values...); rows.next();) column.emplace_back(rows.bytes(0));
  return column;
}

std::optional<v1::JobSpec> parse_spec(const std::vector<std::string>& column) {
  v1::JobSpec spec;
  return !column.empty() && spec.ParseFromString(column[0]) ? std::optional(spec) : std::nullopt;
}

}  // namespace

Dispatcher::Dispatcher(const std::string& data_folder, std::string url, std::chrono::milliseconds lease)
    : m_lease(lease),
      m_jobs(records_path(data_folder), cache::Schema::records, 1),
      m_queue(std::move(url)),
      m_last_served(steady_clock::now()) {
  // Losing the last changes to a power cut costs only an attempt, since clients ask again. Workers get time to come
  // back.
  m_jobs.use([&](Database& database) {
    database.run("PRAGMA synchronous = NORMAL");
    database.run("UPDATE jobs SET leased_until = ? WHERE leased_until > 0", lease_end());
  });
  m_thread = std::thread([this] { keep_offering(); });
}

Dispatcher::~Dispatcher() {
  stop();
  m_thread.join();
}

void Dispatcher::stop() {
  const Lock lock(m_mutex);
  m_is_stopping = true;
  m_has_news.wake_all();
  for (auto& [key, waiting] : m_waiting) waiting.signal.wake_all();
}

int64_t Dispatcher::lease_end() const { return now_in_microseconds() + std::chrono::microseconds(m_lease).count(); }

v1::RunResponse Dispatcher::run(const v1::JobSpec& spec, const std::function<bool()>& is_cancelled) {
  const std::string bytes = spec.SerializeAsString();
  const std::string key(Digest::of(bytes).bytes());
  const auto start = steady_clock::now();
  const Lock lock(m_mutex);
  m_jobs.use([&](Database& database) {
    database.run("INSERT INTO jobs (key, spec, wanted) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET wanted = ?3", key,
                 bytes, now_in_microseconds());
  });
  m_has_new_jobs = true;
  m_has_news.wake_all();
  Waiting& own = m_waiting[key];
  ++own.calls;
  bool is_abandoned = false;
  while (!own.response && !own.is_given_up && !m_is_stopping && !is_abandoned && !is_cancelled()) {
    own.signal.wait(m_mutex, absl::Milliseconds(250));
    is_abandoned = steady_clock::now() > std::max(start, m_last_served) + 6 * m_lease;
  }
  std::optional<v1::RunResponse> response = own.response;
  const bool is_given_up = own.is_given_up;
  if (--own.calls == 0) {
    m_waiting.erase(key);
    if (!m_is_stopping)
      m_jobs.use([&](Database& database) { database.run("DELETE FROM jobs WHERE key = ? AND leased_until = 0", key); });
  }
  if (response) return std::move(*response);
  if (is_given_up) {
    throw Refusal(Code::kAborted, fmt::format("{} workers in turn died or failed on {}, so it was given up",
                                              k_most_attempts, printable(shorten(spec.source(), 200))));
  }
  if (!is_abandoned) throw Cancelled();
  throw Refusal(Code::kFailedPrecondition,
                m_queue_status.ok()
                    ? fmt::format("no worker of version {} is running", jobs::version_of_jobs())
                    : fmt::format("its queue cannot be reached: {}", std::string(m_queue_status.message())));
}

void Dispatcher::wake(const std::string& key, const v1::RunResponse* response) {
  const Lock lock(m_mutex);
  const auto entry = m_waiting.find(key);
  if (entry == m_waiting.end()) return;
  if (response != nullptr) entry->second.response = *response;
  entry->second.is_given_up = response == nullptr;
  entry->second.signal.wake_all();
}

std::optional<v1::JobSpec> Dispatcher::claim(const v1::ClaimRequest& request) {
  std::optional<v1::JobSpec> spec = parse_spec(m_jobs.use([&](Database& database) {
    return column_of(database,
                     "UPDATE jobs SET attempts = attempts + 1, leased_until = ? WHERE key = ? AND leased_until = 0 AND "
                     "attempts < ? RETURNING spec",
                     lease_end(), request.key(), k_most_attempts);
  }));
  if (!spec || spec->version() == request.version()) return spec;
  // It was queued before an upgrade.
  m_jobs.use([&](Database& database) { database.run("DELETE FROM jobs WHERE key = ?", request.key()); });
  return std::nullopt;
}

void Dispatcher::renew(const v1::ClaimRequest& request) {
  if (!request.key().empty()) {
    m_jobs.use([&](Database& database) {
      database.run("UPDATE jobs SET leased_until = ? WHERE key = ? AND leased_until > 0", lease_end(), request.key());
    });
  }
  const Lock lock(m_mutex);
  if (m_workers.insert_or_assign(shorten(request.worker()), steady_clock::now()).second)
    queue::log(Level::info, "worker_joined", {{"worker", shorten(request.worker())}});
  if (m_queue_status.ok() || !request.key().empty()) m_last_served = steady_clock::now();
}

std::optional<v1::JobSpec> Dispatcher::spec_of(const std::string& key) {
  return parse_spec(
      m_jobs.use([&](Database& database) { return column_of(database, "SELECT spec FROM jobs WHERE key = ?", key); }));
}

void Dispatcher::finish(const std::string& key, const v1::RunResponse& response) {
  const bool is_done = response.has_result() || !response.missing_blobs().empty();
  m_jobs.use([&](Database& database) {
    database.run(is_done ? "DELETE FROM jobs WHERE key = ?"
                         : "UPDATE jobs SET leased_until = 1 WHERE key = ? AND leased_until > 0",
                 key);
  });
  if (is_done) wake(key, &response);
}

size_t Dispatcher::worker_count() {
  const Lock lock(m_mutex);
  return m_workers.size();
}

void Dispatcher::take_back_lost_jobs() {
  constexpr int64_t k_day = 86'400'000'000;
  const std::vector<std::string> given_up = m_jobs.use([&](Database& database) {
    const int64_t lost = database.changes(
        "UPDATE jobs SET leased_until = 0, is_published = 0 WHERE leased_until BETWEEN 1 AND ?", now_in_microseconds());
    if (lost > 0) queue::log(Level::warn, "jobs_taken_back", {{"count", lost}});
    database.run("DELETE FROM jobs WHERE wanted < ? AND leased_until = 0", now_in_microseconds() - k_day);
    return column_of(database, "DELETE FROM jobs WHERE leased_until = 0 AND attempts >= ? RETURNING key",
                     k_most_attempts);
  });
  for (const std::string& key : given_up) wake(key, nullptr);
  const Lock lock(m_mutex);
  std::erase_if(m_workers, [&](const auto& worker) { return worker.second + m_lease < steady_clock::now(); });
}

absl::Status Dispatcher::offer_jobs(bool is_tick) {
  if (is_tick) {
    const absl::StatusOr<uint64_t> held = m_queue.open_stream(m_lease);
    if (!held.ok()) return held.status();
    // NATS writes to disk only now and then, so after a crash it can have forgotten some.
    if (*held == 0)
      m_jobs.use([](Database& database) {
        database.run("UPDATE jobs SET is_published = 0 WHERE leased_until = 0 AND is_published");
      });
  }
  for (const std::string& key : m_jobs.use([](Database& database) {
         return column_of(database, "SELECT key FROM jobs WHERE leased_until = 0 AND NOT is_published ORDER BY rowid");
       })) {
    if (absl::Status status = m_queue.publish(key); !status.ok()) return status;
    m_jobs.use([&](Database& database) { database.run("UPDATE jobs SET is_published = 1 WHERE key = ?", key); });
  }
  return absl::OkStatus();
}

void Dispatcher::keep_offering() {
  const auto period = std::min<std::chrono::milliseconds>(m_lease / 4, std::chrono::seconds(1));
  for (steady_clock::time_point next_tick;;) {
    const bool is_tick = steady_clock::now() >= next_tick;
    absl::Status status;
    try {
      if (is_tick) take_back_lost_jobs();
      status = offer_jobs(is_tick);
    } catch (const std::exception& fault) {
      status = absl::InternalError(fault.what());
    }
    if (is_tick) next_tick = steady_clock::now() + period;
    const Lock lock(m_mutex);
    if (std::exchange(m_queue_status, status).ok() != status.ok())
      queue::log(status.ok() ? Level::info : Level::err, status.ok() ? "queue_found" : "queue_lost",
                 {{"cause", std::string(status.message())}});
    while (!m_is_stopping && !(status.ok() && std::exchange(m_has_new_jobs, false)) && steady_clock::now() < next_tick)
      m_has_news.wait(m_mutex, absl::FromChrono(next_tick - steady_clock::now()));
    if (m_is_stopping) return;
  }
}

}  // namespace sinew::shared
