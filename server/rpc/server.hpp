#pragma once

#include <functional>
#include <memory>
#include <string>

#include "server/build/engine.hpp"

namespace sinew::rpc {

struct ServerSettings {
  std::string socket_path;
  std::function<bool()> is_polling;
  std::function<void()> request_stop;                        // For the Shutdown call.
  std::function<std::string(uint16_t port)> open_inspector;  // Gives its address, or throws.
};

// Serves an engine over gRPC on a Unix socket, with health and reflection. It checks requests and hands them on.
class Server {
 public:
  // Throws std::runtime_error if it cannot listen.
  Server(build::Engine& engine, ServerSettings settings);

  // Stop the engine first, so that streams end by themselves. Those that have not after a moment are cut off.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

 private:
  struct Parts;
  std::unique_ptr<Parts> m_parts;
};

}  // namespace sinew::rpc
