#include "server/shared/metrics_server.hpp"

#include "server/web/listener.hpp"

namespace sinew::shared {

MetricsServer::MetricsServer(const Settings& settings, Tokens& tokens, std::function<std::string()> scrape)
    : m_server(settings.certificate_file.empty() ? std::make_unique<httplib::Server>()
                                                 : std::make_unique<httplib::SSLServer>(
                                                       settings.certificate_file.c_str(), settings.key_file.c_str())) {
  m_server->set_payload_max_length(0).set_keep_alive_max_count(1);
  m_server->Get("/metrics",
                [&tokens, text = std::move(scrape)](const httplib::Request& request, httplib::Response& response) {
                  if (tokens.find(request.get_header_value("Authorization")))
                    return response.set_content(text(), "text/plain; version=0.0.4");
                  response.status = 401;
                  response.set_header("WWW-Authenticate", "Bearer");
                });
  m_listener = std::make_unique<web::Listener>(*m_server, settings.metrics->host, settings.metrics->port);
}

MetricsServer::~MetricsServer() = default;

int MetricsServer::port() const { return m_listener->port(); }

}  // namespace sinew::shared
