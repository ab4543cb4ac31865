#include "server/remote/connection.hpp"

#include <grpc/support/log.h>
#include <grpcpp/grpcpp.h>

#include <mutex>

#include "grpc/health/v1/health.grpc.pb.h"
#include "sinew/v1/team.grpc.pb.h"
#include "worker/base/text.hpp"

namespace sinew::remote {
namespace {

std::shared_ptr<grpc::Channel> open_channel(const Endpoint& endpoint) {
  // What gRPC would print of a failure is in the call's status too.
  static std::once_flag once;
  std::call_once(once, [] { gpr_set_log_function([](gpr_log_func_args*) {}); });
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(k_largest_message);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // A job can take long, and a machine that has lost its power says nothing.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 20'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  const Address& address = endpoint.address;
  // A proxy would carry a token in the clear off this machine.
  if (address.is_loopback()) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // With its scheme, a host called `unix` is still a host.
  return grpc::CreateCustomChannel(
      "dns:///" + address.target(),
      address.needs_tls() ? grpc::SslCredentials({endpoint.authority}) : grpc::InsecureChannelCredentials(), arguments);
}

struct Call {
  Call(const std::string& token, const Patience& patience, uint64_t bytes = 0)
      : cancel(patience.stop, Canceller{&context}) {
    context.set_deadline(std::chrono::system_clock::now() + patience.time + std::chrono::microseconds(bytes));
    // Metadata must be printable, and a token that is not cannot be right.
    const bool is_plain = std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; });
    context.AddMetadata("authorization", "Bearer " + (is_plain ? token : ""));
  }

  struct Canceller {
    grpc::ClientContext* context;
    void operator()() const { context->TryCancel(); }
  };

  grpc::ClientContext context;
  std::stop_callback<Canceller> cancel;
};

absl::Status to_status(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace

struct Connection::Parts {
  explicit Parts(const Endpoint& endpoint)
      : token(endpoint.token), channel(open_channel(endpoint)), cache(channel), jobs(channel) {}

  using Context = grpc::ClientContext;
  grpc::Status send(Context* c, const v1::LookUpRequest& in, v1::LookUpResponse* out) {
    return cache.LookUp(c, in, out);
  }
  grpc::Status send(Context* c, const v1::PutResultRequest& in, v1::PutResultResponse* out) {
    return cache.PutResult(c, in, out);
  }
  grpc::Status send(Context* c, const v1::GetStatsRequest& in, v1::CacheStats* out) {
    return cache.GetStats(c, in, out);
  }
  grpc::Status send(Context* c, const v1::TidyRequest& in, v1::TidyResponse* out) { return cache.Tidy(c, in, out); }
  grpc::Status send(Context* c, const v1::JobSpec& in, v1::RunResponse* out) { return jobs.Run(c, in, out); }
  grpc::Status send(Context* c, const v1::ClaimRequest& in, v1::ClaimResponse* out) { return jobs.Claim(c, in, out); }
  grpc::Status send(Context* c, const v1::ClaimRequest& in, v1::RenewResponse* out) { return jobs.Renew(c, in, out); }
  grpc::Status send(Context* c, const v1::FinishRequest& in, v1::FinishResponse* out) {
    return jobs.Finish(c, in, out);
  }

  std::string token;
  std::shared_ptr<grpc::Channel> channel;
  v1::CacheService::Stub cache;
  v1::JobService::Stub jobs;
};

Connection::Connection(const Endpoint& endpoint)
    : m_name(endpoint.address.text()), m_parts(std::make_unique<Parts>(endpoint)) {}
Connection::~Connection() = default;

template <typename Response, typename Request>
absl::StatusOr<Response> Connection::call(const Request& request, const Patience& patience) {
  Call own(m_parts->token, patience);
  Response response;
  if (const grpc::Status status = m_parts->send(&own.context, request, &response); !status.ok())
    return to_status(status);
  return response;
}

template absl::StatusOr<v1::LookUpResponse> Connection::call(const v1::LookUpRequest&, const Patience&);
template absl::StatusOr<v1::PutResultResponse> Connection::call(const v1::PutResultRequest&, const Patience&);
template absl::StatusOr<v1::CacheStats> Connection::call(const v1::GetStatsRequest&, const Patience&);
template absl::StatusOr<v1::TidyResponse> Connection::call(const v1::TidyRequest&, const Patience&);
template absl::StatusOr<v1::RunResponse> Connection::call(const v1::JobSpec&, const Patience&);
template absl::StatusOr<v1::ClaimResponse> Connection::call(const v1::ClaimRequest&, const Patience&);
template absl::StatusOr<v1::RenewResponse> Connection::call(const v1::ClaimRequest&, const Patience&);
template absl::StatusOr<v1::FinishResponse> Connection::call(const v1::FinishRequest&, const Patience&);

absl::StatusOr<cache::Blob> Connection::get_blob(const cache::Digest& digest, uint64_t size, const Patience& patience) {
  size = std::min(size, k_largest_blob);
  Call own(m_parts->token, patience, size);
  v1::GetBlobRequest request;
  request.set_digest(std::string(digest.bytes()));
  const auto reader = m_parts->cache.GetBlob(&own.context, request);
  cache::Blob blob{digest};
  bool is_sound = true;
  for (v1::BlobChunk chunk; is_sound && reader->Read(&chunk);) {
    const std::optional<size_t> content = cache::content_size(chunk.data());
    is_sound = content && (blob.size += *content) <= size && (*content > 0 || blob.chunks.empty());
    blob.chunks.push_back(std::move(*chunk.mutable_data()));
  }
  if (!is_sound) own.context.TryCancel();
  const grpc::Status status = reader->Finish();
  if (!is_sound) return absl::DataLossError("a blob is damaged");
  if (!status.ok()) return to_status(status);
  return blob;
}

void Connection::doubt_blob(const cache::Digest& digest, const Patience& patience) {
  Call own(m_parts->token, patience);
  v1::GetBlobRequest request;
  request.set_digest(std::string(digest.bytes()));
  request.set_is_doubted(true);
  m_parts->cache.GetBlob(&own.context, request)->Finish();
}

absl::Status Connection::put_blob(const cache::Blob& blob, const Patience& patience) {
  Call own(m_parts->token, patience, blob.size);
  v1::PutBlobResponse response;
  const auto writer = m_parts->cache.PutBlob(&own.context, &response);
  v1::BlobChunk message;
  message.set_digest(std::string(blob.digest.bytes()));
  for (const std::string& chunk : blob.chunks) {
    message.set_data(chunk);
    if (!writer->Write(message)) break;
    message.clear_digest();
  }
  writer->WritesDone();
  return to_status(writer->Finish());
}

absl::Status Connection::check_health(const Patience& patience) {
  namespace health = grpc::health::v1;
  Call own("", patience);
  health::HealthCheckResponse response;
  const grpc::Status status = health::Health::Stub(m_parts->channel).Check(&own.context, {}, &response);
  if (!status.ok() || response.status() == health::HealthCheckResponse::SERVING) return to_status(status);
  return absl::UnavailableError("it is stopping");
}

std::string describe(const absl::Status& status) {
  const std::string said = printable(shorten(valid_utf8(std::string(status.message())), 300));
  switch (status.code()) {
    case absl::StatusCode::kDeadlineExceeded: return "does not answer in time";
    case absl::StatusCode::kUnauthenticated: return "does not accept the token";
    case absl::StatusCode::kUnavailable:
      return "cannot be reached (" + said +
             (said.ends_with("Socket closed") ? "; if it has TLS, its address may need `tls://`)" : ")");
    default: return "says: " + said;
  }
}

bool is_passing(const absl::Status& status) {
  // A server that stops cancels the calls that it has not begun.
  return absl::IsUnavailable(status) || absl::IsResourceExhausted(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsCancelled(status);
}

}  // namespace sinew::remote
