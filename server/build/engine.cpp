#include "server/build/engine.hpp"

#include "server/build/history.hpp"
#include "server/build/scheduler.hpp"
#include "server/project/layout.hpp"
#include "worker/base/path.hpp"

namespace sinew::build {

Engine::Engine(EngineSettings settings)
    : m_root(settings.root),
      m_events(std::make_shared<EventLog>()),
      m_cache(join_path(settings.root, project::k_state_folder)),
      m_index(settings.root),
      m_workers(settings.threads),
      m_scheduler(std::make_unique<Scheduler>(
          std::move(settings), Scheduler::Services{m_cache, m_index, m_coordinator, m_workers}, m_events)) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // On in Debian's build, and slow.
}

Engine::~Engine() { stop(); }

void Engine::notice(const std::set<std::string>& paths) {
  const Lock lock(m_mutex);
  const bool is_expected = !m_hints.empty();
  m_hints.insert(paths.begin(), paths.end());
  if (is_expected || m_is_stopped) return;
  m_coordinator.post([this] {
    std::set<std::string> hints;
    {
      const Lock inner(m_mutex);
      hints.swap(m_hints);
    }
    m_scheduler->notice(hints);
  });
}

std::shared_ptr<EventLog> Engine::build(const v1::BuildRequest& request) {
  auto log = std::make_shared<EventLog>(SIZE_MAX);
  const Lock lock(m_mutex);
  if (m_is_stopped) {
    log->close();
  } else {
    m_coordinator.post([this, log, request] { m_scheduler->build(log, request); });
  }
  return log;
}

void Engine::cancel(std::shared_ptr<EventLog> build) {
  m_coordinator.post([this, log = std::move(build)] { m_scheduler->cancel(log); });
}

std::shared_ptr<EventLog> Engine::subscribe() {
  m_coordinator.post([this] { m_scheduler->add_subscriber(); });
  return m_events;
}

void Engine::unsubscribe() {
  m_coordinator.post([this] { m_scheduler->remove_subscriber(); });
}

v1::Status Engine::status() {
  Mutex mutex;
  Signal signal;
  std::optional<v1::Status> status;
  {
    const Lock lock(m_mutex);
    if (m_is_stopped) return {};
    m_coordinator.post([&] {
      const Lock inner(mutex);
      status = m_scheduler->status();
      signal.wake_one();
    });
  }
  const Lock lock(mutex);
  while (!status) signal.wait(mutex);
  status->set_cache_bytes(m_cache.size());
  return *status;
}

std::optional<v1::Explanation> Engine::explain(const std::string& path) { return build::explain(m_cache, path); }

absl::Status Engine::download(const std::string& name, const Digest& digest, ByteSink& sink) {
  if (resolve_path("", name) != name) return absl::InvalidArgumentError("the name must lie within the output folder");
  const std::string path = join_path(status().output_folder(), name);
  if (os::real_path(path) != path || m_index.observe(path).digest != digest) return m_cache.read_blob(digest, sink);

  cache::Hasher hasher;
  try {
    const std::unique_ptr<ByteStream> stream = m_index.open(path);
    std::string buffer(cache::k_chunk_size / 4, '\0');
    while (const size_t count = stream ? stream->read(buffer) : 0) {
      hasher.write({buffer.data(), count});
      sink.write({buffer.data(), count});
    }
  } catch (const InputError& fault) {
    return absl::DataLossError(fault.what());
  }
  return hasher.finish() == digest ? absl::OkStatus() : absl::DataLossError("the file changed while it was being sent");
}

void Engine::stop() {
  {
    const Lock lock(m_mutex);
    if (std::exchange(m_is_stopped, true)) return;
    m_coordinator.post([this] { m_scheduler->stop(); });
  }
  m_coordinator.stop();
  m_workers.stop();
  m_scheduler->save_state();
}

}  // namespace sinew::build
