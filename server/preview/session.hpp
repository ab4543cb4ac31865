#pragma once

#include "server/build/engine.hpp"
#include "server/preview/performer.hpp"

namespace sinew::preview {

// A clip as its source has it, beside the clip as it was built. Used by one thread at a time.
class Session {
 public:
  Session(build::Engine& engine, std::stop_token stop) : m_engine(engine), m_stop(std::move(stop)) {}

  // Fails, having done nothing, if the request is out of range. Throws Cancelled.
  absl::Status answer(const inspector::PreviewRequest& request, inspector::PreviewResponse& response);

 private:
  build::Engine& m_engine;
  std::stop_token m_stop;
  std::optional<double> m_duration;  // Once a clip is open.
  Poser m_source;
  Poser m_result;
};

// Throws InputError and Cancelled.
inspector::Figure read_figure(build::Engine& engine, const std::string& model, const std::stop_token& stop);

}  // namespace sinew::preview
