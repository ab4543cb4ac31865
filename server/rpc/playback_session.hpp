#pragma once

#include <absl/status/status.h>

#include "server/build/file_index.hpp"
#include "sinew/v1/playback.pb.h"
#include "worker/scenario/scenario.hpp"

namespace sinew::rpc {

// What one Play stream has open. Used by one thread.
class PlaybackSession {
 public:
  PlaybackSession(std::string root, build::FileIndex& index, std::stop_token stop)
      : m_root(std::move(root)), m_index(index), m_stop(std::move(stop)) {}

  // Fails, having done nothing, if the request is out of range. Throws Cancelled.
  absl::Status answer(const v1::PlayRequest& request, v1::PlayResponse& response);

 private:
  absl::Status check(const v1::PlayRequest& request) const;
  void load(v1::PlayResponse& response);
  void obey(const v1::Command& command);

  std::string m_root;
  build::FileIndex& m_index;
  std::stop_token m_stop;
  scenario::Casting m_casting;
  uint64_t m_seed = 0;
  bool m_has_graph = false;
  std::vector<build::Observation> m_inputs;
  std::unique_ptr<scenario::Simulation> m_simulation;
};

}  // namespace sinew::rpc
