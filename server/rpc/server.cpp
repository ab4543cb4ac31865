#include "server/rpc/server.hpp"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include <chrono>
#include <limits>
#include <stdexcept>
#include <thread>

#include "server/os/process.hpp"
#include "server/rpc/event_streams.hpp"
#include "server/rpc/health_service.hpp"
#include "server/rpc/playback_service.hpp"
#include "worker/base/cancellation.hpp"

namespace sinew::rpc {
namespace {

constexpr int k_largest_request = 64 << 10;
constexpr int k_most_blocking_calls = 128;

class ChunkSink final : public ByteSink {
 public:
  explicit ChunkSink(grpc::ServerWriter<v1::Chunk>& writer) : m_writer(writer) {}

  void write(std::string_view bytes) override {
    m_chunk.mutable_data()->assign(bytes);
    if (!m_writer.Write(m_chunk)) throw Cancelled();
  }

 private:
  grpc::ServerWriter<v1::Chunk>& m_writer;
  v1::Chunk m_chunk;
};

class BuildService final : public StreamingService {
 public:
  BuildService(build::Engine& engine, const ServerSettings& settings) : m_engine(engine), m_settings(settings) {}

  grpc::Status Download(grpc::ServerContext* /*context*/, const v1::DownloadRequest* request,
                        grpc::ServerWriter<v1::Chunk>* writer) override {
    const std::optional<cache::Digest> digest = cache::Digest::from_hex(request->digest());
    if (!digest) return {grpc::INVALID_ARGUMENT, "the digest must be 64 lower-case hexadecimal digits"};
    try {
      ChunkSink sink(*writer);
      const absl::Status status = m_engine.download(request->name(), *digest, sink);
      return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
    } catch (const Cancelled&) {
      return grpc::Status::CANCELLED;
    }
  }

  grpc::Status GetStatus(grpc::ServerContext* /*context*/, const v1::GetStatusRequest* /*request*/,
                         v1::Status* status) override {
    *status = m_engine.status();
    if (status->version().empty()) return {grpc::UNAVAILABLE, "the daemon is stopping"};
    status->set_watching(m_settings.is_polling() ? v1::Status::WATCHING_POLLING : v1::Status::WATCHING_EVENTS);
    return grpc::Status::OK;
  }

  grpc::Status Explain(grpc::ServerContext* /*context*/, const v1::ExplainRequest* request,
                       v1::Explanation* reply) override {
    std::optional<v1::Explanation> explanation = m_engine.explain(request->path());
    if (!explanation) return {grpc::NOT_FOUND, "there is no record of this path"};
    *reply = std::move(*explanation);
    return grpc::Status::OK;
  }

  grpc::Status OpenInspector(grpc::ServerContext* /*context*/, const v1::OpenInspectorRequest* request,
                             v1::Inspector* reply) override {
    if (request->port() > UINT16_MAX) return {grpc::INVALID_ARGUMENT, "a port is at most 65535"};
    try {
      reply->set_url(m_settings.open_inspector(static_cast<uint16_t>(request->port())));
      return grpc::Status::OK;
    } catch (const std::exception& fault) {
      return {grpc::UNAVAILABLE, fault.what()};
    }
  }

  grpc::Status Shutdown(grpc::ServerContext* /*context*/, const v1::ShutdownRequest* /*request*/,
                        v1::ShutdownResponse* /*response*/) override {
    m_settings.request_stop();
    return grpc::Status::OK;
  }

 private:
  build::Engine& m_engine;
  const ServerSettings& m_settings;
};

}  // namespace

struct Server::Parts {
  Parts(build::Engine& engine, ServerSettings given)
      : settings(std::move(given)), builds(engine, settings), playback(engine) {}

  ServerSettings settings;
  BuildService builds;
  PlaybackService playback;
  HealthService health{{v1::BuildService::service_full_name(), v1::PlaybackService::service_full_name()}};
  std::unique_ptr<grpc::ServerCompletionQueue> queue;
  std::unique_ptr<grpc::Server> server;
  std::thread streams;
};

Server::Server(build::Engine& engine, ServerSettings settings)
    : m_parts(std::make_unique<Parts>(engine, std::move(settings))) {
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.AddListeningPort("unix:" + m_parts->settings.socket_path, grpc::InsecureServerCredentials());
  builder.RegisterService(&m_parts->builds).RegisterService(&m_parts->playback).RegisterService(&m_parts->health);
  builder.SetMaxReceiveMessageSize(k_largest_request);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(k_most_blocking_calls));
  builder.SetSyncServerOption(grpc::ServerBuilder::NUM_CQS, 1);
  builder.SetSyncServerOption(grpc::ServerBuilder::CQ_TIMEOUT_MSEC, std::numeric_limits<int>::max());
  // Probing for bandwidth is of no use on one machine, and runs on a timer.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  m_parts->queue = builder.AddCompletionQueue();
  m_parts->server = builder.BuildAndStart();
  if (!m_parts->server) throw std::runtime_error("cannot listen on " + m_parts->settings.socket_path);
  os::restrict_to_owner(m_parts->settings.socket_path);
  m_parts->streams =
      std::thread(serve_event_streams, std::ref(m_parts->builds), std::ref(*m_parts->queue), std::ref(engine));
}

Server::~Server() {
  m_parts->playback.stop();
  m_parts->server->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(500));
  m_parts->streams.join();
  m_parts->queue->Shutdown();
  void* tag = nullptr;
  for (bool succeeded = false; m_parts->queue->Next(&tag, &succeeded);) {
  }
}

}  // namespace sinew::rpc
