#include "server/rpc/event_streams.hpp"

#include <functional>

namespace sinew::rpc {
namespace {

enum class Method : uint8_t { build, subscribe };

struct Shared {
  StreamingService& service;
  grpc::ServerCompletionQueue& queue;
  build::Engine& engine;
  size_t calls = 0;  // Including the two that wait for clients.
};

// What the queue gives back for a finished operation.
using Completion = std::function<void(bool succeeded)>;

// One call, from waiting for its client to deleting itself. It has at most one write under way, and takes the next
// event only when that is done, so a client that does not read holds nothing up.
class Call {
 public:
  static void await(Shared& shared, Method method) { new Call(shared, method); }

 private:
  Call(Shared& shared, Method method) : m_shared(shared), m_method(method) {
    ++shared.calls;
    m_context.AsyncNotifyWhenDone(&m_on_done);
    if (method == Method::build) {
      shared.service.RequestBuild(&m_context, &m_build_request, &m_writer, &shared.queue, &shared.queue, &m_on_start);
    } else {
      shared.service.RequestSubscribe(&m_context, &m_subscribe_request, &m_writer, &shared.queue, &shared.queue,
                                      &m_on_start);
    }
  }

  ~Call() { --m_shared.calls; }

  void start(bool has_client) {
    if (!has_client) {
      delete this;
      return;
    }
    await(m_shared, m_method);
    const bool is_build = m_method == Method::build;
    m_log = is_build ? m_shared.engine.build(m_build_request) : m_shared.engine.subscribe();
    auto reader = std::make_unique<build::EventLog::Reader>(
        m_log, is_build ? std::nullopt : std::optional(m_subscribe_request.cursor()), [this] { send_next(); });
    {
      const Lock lock(m_mutex);
      m_reader = std::move(reader);
    }
    advance();
  }

  // Also called on the publisher's thread.
  void send_next() {
    const Lock lock(m_mutex);
    if (!m_reader || m_is_sending || m_is_closed) return;
    if (const std::optional<v1::Event> event = m_reader->next()) {
      m_has_summary |= event->has_summary();
      m_is_sending = true;
      m_writer.Write(*event, &m_on_sent);
    } else if (m_reader->is_at_end()) {
      const bool is_cut_short = m_method == Method::build && !m_has_summary;
      m_is_sending = m_is_closed = true;
      m_writer.Finish(is_cut_short ? grpc::Status(grpc::UNAVAILABLE, "the daemon is stopping") : grpc::Status::OK,
                      &m_on_sent);
    }
  }

  void sent(bool succeeded) {
    {
      const Lock lock(m_mutex);
      m_is_sending = false;
      m_is_closed |= !succeeded;
    }
    advance();
  }

  void done() {
    m_is_done = true;
    {
      const Lock lock(m_mutex);
      m_is_closed = true;
    }
    advance();
  }

  void advance() {
    send_next();
    std::unique_ptr<build::EventLog::Reader> reader;
    {
      const Lock lock(m_mutex);
      if (!m_is_done || m_is_sending || !m_reader) return;
      reader = std::move(m_reader);
    }
    reader.reset();  // Waits for a publisher that is in send_next, so the lock must not be held.
    if (m_method == Method::build) {
      m_shared.engine.cancel(m_log);
    } else {
      m_shared.engine.unsubscribe();
    }
    delete this;
  }

  Shared& m_shared;
  const Method m_method;
  grpc::ServerContext m_context;
  grpc::ServerAsyncWriter<v1::Event> m_writer{&m_context};
  v1::BuildRequest m_build_request;
  v1::SubscribeRequest m_subscribe_request;
  std::shared_ptr<build::EventLog> m_log;
  bool m_is_done = false;
  Completion m_on_start = [this](bool succeeded) { start(succeeded); };
  Completion m_on_sent = [this](bool succeeded) { sent(succeeded); };
  Completion m_on_done = [this](bool /*succeeded*/) { done(); };

  Mutex m_mutex;
  std::unique_ptr<build::EventLog::Reader> m_reader ABSL_GUARDED_BY(m_mutex);
  bool m_is_sending ABSL_GUARDED_BY(m_mutex) = false;
  bool m_is_closed ABSL_GUARDED_BY(m_mutex) = false;
  bool m_has_summary ABSL_GUARDED_BY(m_mutex) = false;
};

}  // namespace

void serve_event_streams(StreamingService& service, grpc::ServerCompletionQueue& queue, build::Engine& engine) {
  Shared shared{service, queue, engine};
  Call::await(shared, Method::build);
  Call::await(shared, Method::subscribe);
  void* tag = nullptr;
  bool succeeded = false;
  while (shared.calls > 0 && queue.Next(&tag, &succeeded)) {
    const Completion completion = *static_cast<Completion*>(tag);  // A copy, because the call may delete itself.
    completion(succeeded);
  }
}

}  // namespace sinew::rpc
