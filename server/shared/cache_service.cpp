#include "server/shared/cache_service.hpp"

#include "server/queue/log.hpp"
#include "sinew/v1/team.grpc.pb.h"
#include "worker/jobs/gate.hpp"

namespace sinew::shared {
namespace {

using grpc::ServerContext;
using grpc::Status;

class CacheService final : public v1::CacheService::Service {
 public:
  CacheService(Store& store, Doorman& doorman, Metrics& metrics)
      : m_store(store), m_doorman(doorman), m_metrics(metrics) {}

  Status LookUp(ServerContext* context, const v1::LookUpRequest* request, v1::LookUpResponse* response) override {
    return m_doorman.admit(*context, m_look_up, Access::read, [&](const Holder& holder) {
      m_store.look_up(*request, *response);
      response->set_may_write(holder.may_write);
      const auto misses = std::ranges::count(response->results(), "");
      m_metrics.hits.Increment(static_cast<double>(response->results_size() - misses));
      m_metrics.misses.Increment(static_cast<double>(
          misses + std::ranges::count(response->inputs(), 0, &v1::LookUpResponse::InputLists::lists_size)));
    });
  }

  Status GetBlob(ServerContext* context, const v1::GetBlobRequest* request,
                 grpc::ServerWriter<v1::BlobChunk>* writer) override {
    return m_doorman.admit(*context, m_get_blob, Access::read, [&](const Holder&) {
      const Digest digest = digest_from(request->digest());
      const jobs::Gate::Pass pass(m_transfers, [&] { return context->IsCancelled(); });
      if (request->is_doubted()) return m_store.check_blob(digest);
      v1::BlobChunk chunk;
      int64_t position = 0;
      for (; m_store.read_chunk(digest, position, *chunk.mutable_data()); ++position) {
        m_metrics.bytes_out.Increment(static_cast<double>(chunk.data().size()));
        if (!writer->Write(chunk)) throw Cancelled();
      }
      if (position == 0) throw Refusal(Code::kNotFound, "there is no such blob");
    });
  }

  Status PutBlob(ServerContext* context, grpc::ServerReader<v1::BlobChunk>* reader,
                 v1::PutBlobResponse* /*response*/) override {
    return m_doorman.admit(*context, m_put_blob, Access::write, [&](const Holder&) {
      const jobs::Gate::Pass pass(m_transfers, [&] { return context->IsCancelled(); });
      v1::BlobChunk chunk;
      reader->Read(&chunk);
      Store::Upload upload(m_store, digest_from(chunk.digest()));
      do {
        m_metrics.bytes_in.Increment(static_cast<double>(chunk.data().size()));
        upload.add(std::move(*chunk.mutable_data()));
      } while (reader->Read(&chunk));
      upload.commit();
    });
  }

  Status PutResult(ServerContext* context, const v1::PutResultRequest* request,
                   v1::PutResultResponse* /*response*/) override {
    return m_doorman.admit(*context, m_put_result, Access::write, [&](const Holder& holder) {
      m_store.put_result(digest_from(request->job_key()), request->result(), holder.name);
    });
  }

  Status GetStats(ServerContext* context, const v1::GetStatsRequest* /*request*/, v1::CacheStats* stats) override {
    return m_doorman.admit(*context, m_get_stats, Access::read, [&](const Holder&) { *stats = m_store.stats(); });
  }

  Status Tidy(ServerContext* context, const v1::TidyRequest* request, v1::TidyResponse* response) override {
    return m_doorman.admit(*context, m_tidy, Access::write, [&](const Holder& holder) {
      const jobs::Gate::Pass pass(m_tidying, [&] { return context->IsCancelled(); });
      *response = m_store.tidy(*request);
      queue::log(queue::Level::info, "tidied",
                 {{"token", holder.name}, {"task", request->ShortDebugString()}, {"dropped", response->dropped()}});
    });
  }

 private:
  Store& m_store;
  Doorman& m_doorman;
  Metrics& m_metrics;
  jobs::Gate m_transfers{32};  // Each holds a few megabytes.
  jobs::Gate m_tidying{1};
  Metrics::Calls m_look_up = m_metrics.calls_of("LookUp");
  Metrics::Calls m_get_blob = m_metrics.calls_of("GetBlob");
  Metrics::Calls m_put_blob = m_metrics.calls_of("PutBlob");
  Metrics::Calls m_put_result = m_metrics.calls_of("PutResult");
  Metrics::Calls m_get_stats = m_metrics.calls_of("GetStats");
  Metrics::Calls m_tidy = m_metrics.calls_of("Tidy");
};

}  // namespace

std::unique_ptr<grpc::Service> make_cache_service(Store& store, Doorman& doorman, Metrics& metrics) {
  return std::make_unique<CacheService>(store, doorman, metrics);
}

}  // namespace sinew::shared
