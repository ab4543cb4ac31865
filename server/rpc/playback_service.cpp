#include "server/rpc/playback_service.hpp"

#include "server/rpc/playback_session.hpp"
#include "worker/base/cancellation.hpp"

namespace sinew::rpc {
namespace {

constexpr int k_most_streams = 32;

}  // namespace

grpc::Status PlaybackService::serve(grpc::ServerReaderWriter<v1::PlayResponse, v1::PlayRequest>& stream) try {
  PlaybackSession session(m_engine.root(), m_engine.files(), m_stop.get_token());
  v1::PlayRequest request;
  for (v1::PlayResponse response; stream.Read(&request); response.Clear()) {
    if (const absl::Status fault = session.answer(request, response); !fault.ok())
      return {static_cast<grpc::StatusCode>(fault.code()), std::string(fault.message())};
    if (!stream.Write(response)) break;
  }
  return grpc::Status::OK;
} catch (const Cancelled&) {
  return {grpc::UNAVAILABLE, "the daemon is stopping"};
} catch (const std::exception& fault) {
  return {grpc::INTERNAL, fault.what()};
}

grpc::Status PlaybackService::Play(grpc::ServerContext* /*context*/,
                                   grpc::ServerReaderWriter<v1::PlayResponse, v1::PlayRequest>* stream) {
  grpc::Status status = ++m_streams <= k_most_streams
                            ? serve(*stream)
                            : grpc::Status(grpc::RESOURCE_EXHAUSTED, "32 streams are playing already");
  --m_streams;
  return status;
}

}  // namespace sinew::rpc
