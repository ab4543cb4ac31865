#include "server/shared/metrics_server.hpp"

#include <httplib.h>

namespace sinew::shared {

MetricsServer::MetricsServer(const Settings& settings, Tokens& tokens, std::function<std::string()> scrape)
    : m_server(settings.certificate_file.empty() ? std::make_unique<httplib::Server>()
                                                 : std::make_unique<httplib::SSLServer>(
                                                       settings.certificate_file.c_str(), settings.key_file.c_str())),
      m_port(settings.metrics->port) {
  m_server->set_payload_max_length(0).set_keep_alive_max_count(1);
  m_server->Get("/metrics",
                [&tokens, text = std::move(scrape)](const httplib::Request& request, httplib::Response& response) {
                  if (tokens.find(request.get_header_value("Authorization")))
                    return response.set_content(text(), "text/plain; version=0.0.4");
                  response.status = 401;
                  response.set_header("WWW-Authenticate", "Bearer");
                });
  const std::string& host = settings.metrics->host;
  const bool is_bound =
      m_port == 0 ? (m_port = m_server->bind_to_any_port(host)) > 0 : m_server->bind_to_port(host, m_port);
  if (!is_bound) throw std::runtime_error("cannot listen on " + settings.metrics->text());
  m_thread = std::thread([this] { m_server->listen_after_bind(); });
  while (!m_server->is_running()) std::this_thread::yield();  // Until then it would not hear `stop`.
}

MetricsServer::~MetricsServer() {
  m_server->stop();
  m_thread.join();
}

}  // namespace sinew::shared
