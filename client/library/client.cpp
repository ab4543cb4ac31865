#include "client/library/client.hpp"

#include <grpcpp/grpcpp.h>

#include <chrono>

#include "sinew/v1/build.grpc.pb.h"

namespace sinew::client {
namespace {

absl::Status to_status(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

// For calls that a healthy daemon answers at once.
void set_deadline(grpc::ClientContext& context) {
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(10));
}

template <typename Message, typename Open, typename Handle>
absl::Status read_stream(const std::stop_token& stop, Open open, const Handle& handle) {
  grpc::ClientContext context;
  const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
  const std::unique_ptr<grpc::ClientReader<Message>> reader = open(&context);
  for (Message message; reader->Read(&message);) handle(message);
  return to_status(reader->Finish());
}

}  // namespace

struct Client::Connection {
  std::unique_ptr<v1::BuildService::Stub> stub;
};

Client::Client(const std::string& address) {
  // An extra reference, never released, keeps gRPC from shutting down, which takes longer than most calls.
  [[maybe_unused]] static const bool is_kept = (grpc_init(), true);
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(64 << 20);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  const auto channel = grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
  m_connection = std::make_unique<Connection>(Connection{v1::BuildService::NewStub(channel)});
}

Client::~Client() = default;

absl::Status Client::build(const v1::BuildRequest& request, const OnEvent& on_event, const std::stop_token& stop) {
  return read_stream<v1::Event>(
      stop, [&](auto* context) { return m_connection->stub->Build(context, request); }, on_event);
}

absl::Status Client::subscribe(const std::string& cursor, const OnEvent& on_event, const std::stop_token& stop) {
  v1::SubscribeRequest request;
  request.set_cursor(cursor);
  return read_stream<v1::Event>(
      stop, [&](auto* context) { return m_connection->stub->Subscribe(context, request); }, on_event);
}

absl::Status Client::download(const v1::Artifact& artifact, const std::function<void(std::string_view)>& on_chunk) {
  v1::DownloadRequest request;
  request.set_name(artifact.name());
  request.set_digest(artifact.digest());
  return read_stream<v1::Chunk>(
      {}, [&](auto* context) { return m_connection->stub->Download(context, request); },
      [&](const v1::Chunk& chunk) { on_chunk(chunk.data()); });
}

absl::StatusOr<v1::Status> Client::status() {
  grpc::ClientContext context;
  set_deadline(context);
  v1::Status status;
  const grpc::Status result = m_connection->stub->GetStatus(&context, {}, &status);
  if (!result.ok()) return to_status(result);
  return status;
}

absl::StatusOr<std::string> Client::open_inspector(uint16_t port) {
  grpc::ClientContext context;
  set_deadline(context);
  v1::OpenInspectorRequest request;
  request.set_port(port);
  v1::Inspector inspector;
  const grpc::Status result = m_connection->stub->OpenInspector(&context, request, &inspector);
  if (!result.ok()) return to_status(result);
  return inspector.url();
}

absl::Status Client::shutdown() {
  grpc::ClientContext context;
  set_deadline(context);
  v1::ShutdownResponse response;
  return to_status(m_connection->stub->Shutdown(&context, {}, &response));
}

}  // namespace sinew::client
