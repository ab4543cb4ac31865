#pragma once

#include <absl/status/status.h>

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "server/build/event_log.hpp"
#include "server/build/team.hpp"
#include "worker/jobs/thread_pool.hpp"

namespace sinew::build {

class Scheduler;

struct EngineSettings {
  std::string root;                          // A real path.
  std::optional<std::string> output_folder;  // A real path that overrides the manifest's.
  size_t threads = 1;
  Mode mode = Mode::write;
  bool is_long_lived = false;
  TeamSettings team;
  // The project paths that have had an event since it was last asked; nothing if that is not known. It may be called
  // until the engine has stopped.
  std::function<std::optional<std::set<std::string>>()> take_touched = [] { return std::nullopt; };
};

// The build service of one project. The daemon serves it over gRPC, and a one-shot build runs it in its own process.
// Thread-safe: calls become messages to one coordinating thread, which alone holds the project's state.
class Engine {
 public:
  explicit Engine(EngineSettings settings);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // Something may have changed at or below these project paths.
  void notice(const std::set<std::string>& paths);

  // Looks at every source and output. The log is closed after its summary, or without one if the engine stops.
  std::shared_ptr<EventLog> build(const v1::BuildRequest& request);
  void cancel(std::shared_ptr<EventLog> build);

  // Work goes on for as long as there is a subscriber, and a new one has the outputs checked as a build does.
  std::shared_ptr<EventLog> subscribe();
  void unsubscribe();

  // The same log, for a reader that asks for nothing.
  std::shared_ptr<EventLog> events() const { return m_events; }

  const std::string& root() const { return m_root; }
  FileIndex& files() { return m_index; }

  v1::Status status();
  std::optional<v1::Explanation> explain(const std::string& path);

  // From the output folder if the file there has this digest, or else from the cache.
  absl::Status download(const std::string& name, const Digest& digest, ByteSink& sink);

  // Cancels the jobs, waits for the threads and closes the logs. Later calls do nothing.
  void stop();

 private:
  const std::string m_root;
  const std::shared_ptr<EventLog> m_events;
  cache::Cache m_cache;
  FileIndex m_index;
  jobs::ThreadPool m_coordinator{1};
  jobs::ThreadPool m_workers;
  std::unique_ptr<Scheduler> m_scheduler;

  // Hints gather here while the coordinator is busy, so that they cannot queue up without bound.
  Mutex m_mutex;
  std::set<std::string> m_hints ABSL_GUARDED_BY(m_mutex);
  bool m_is_stopped ABSL_GUARDED_BY(m_mutex) = false;
};

}  // namespace sinew::build
