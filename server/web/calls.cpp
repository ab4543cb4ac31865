#include "server/web/calls.hpp"

#include <google/protobuf/util/delimited_message_util.h>

#include <algorithm>
#include <sstream>

#include "worker/base/cancellation.hpp"

namespace sinew::web {
namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* k_binary = "application/octet-stream";
constexpr size_t k_most_tabs = 8;

void refuse(Response& response, const absl::Status& fault) {
  response.status = absl::IsFailedPrecondition(fault) ? 409 : (absl::IsUnavailable(fault) ? 503 : 400);
  response.set_content(std::string(fault.message()), "text/plain; charset=utf-8");
}

template <typename In, typename Out, typename Answer>
httplib::Server::Handler call(Answer answer) {
  return [answer](const Request& request, Response& response) {
    In in;
    Out out;
    try {
      if (!in.ParseFromString(request.body)) return refuse(response, absl::InvalidArgumentError("this is no request"));
      if (const absl::Status fault = answer(request, in, out); !fault.ok()) return refuse(response, fault);
      response.body = out.SerializeAsString();
      response.set_header("Content-Type", k_binary);
    } catch (const Cancelled&) {
      refuse(response, absl::UnavailableError("the daemon is stopping"));
    } catch (const std::exception& fault) {
      refuse(response, absl::InternalError(fault.what()));
    }
  };
}

// A subscriber with a thread to itself.
class Subscription {
 public:
  Subscription(build::Engine& engine, const std::string& cursor)
      : m_engine(engine), m_reader(engine.subscribe(), cursor, [this] {
          const Lock lock(m_mutex);
          m_is_woken = true;
          m_woken.wake_one();
        }) {}
  ~Subscription() { m_engine.unsubscribe(); }
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;

  // Sends what there is, or waits a while for more. False if the page has gone.
  bool pump(httplib::DataSink& sink) {
    constexpr std::streamoff k_batch = 256 << 10;
    std::ostringstream batch;
    while (batch.tellp() < k_batch) {
      const std::optional<v1::Event> event = m_reader.next();
      if (!event) break;
      google::protobuf::util::SerializeDelimitedToOstream(*event, &batch);
    }
    if (batch.tellp() > 0) return sink.write(batch.view().data(), batch.view().size());
    if (m_reader.is_at_end()) return sink.done(), true;
    const Lock lock(m_mutex);
    if (!m_is_woken) m_woken.wait(m_mutex, absl::Seconds(2));
    m_is_woken = false;
    return sink.is_writable();
  }

 private:
  build::Engine& m_engine;
  Mutex m_mutex;
  Signal m_woken;
  bool m_is_woken ABSL_GUARDED_BY(m_mutex) = false;
  build::EventLog::Reader m_reader;
};

}  // namespace

std::shared_ptr<Calls::Tab> Calls::tab_of(const Request& request) {
  const std::string name = request.get_param_value("tab");
  const Lock lock(m_mutex);
  const auto known = std::ranges::find_if(m_tabs, [&](const auto& tab) { return tab->name == name; });
  if (known != m_tabs.end()) {
    std::rotate(known, known + 1, m_tabs.end());
  } else {
    if (m_tabs.size() == k_most_tabs) m_tabs.pop_front();
    m_tabs.push_back(std::make_shared<Tab>(name, m_engine, m_stop.get_token()));
  }
  return m_tabs.back();
}

void Calls::stream_events(const Request& request, Response& response) {
  v1::SubscribeRequest wanted;
  if (!wanted.ParseFromString(request.body)) return refuse(response, absl::InvalidArgumentError("this is no request"));
  if (++m_streams > k_most_streams) {
    --m_streams;
    return refuse(response, absl::UnavailableError("16 pages are open already"));
  }
  response.set_chunked_content_provider(
      k_binary,
      [own = std::make_shared<Subscription>(m_engine, wanted.cursor())](size_t, httplib::DataSink& sink) {
        return own->pump(sink);
      },
      [this](bool) { --m_streams; });
}

void Calls::add_to(httplib::Server& server, const std::string& prefix) {
  server.Post(prefix + "events", [this](const Request& request, Response& out) { stream_events(request, out); });
  server.Post(prefix + "status", call<v1::GetStatusRequest, v1::Status>([this](const auto&, const auto&, auto& out) {
                out = m_engine.status();
                return absl::OkStatus();
              }));
  server.Post(prefix + "explain",
              call<v1::ExplainRequest, v1::Explanation>([this](const auto&, const auto& in, auto& out) {
                out = m_engine.explain(in.path()).value_or(v1::Explanation());
                return absl::OkStatus();
              }));
  server.Post(prefix + "figure",
              call<inspector::FigureRequest, inspector::Figure>([this](const auto&, const auto& in, auto& out) {
                out = preview::read_figure(m_engine, in.model(), m_stop.get_token());
                return absl::OkStatus();
              }));
  server.Post(prefix + "play",
              call<v1::PlayRequest, v1::PlayResponse>([this](const auto& request, const auto& in, auto& out) {
                const std::shared_ptr<Tab> tab = tab_of(request);
                const Lock lock(tab->mutex);
                return tab->playback.answer(in, out);
              }));
  server.Post(prefix + "preview", call<inspector::PreviewRequest, inspector::PreviewResponse>(
                                      [this](const auto& request, const auto& in, auto& out) {
                                        const std::shared_ptr<Tab> tab = tab_of(request);
                                        const Lock lock(tab->mutex);
                                        return tab->preview.answer(in, out);
                                      }));
}

}  // namespace sinew::web
