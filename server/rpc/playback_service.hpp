#pragma once

#include <atomic>

#include "server/build/engine.hpp"
#include "sinew/v1/playback.grpc.pb.h"

namespace sinew::rpc {

// Each stream has a thread, which sleeps until its client asks for something.
class PlaybackService final : public v1::PlaybackService::Service {
 public:
  explicit PlaybackService(build::Engine& engine) : m_engine(engine) {}

  grpc::Status Play(grpc::ServerContext* context,
                    grpc::ServerReaderWriter<v1::PlayResponse, v1::PlayRequest>* stream) override;

  // Breaks off the work that streams are doing.
  void stop() { m_stop.request_stop(); }

 private:
  grpc::Status serve(grpc::ServerReaderWriter<v1::PlayResponse, v1::PlayRequest>& stream);

  build::Engine& m_engine;
  std::stop_source m_stop;
  std::atomic<int> m_streams = 0;
};

}  // namespace sinew::rpc
