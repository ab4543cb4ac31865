#pragma once

#include <httplib.h>

#include <atomic>
#include <deque>

#include "server/preview/session.hpp"
#include "server/rpc/playback_session.hpp"

namespace sinew::web {

// The page's calls. Each posts one Protocol Buffers message and gets one, or else an error as text. `events` gets a
// stream of them, each after its size. Thread-safe.
class Calls {
 public:
  static constexpr int k_most_streams = 16;

  explicit Calls(build::Engine& engine) : m_engine(engine) {}

  void add_to(httplib::Server& server, const std::string& prefix);

  // Cancels those under way.
  void stop() { m_stop.request_stop(); }

 private:
  // What one tab has open. A tab chooses its own name, and opens again what has been forgotten.
  struct Tab {
    Tab(std::string own_name, build::Engine& engine, const std::stop_token& stop)
        : name(std::move(own_name)), playback(engine.root(), engine.files(), stop), preview(engine, stop) {}

    const std::string name;
    Mutex mutex;
    rpc::PlaybackSession playback ABSL_GUARDED_BY(mutex);
    preview::Session preview ABSL_GUARDED_BY(mutex);
  };

  std::shared_ptr<Tab> tab_of(const httplib::Request& request);
  void stream_events(const httplib::Request& request, httplib::Response& response);

  build::Engine& m_engine;
  std::stop_source m_stop;
  std::atomic<int> m_streams = 0;
  Mutex m_mutex;
  std::deque<std::shared_ptr<Tab>> m_tabs ABSL_GUARDED_BY(m_mutex);  // The least recently used is first.
};

}  // namespace sinew::web
