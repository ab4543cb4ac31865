#include "server/rpc/playback_service.hpp"

#include "server/rpc/playback_session.hpp"
#include "worker/base/cancellation.hpp"

namespace sinew::rpc {
namespace {

constexpr int k_most_streams = 32;
constexpr uint32_t k_most_updates = 10'000;

grpc::Status check(const v1::PlayRequest& request, const PlaybackSession& session) {
  if (!request.has_open() && !session.is_open())
    return {grpc::FAILED_PRECONDITION, "the first request must open a controller"};
  if (request.has_open() &&
      (resolve_path("", request.open().controller()).value_or("").empty() || !resolve_path("", request.open().model())))
    return {grpc::INVALID_ARGUMENT, "the controller and the model must lie within the project"};
  if (request.updates() > k_most_updates) return {grpc::INVALID_ARGUMENT, "a request may have 10000 updates"};
  if (!(request.seconds() >= 0 && request.seconds() <= runtime::Animator::k_longest_update))
    return {grpc::INVALID_ARGUMENT, "an update lasts from 0 to 3600 seconds"};
  return grpc::Status::OK;
}

}  // namespace

grpc::Status PlaybackService::serve(grpc::ServerReaderWriter<v1::PlayResponse, v1::PlayRequest>& stream) try {
  PlaybackSession session(m_engine.root(), m_engine.files(), m_stop.get_token());
  v1::PlayRequest request;
  for (v1::PlayResponse response; stream.Read(&request); response.Clear()) {
    if (grpc::Status fault = check(request, session); !fault.ok()) return fault;
    session.answer(request, response);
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
