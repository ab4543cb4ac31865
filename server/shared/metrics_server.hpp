#pragma once

#include <functional>
#include <thread>

#include "server/shared/team_server.hpp"
#include "server/shared/tokens.hpp"

namespace httplib {
class Server;
}

namespace sinew::shared {

// Serves /metrics over HTTP to anyone with a token, with TLS if the server has it.
class MetricsServer {
 public:
  // Throws std::runtime_error if it cannot listen.
  MetricsServer(const Settings& settings, Tokens& tokens, std::function<std::string()> scrape);
  ~MetricsServer();
  MetricsServer(const MetricsServer&) = delete;
  MetricsServer& operator=(const MetricsServer&) = delete;

  int port() const { return m_port; }

 private:
  std::unique_ptr<httplib::Server> m_server;
  int m_port;
  std::thread m_thread;
};

}  // namespace sinew::shared
