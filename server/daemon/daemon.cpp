#include "server/daemon/daemon.hpp"

#include <absl/cleanup/cleanup.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <stdexcept>
#include <thread>

#include "server/build/daemon_files.hpp"
#include "server/build/messages.hpp"
#include "server/os/lock.hpp"
#include "server/os/process.hpp"
#include "server/rpc/server.hpp"
#include "server/watch/watcher.hpp"
#include "server/web/inspector.hpp"
#include "worker/base/text.hpp"
#include "worker/base/version.hpp"

namespace sinew::daemon {
namespace {

constexpr size_t k_largest_log = size_t{1} << 20;

void log_event(spdlog::logger& log, const v1::Event& event) {
  for (const v1::Diagnostic& message : event.report().diagnostics()) {
    const Diagnostic diagnostic = build::from_message(message);
    log.log(diagnostic.severity == Severity::note ? spdlog::level::info : spdlog::level::warn, "{}: {}",
            printable(to_string(diagnostic.location)), printable(diagnostic.message));
  }
  if (!event.has_summary()) return;
  const v1::JobCounts& jobs = event.summary().jobs();
  log.info("{} built, {} cached, {} failed in {:.1f} ms", jobs.built(), jobs.cached(), jobs.failed(),
           1000 * event.summary().seconds());
}

}  // namespace

void run(const Settings& settings) {
  os::hold_stop_signals();
  os::keep_free_memory();

  const build::DaemonFiles files(settings.root);
  const std::optional<os::LockFile> lock = os::LockFile::try_take(files.lock);
  if (!lock) throw std::runtime_error(settings.root + " has a daemon already; `sinew stop` ends it");
  os::remove_file(files.socket);  // One that was killed leaves it behind.

  const auto log = settings.logs_to_file ? spdlog::rotating_logger_mt("sinewd", files.log, k_largest_log, 1)
                                         : spdlog::stderr_logger_mt("sinewd");
  log->flush_on(spdlog::level::info);

  std::atomic<watch::Watcher*> started = nullptr;
  const auto take_touched = [&] { return started != nullptr ? started.load()->take_touched() : std::nullopt; };
  build::Engine engine({settings.root,
                        settings.output_folder,
                        settings.threads,
                        build::Mode::write,
                        true,
                        {settings.remote},
                        take_touched});
  watch::Watcher watcher(
      settings.root, settings.polls ? watch::Watcher::Method::polling : watch::Watcher::Method::automatic,
      [&](const std::set<std::string>& paths) { engine.notice(paths); }, os::request_stop);
  started = &watcher;
  const absl::Cleanup before_watcher_goes = [&] { engine.stop(); };
  engine.notice({""});
  web::Inspector inspector(engine);
  const rpc::Server server(engine, {files.socket, [&] { return watcher.is_polling(); }, os::request_stop,
                                    [&](uint16_t port) { return inspector.open(port); }});
  log->info("sinewd {} is {} {} and listening on {}", version(), watcher.is_polling() ? "polling" : "watching",
            printable(settings.root), files.socket);
  const std::jthread logger([&] { build::read_to_end(engine.events(), [&](auto& event) { log_event(*log, event); }); });

  os::wait_for_stop();
  log->info("stopping");
  engine.stop();
}

}  // namespace sinew::daemon
