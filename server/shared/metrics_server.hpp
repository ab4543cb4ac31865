#pragma once

#include <functional>
#include <memory>

#include "server/shared/team_server.hpp"
#include "server/shared/tokens.hpp"

namespace httplib {
class Server;
}

namespace sinew::web {
class Listener;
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

  int port() const;

 private:
  std::unique_ptr<httplib::Server> m_server;
  std::unique_ptr<web::Listener> m_listener;
};

}  // namespace sinew::shared
