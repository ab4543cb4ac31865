#include "server/shared/team_server.hpp"

#include <fmt/core.h>
#include <grpc/support/log.h>
#include <grpcpp/grpcpp.h>

#include "server/os/lock.hpp"
#include "server/os/process.hpp"
#include "server/queue/log.hpp"
#include "server/remote/connection.hpp"
#include "server/rpc/health_service.hpp"
#include "server/shared/cache_service.hpp"
#include "server/shared/job_service.hpp"
#include "server/shared/metrics_server.hpp"
#include "worker/jobs/job.hpp"

namespace sinew::shared {
namespace {

using queue::Level;
using Seconds = std::chrono::duration<double>;

std::shared_ptr<grpc::ServerCredentials> credentials_of(const Settings& settings) {
  for (const remote::Address& address : {settings.listen, settings.metrics.value_or(settings.listen)}) {
    if (address.needs_tls() && settings.certificate_file.empty())
      throw std::runtime_error(fmt::format("{} needs TLS; give --tls-cert and --tls-key", address.text()));
  }
  if (settings.certificate_file.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back(
      {remote::read_secret(settings.key_file), remote::read_secret(settings.certificate_file)});
  return grpc::SslServerCredentials(options);
}

void configure(grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(remote::k_largest_message);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(Doorman::k_most_calls + 64).Resize(size_t{512} << 20));
  builder.SetSyncServerOption(grpc::ServerBuilder::NUM_CQS, 1);
  // With few, each burst of calls would start and end threads.
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 64);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 256);
  // Or each upload that waits for its turn could have megabytes in memory here.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 256 << 10);
  builder.AddChannelArgument(GRPC_ARG_TCP_MAX_READ_CHUNK_SIZE, 128 << 10);
  // A client that vanishes must not keep its calls.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
}

// Until it is stopped.
void keep_saving_uses(Store& store, const std::stop_token& stop) {
  Mutex mutex;
  Signal stopped;
  const std::stop_callback wake(stop, [&] {
    const Lock lock(mutex);
    stopped.wake_all();
  });
  do {
    if (const Lock lock(mutex); !stop.stop_requested()) stopped.wait(mutex, absl::Seconds(10));
    try {
      store.save_uses();
    } catch (const std::exception& fault) {
      queue::log(Level::err, "cache_unwritable", {{"cause", fault.what()}});
    }
  } while (!stop.stop_requested());
}

}  // namespace

void serve(const Settings& settings) {
  os::hold_stop_signals();
  os::keep_free_memory();
  os::share_heaps();
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  gpr_set_log_function([](gpr_log_func_args* line) { queue::log(Level::warn, "grpc", {{"cause", line->message}}); });
  const std::shared_ptr<grpc::ServerCredentials> credentials = credentials_of(settings);

  Tokens tokens(settings.data_folder);
  const std::string folder = os::real_path(settings.data_folder);
  const std::optional<os::LockFile> lock = os::LockFile::try_take(folder + "/lock");
  if (!lock) throw std::runtime_error("another server is using " + folder);
  Store store(folder, settings.cache_megabytes << 20);
  std::optional<Dispatcher> dispatcher;
  if (!settings.queue.empty())
    dispatcher.emplace(folder, settings.queue,
                       std::chrono::duration_cast<std::chrono::milliseconds>(Seconds(settings.lease_seconds)));
  Metrics metrics;
  Doorman doorman(tokens, metrics);
  const std::stop_source draining;
  const std::stop_source stopping;
  const std::unique_ptr<grpc::Service> cache_service = make_cache_service(store, doorman, metrics);
  const std::unique_ptr<grpc::Service> job_service = make_job_service(
      store, doorman, metrics,
      {dispatcher ? &*dispatcher : nullptr, settings.threads, draining.get_token(), stopping.get_token()});
  rpc::HealthService health({"sinew.v1.CacheService", "sinew.v1.JobService"});

  std::optional<MetricsServer> metrics_server;
  Mutex scraping;
  if (settings.metrics) {
    metrics_server.emplace(settings, tokens, [&] {
      const Lock one_at_a_time(scraping);
      metrics.cache_bytes.Set(static_cast<double>(store.size()));
      metrics.quarantined.Increment(static_cast<double>(store.quarantined.exchange(0)));
      metrics.workers.Set(static_cast<double>(dispatcher ? dispatcher->worker_count() : 0));
      return metrics.text();
    });
  }
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(settings.listen.target(), credentials, &port);
  builder.RegisterService(cache_service.get()).RegisterService(job_service.get()).RegisterService(&health);
  configure(builder);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) throw std::runtime_error("cannot listen on " + settings.listen.text());
  const std::jthread saver([&](const std::stop_token& stop) { keep_saving_uses(store, stop); });
  queue::log(Level::info, "started",
             {{"version", jobs::version_of_jobs()},
              {"host", settings.listen.host},
              {"port", port},
              {"metrics_port", metrics_server ? metrics_server->port() : 0},
              {"tls", !settings.certificate_file.empty()},
              {"queue", dispatcher.has_value()}});

  os::wait_for_stop();
  queue::log(Level::info, "draining");
  health.stop_serving();
  draining.request_stop();
  if (dispatcher) dispatcher->stop();
  const auto deadline = std::chrono::system_clock::now() +
                        std::chrono::duration_cast<std::chrono::milliseconds>(Seconds(settings.drain_seconds));
  const std::jthread cutter([&](const std::stop_token& drained) {
    while (!drained.stop_requested() && std::chrono::system_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    stopping.request_stop();
  });
  server->Shutdown(deadline);
  queue::log(Level::info, "stopped");
}

void back_up(const std::string& data_folder, const std::string& to) {
  if (!os::stamp_of(records_path(data_folder)))
    throw std::runtime_error(data_folder + " is not a server's data folder");
  if (os::type_of(to) != os::FileType::missing) throw std::runtime_error(to + " is there already");
  // It gets its name only when it is whole.
  const std::string partial = fmt::format("{}.partial-{}", os::real_path(to), os::process_id());
  os::make_private_folders(partial);
  cache::Database(records_path(data_folder), cache::Schema::records).copy_to(partial + "/server.db");
  cache::Database(os::real_path(data_folder) + "/cache.db", cache::Schema::shared_cache).copy_to(partial + "/cache.db");
  os::move_file(partial, os::real_path(to));
}

}  // namespace sinew::shared
