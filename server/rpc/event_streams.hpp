#pragma once

#include <grpcpp/completion_queue.h>

#include "server/build/engine.hpp"
#include "sinew/v1/build.grpc.pb.h"

namespace sinew::rpc {

using StreamingService =
    v1::BuildService::WithAsyncMethod_Build<v1::BuildService::WithAsyncMethod_Subscribe<v1::BuildService::Service>>;

// Serves the Build and Subscribe calls on the calling thread, until the server has shut down and they have all ended.
//
// These use a completion queue. With blocking handlers each subscriber would take a thread and have to poll to see its
// client go; gRPC 1.51's callback API wakes every second and then sleeps for 100 ms, events waiting.
void serve_event_streams(StreamingService& service, grpc::ServerCompletionQueue& queue, build::Engine& engine);

}  // namespace sinew::rpc
