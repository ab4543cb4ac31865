#include "server/queue/worker.hpp"

#include <thread>

#include "server/build/job_spec.hpp"
#include "server/os/process.hpp"
#include "server/queue/job_queue.hpp"
#include "server/queue/log.hpp"
#include "server/remote/connection.hpp"
#include "worker/jobs/mutex.hpp"

namespace sinew::queue {
namespace {

using namespace std::chrono_literals;

constexpr auto k_deadline = 30s;

class Worker {
 public:
  explicit Worker(const WorkerSettings& settings) : m_connection(settings.server), m_queue(settings.queue) {
    m_identity.set_version(jobs::version_of_jobs());
    m_identity.set_worker(settings.name);
  }

  void take_jobs() {
    while (!is_stopping()) {
      absl::StatusOr<std::optional<JobQueue::Message>> message = m_queue.take(500ms);
      if (m_has_queue.exchange(message.ok()) != message.ok())
        log(message.ok() ? Level::info : Level::warn, message.ok() ? "queue_found" : "queue_lost",
            {{"cause", std::string(message.status().message())}});
      if (!message.ok()) std::this_thread::sleep_for(250ms);
      if (message.ok() && *message) handle(**message);
    }
  }

  // Until it is told to end. Returns a refusal, if that came first.
  absl::Status beat() {
    for (auto pause = absl::Milliseconds(250);;) {
      v1::ClaimRequest request = m_identity;
      if (const Lock lock(m_mutex); m_message != nullptr) {
        request.set_key(m_message->key());
        m_message->keep();
      }
      // One that cannot reach the queue is of no use, and must not make the server wait for it.
      if (m_has_queue || !request.key().empty() || !std::exchange(m_has_greeted, true)) {
        const absl::StatusOr<v1::RenewResponse> response = m_connection.call<v1::RenewResponse>(request, {k_deadline});
        if (!response.ok() && !remote::is_passing(response.status())) return response.status();
        m_has_greeted = response.ok();
        if (response.ok()) pause = absl::Seconds(response->lease_seconds() / 4);
      }
      const Lock lock(m_mutex);
      if (!m_has_ended) m_changed.wait(m_mutex, m_has_queue ? pause : absl::Milliseconds(250));
      if (m_has_ended) return absl::OkStatus();
    }
  }

  void stop() { m_is_stopping = true; }
  bool is_stopping() const { return m_is_stopping; }

  void end() {
    const Lock lock(m_mutex);
    m_has_ended = true;
    m_changed.wake_all();
  }

 private:
  // Waits for a server that is restarting. Throws std::runtime_error.
  void persist(const std::function<absl::Status()>& call) {
    const auto deadline = std::chrono::steady_clock::now() + 60s;
    for (absl::Status status = call(); !status.ok(); status = call()) {
      if (!remote::is_passing(status) || is_stopping() || std::chrono::steady_clock::now() > deadline)
        throw std::runtime_error("the server " + remote::describe(status));
      std::this_thread::sleep_for(100ms);
    }
  }

  cache::Blob fetch(const cache::Digest& digest) {
    absl::StatusOr<cache::Blob> blob;
    persist([&] { return (blob = m_connection.get_blob(digest, remote::k_largest_blob, {k_deadline})).status(); });
    if (blob->is_sound()) return std::move(*blob);
    m_connection.doubt_blob(digest, {k_deadline});
    throw std::runtime_error("a source was damaged");
  }

  void hold(JobQueue::Message* message) {
    const Lock lock(m_mutex);
    m_message = message;
  }

  void handle(JobQueue::Message& message) {
    v1::ClaimRequest claim = m_identity;
    claim.set_key(message.key());
    v1::FinishRequest finish;
    finish.set_key(claim.key());
    absl::StatusOr<v1::ClaimResponse> claimed;
    try {
      persist([&] { return (claimed = m_connection.call<v1::ClaimResponse>(claim, {k_deadline})).status(); });
      if (!claimed->has_spec()) return message.acknowledge();
      hold(&message);
      const auto start = std::chrono::steady_clock::now();
      log(Level::info, "job_started", {{"source", claimed->spec().source()}});
      build::SpecRun run =
          build::run_spec(claimed->spec(), [this](const cache::Digest& digest) { return fetch(digest); }, {});
      for (const cache::Blob& blob : run.blobs) persist([&] { return m_connection.put_blob(blob, {k_deadline}); });
      *finish.mutable_response() = std::move(run.response);
      persist([&] { return m_connection.call<v1::FinishResponse>(finish, {k_deadline}).status(); });
      log(Level::info, "job_finished",
          {{"source", claimed->spec().source()},
           {"seconds", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()}});
    } catch (const std::exception& fault) {
      log(Level::err, "job_failed", {{"cause", fault.what()}});
      finish.clear_response();
      if (claimed.ok()) m_connection.call<v1::FinishResponse>(finish, {k_deadline}).IgnoreError();
    }
    hold(nullptr);
    if (claimed.ok()) message.acknowledge();
  }

  remote::Connection m_connection;
  JobQueue m_queue;
  v1::ClaimRequest m_identity;
  std::atomic<bool> m_is_stopping = false;
  std::atomic<bool> m_has_queue = true;
  bool m_has_greeted = false;

  Mutex m_mutex;
  Signal m_changed;
  JobQueue::Message* m_message ABSL_GUARDED_BY(m_mutex) = nullptr;  // Of the job under way.
  bool m_has_ended ABSL_GUARDED_BY(m_mutex) = false;
};

}  // namespace

void work(const WorkerSettings& settings) {
  os::hold_stop_signals();
  os::keep_free_memory();
  Worker worker(settings);
  log(Level::info, "started", {{"version", jobs::version_of_jobs()}, {"server", settings.server.address.text()}});
  absl::Status refusal;
  std::thread heart([&] {
    refusal = worker.beat();
    os::request_stop();
  });
  std::thread hands([&] { worker.take_jobs(); });
  os::wait_for_stop();
  worker.stop();
  hands.join();
  worker.end();
  heart.join();
  if (!refusal.ok()) throw std::runtime_error("the server " + remote::describe(refusal));
  log(Level::info, "stopped");
}

}  // namespace sinew::queue
