#include "server/web/inspector.hpp"

#include <fmt/core.h>
#include <openssl/crypto.h>

#include "server/os/disk_sources.hpp"
#include "server/web/calls.hpp"
#include "server/web/listener.hpp"

namespace sinew::web {
namespace {

using httplib::Request;
using httplib::Response;

constexpr size_t k_largest_request = 64 << 10;

// Another site's page can reach loopback through a name of its own, or by sending across origins. Any port is fine,
// for the sake of tunnels.
bool is_from_own_page(const Request& request) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.find(':'));
  return (name == "127.0.0.1" || name == "localhost") &&
         (!request.has_header("Origin") || request.get_header_value("Origin") == "http://" + host);
}

httplib::Headers protective_headers() {
  return {{"Content-Security-Policy",
           "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self' blob:; img-src blob: data:; "
           "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
          {"Cache-Control", "no-store"},
          {"Referrer-Policy", "same-origin"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"X-Content-Type-Options", "nosniff"}};
}

}  // namespace

class Inspector::Site {
 public:
  Site(build::Engine& engine, uint16_t port) : m_calls(engine) {
    // Each open connection takes a thread, and a browser has six.
    m_server.new_task_queue = [] { return new httplib::ThreadPool(Calls::k_most_streams + 24); };
    m_server.set_payload_max_length(k_largest_request).set_tcp_nodelay(true).set_default_headers(protective_headers());
    m_server.set_keep_alive_max_count(SIZE_MAX).set_keep_alive_timeout(1);
    m_server.set_pre_routing_handler([this](const Request& request, Response& response) {
      if (is_admitted(request)) return httplib::Server::HandlerResponse::Unhandled;
      response.status = 403;
      response.set_content("Open the address that `sinew ui` prints.\n", "text/plain");
      return httplib::Server::HandlerResponse::Handled;
    });
    add_file("", "index.html", "text/html; charset=utf-8");
    add_file("main.js", "main.js", "text/javascript");
    add_file("main.css", "main.css", "text/css");
    m_calls.add_to(m_server, m_prefix);
    m_listener.emplace(m_server, "127.0.0.1", port);
  }

  ~Site() { m_calls.stop(); }
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  int port() const { return m_listener->port(); }
  std::string url() const { return fmt::format("http://127.0.0.1:{}{}", port(), m_prefix); }

 private:
  // The library checks neither ranges nor the size of a body that comes in chunks, and the page needs neither.
  bool is_admitted(const Request& request) const {
    return request.path.size() >= m_prefix.size() &&
           CRYPTO_memcmp(request.path.data(), m_prefix.data(), m_prefix.size()) == 0 && is_from_own_page(request) &&
           !request.has_header("Range") && !request.has_header("Transfer-Encoding");
  }

  // It is read now, so that it still fits this daemon after an upgrade.
  void add_file(const std::string& path, const std::string& name, const char* type) {
    const std::string folder = os::real_path(os::program_folder() + "/" SINEW_PAGE_FOLDER);
    std::optional<std::string> content = os::DiskSources(folder).read(name, size_t{64} << 20);
    if (!content) throw std::runtime_error(fmt::format("the inspector is not installed: {} lacks {}", folder, name));
    m_server.Get(m_prefix + path, [type, bytes = std::move(*content)](const Request&, Response& response) {
      // Unlike plain content, this is not compressed, which would take a second.
      response.set_content_provider(bytes.size(), type, [&bytes](size_t offset, size_t size, httplib::DataSink& sink) {
        return sink.write(bytes.data() + offset, size);
      });
    });
  }

  const std::string m_prefix = "/" + cache::Digest::random().hex().substr(0, 32) + "/";
  Calls m_calls;
  httplib::Server m_server;
  std::optional<Listener> m_listener;
};

Inspector::Inspector(build::Engine& engine) : m_engine(engine) {}
Inspector::~Inspector() = default;

std::string Inspector::open(uint16_t port) {
  const Lock lock(m_mutex);
  if (!m_site) m_site = std::make_unique<Site>(m_engine, port);
  if (port != 0 && port != m_site->port())
    throw std::runtime_error(fmt::format("the inspector is on port {} already; `sinew stop` ends it", m_site->port()));
  return m_site->url();
}

}  // namespace sinew::web
