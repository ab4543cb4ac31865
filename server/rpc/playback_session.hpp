#pragma once

#include "server/build/file_index.hpp"
#include "sinew/v1/playback.pb.h"
#include "worker/scenario/scenario.hpp"

namespace sinew::rpc {

// What one Play stream has open. Used by one thread.
class PlaybackSession {
 public:
  PlaybackSession(std::string root, build::FileIndex& index, std::stop_token stop)
      : m_root(std::move(root)), m_index(index), m_stop(std::move(stop)) {}

  bool is_open() const { return !m_casting.controller.empty(); }

  // The request's numbers and paths are in range. Throws Cancelled.
  void answer(const v1::PlayRequest& request, v1::PlayResponse& response);

 private:
  void load(v1::PlayResponse& response);
  void obey(const v1::Command& command);

  std::string m_root;
  build::FileIndex& m_index;
  std::stop_token m_stop;
  scenario::Casting m_casting;
  uint64_t m_seed = 0;
  std::vector<build::Observation> m_inputs;
  std::unique_ptr<scenario::Simulation> m_simulation;
};

}  // namespace sinew::rpc
