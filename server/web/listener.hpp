#pragma once

#include <httplib.h>

#include <thread>

#include "server/os/process.hpp"

namespace sinew::web {

// Serves on a thread of its own, for as long as it lives.
class Listener {
 public:
  // Port 0 is any. Throws std::runtime_error if it cannot listen.
  Listener(httplib::Server& server, const std::string& host, int port) : m_server(server), m_port(port) {
    server.set_socket_options(os::reuse_address);  // The library's own would let two programs share a port.
    if (port == 0) m_port = server.bind_to_any_port(host);
    if (port == 0 ? m_port <= 0 : !server.bind_to_port(host, port))
      throw std::runtime_error("cannot listen on " + host + ":" + std::to_string(port));
    m_thread = std::jthread([&server] { server.listen_after_bind(); });
    while (!server.is_running()) std::this_thread::yield();  // Until then it would not hear `stop`.
  }
  ~Listener() { m_server.stop(); }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  int port() const { return m_port; }

 private:
  httplib::Server& m_server;
  int m_port;
  std::jthread m_thread;
};

}  // namespace sinew::web
