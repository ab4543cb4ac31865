#pragma once

#include <memory>
#include <string>

#include "server/build/engine.hpp"

namespace sinew::web {

// Serves the inspector's page and its calls over HTTP, on loopback, below a path that is a random token. Thread-safe.
class Inspector {
 public:
  explicit Inspector(build::Engine& engine);

  // Stop the engine first, so that streams of events end.
  ~Inspector();
  Inspector(const Inspector&) = delete;
  Inspector& operator=(const Inspector&) = delete;

  // Starts serving unless it has, and gives the page's address. Port 0 is any. Throws std::runtime_error.
  std::string open(uint16_t port);

 private:
  class Site;
  build::Engine& m_engine;
  Mutex m_mutex;
  std::unique_ptr<Site> m_site ABSL_GUARDED_BY(m_mutex);
};

}  // namespace sinew::web
