#include "server/shared/job_service.hpp"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include "server/build/job_spec.hpp"
#include "server/queue/log.hpp"
#include "sinew/v1/team.grpc.pb.h"
#include "worker/base/text.hpp"
#include "worker/jobs/gate.hpp"

namespace sinew::shared {
namespace {

using grpc::ServerContext;
using grpc::Status;

constexpr int k_most_jobs = 500;  // Each holds a call, and look-ups need some too.

void require_version(const std::string& version) {
  if (version == jobs::version_of_jobs()) return;
  throw Refusal(Code::kFailedPrecondition, fmt::format("its version is {}, and yours is {}", jobs::version_of_jobs(),
                                                       printable(shorten(version))));
}

class JobService final : public v1::JobService::Service {
 public:
  JobService(Store& store, Doorman& doorman, Metrics& metrics, JobSettings settings)
      : m_store(store),
        m_doorman(doorman),
        m_metrics(metrics),
        m_settings(std::move(settings)),
        m_threads(m_settings.threads) {}

  Status Run(ServerContext* context, const v1::JobSpec* spec, v1::RunResponse* response) override {
    return m_doorman.admit(*context, m_run, Access::write, [&](const Holder& holder) {
      require_version(spec->version());
      const Digest job = Digest::of(build::job_of(*spec).identity());
      if (answer_from_cache(job, *spec, *response) || ask_for_sources(*spec, *response)) return;

      m_metrics.jobs_under_way.Increment();
      const absl::Cleanup leave = [&] { m_metrics.jobs_under_way.Decrement(); };
      if (m_metrics.jobs_under_way.Value() > k_most_jobs)
        throw Refusal(Code::kResourceExhausted, fmt::format("{} jobs are under way", k_most_jobs));
      const auto is_cancelled = [&] { return context->IsCancelled() || m_settings.draining.stop_requested(); };
      if (m_settings.dispatcher != nullptr) {
        *response = m_settings.dispatcher->run(*spec, is_cancelled);
        return;
      }
      const jobs::Gate::Pass pass(m_threads, is_cancelled);
      build::SpecRun run =
          build::run_spec(*spec, [&](const Digest& digest) { return m_store.read_blob(digest); }, m_settings.stop);
      for (const cache::Blob& blob : run.blobs) m_store.put_blob(blob);
      record(*spec, *response = std::move(run.response), holder);
    });
  }

  Status Claim(ServerContext* context, const v1::ClaimRequest* request, v1::ClaimResponse* response) override {
    return m_doorman.admit(*context, m_claim, Access::write, [&](const Holder&) {
      require_version(request->version());
      if (std::optional<v1::JobSpec> spec = dispatcher().claim(*request)) *response->mutable_spec() = std::move(*spec);
    });
  }

  Status Renew(ServerContext* context, const v1::ClaimRequest* request, v1::RenewResponse* response) override {
    return m_doorman.admit(*context, m_renew, Access::write, [&](const Holder&) {
      require_version(request->version());
      dispatcher().renew(*request);
      response->set_lease_seconds(std::chrono::duration<double>(dispatcher().lease()).count());
    });
  }

  Status Finish(ServerContext* context, const v1::FinishRequest* request, v1::FinishResponse* /*response*/) override {
    return m_doorman.admit(*context, m_finish, Access::write, [&](const Holder& holder) {
      const std::optional<v1::JobSpec> spec = dispatcher().spec_of(request->key());
      if (!spec) return;
      v1::RunResponse response = request->response();
      if (response.has_result()) {
        record(*spec, response, holder);
      } else {
        ask_for_sources(*spec, response);  // They may have been evicted while it waited.
      }
      dispatcher().finish(request->key(), response);
    });
  }

 private:
  Dispatcher& dispatcher() const {
    if (m_settings.dispatcher == nullptr) throw Refusal(Code::kFailedPrecondition, "it was started without --queue");
    return *m_settings.dispatcher;
  }

  void count(const char* outcome) { m_metrics.jobs.Add({{"outcome", outcome}}).Increment(); }

  bool answer_from_cache(const Digest& job, const v1::JobSpec& spec, v1::RunResponse& response) {
    const build::SpecInputs inputs(spec);
    std::set<std::string> wanted;
    for (const std::string& list : m_store.input_lists(job)) {
      std::vector<std::string> unstated = cache::paths_in(list);
      std::erase_if(unstated, [&](const std::string& path) { return inputs.states(path); });
      wanted.insert(unstated.begin(), unstated.end());
      std::optional<v1::JobResult> result =
          unstated.empty() ? m_store.find(*cache::present_key(job, list, inputs)) : std::nullopt;
      if (!result) continue;
      *response.mutable_result() = std::move(*result);
      response.set_was_cached(true);
      response.set_is_repeatable(true);
      count("cached");
      return true;
    }
    response.mutable_wanted_paths()->Assign(wanted.begin(), wanted.end());
    return !wanted.empty();
  }

  bool ask_for_sources(const v1::JobSpec& spec, v1::RunResponse& response) {
    std::vector<std::string> digests;
    for (const v1::Input& input : spec.inputs()) {
      if (!input.path().starts_with('/') && !input.digest().empty()) digests.push_back(input.digest());
    }
    for (std::string& digest : m_store.hold(digests)) response.add_missing_blobs(std::move(digest));
    return !response.missing_blobs().empty();
  }

  void record(const v1::JobSpec& spec, const v1::RunResponse& response, const Holder& holder) {
    const v1::JobResult& result = response.result();
    const build::SpecInputs inputs(spec);
    // A failure for want of a file that nobody has asked the client about says nothing yet.
    const bool has_failed = build::has_failed(result);
    if (has_failed &&
        !std::ranges::all_of(result.inputs(), [&](const v1::Input& input) { return inputs.states(input.path()); }))
      return;
    count(has_failed ? "failed" : "built");
    queue::log(queue::Level::info, "job_done",
               {{"source", spec.source()}, {"token", holder.name}, {"failed", has_failed}});
    try {
      if (response.is_repeatable()) m_store.put_result(Digest::of(build::job_of(spec).identity()), result, holder.name);
    } catch (const Refusal& refusal) {
      if (refusal.code != Code::kAlreadyExists) throw;
    }
  }

  Store& m_store;
  Doorman& m_doorman;
  Metrics& m_metrics;
  const JobSettings m_settings;
  jobs::Gate m_threads;
  Metrics::Calls m_run = m_metrics.calls_of("Run");
  Metrics::Calls m_claim = m_metrics.calls_of("Claim");
  Metrics::Calls m_renew = m_metrics.calls_of("Renew");
  Metrics::Calls m_finish = m_metrics.calls_of("Finish");
};

}  // namespace

std::unique_ptr<grpc::Service> make_job_service(Store& store, Doorman& doorman, Metrics& metrics,
                                                JobSettings settings) {
  return std::make_unique<JobService>(store, doorman, metrics, std::move(settings));
}

}  // namespace sinew::shared
