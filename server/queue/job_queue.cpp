#include "server/queue/job_queue.hpp"

#include <nats/nats.h>

#include "server/cache/digest.hpp"
#include "worker/jobs/job.hpp"

namespace sinew::queue {
namespace {

constexpr const char* k_consumer = "workers";
constexpr int64_t k_timeout_milliseconds = 2000;

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

natsMsg* as_message(void* message) { return static_cast<natsMsg*>(message); }

}  // namespace

struct JobQueue::Link {
  Owned<natsConnection> connection{nullptr, &natsConnection_Destroy};
  Owned<jsCtx> context{nullptr, &jsCtx_Destroy};
  Owned<natsSubscription> subscription{nullptr, &natsSubscription_Destroy};
  bool has_consumer = false;
};

JobQueue::Message::Message(void* message) : m_message(message, [](void* own) { natsMsg_Destroy(as_message(own)); }) {}

std::string JobQueue::Message::key() const {
  const natsMsg* own = as_message(m_message.get());
  return {natsMsg_GetData(own), static_cast<size_t>(natsMsg_GetDataLength(own))};
}

void JobQueue::Message::keep() { natsMsg_InProgress(as_message(m_message.get()), nullptr); }
void JobQueue::Message::acknowledge() { natsMsg_Ack(as_message(m_message.get()), nullptr); }

JobQueue::JobQueue(std::string url)
    : m_url(std::move(url)), m_stream("sinew-" + cache::Digest::of(jobs::version_of_jobs()).hex().substr(0, 16)) {}

JobQueue::~JobQueue() = default;

absl::Status JobQueue::check(int code) {
  if (code == NATS_OK) return absl::OkStatus();
  m_link.reset();
  if (code == NATS_NO_RESPONDERS) return absl::UnavailableError("JetStream does not answer; NATS needs the flag -js");
  return absl::UnavailableError(natsStatus_GetText(static_cast<natsStatus>(code)));
}

absl::Status JobQueue::connect() {
  if (m_link) return absl::OkStatus();
  m_link = std::make_unique<Link>();
  natsOptions* options = nullptr;
  natsConnection* connection = nullptr;
  jsCtx* context = nullptr;
  natsStatus code = natsOptions_Create(&options);
  const Owned<natsOptions> owned(options, &natsOptions_Destroy);
  if (code == NATS_OK) code = natsOptions_SetURL(options, m_url.c_str());
  // After a restart the stream may be gone, so everything starts again from here.
  if (code == NATS_OK) code = natsOptions_SetAllowReconnect(options, false);
  if (code == NATS_OK) code = natsOptions_SetSendAsap(options, true);
  if (code == NATS_OK) code = natsOptions_SetSecure(options, m_url.starts_with("tls://"));
  if (code == NATS_OK) code = natsOptions_SetTimeout(options, k_timeout_milliseconds);
  if (code == NATS_OK) code = natsConnection_Connect(&connection, options);
  m_link->connection.reset(connection);
  jsOptions settings;
  jsOptions_Init(&settings);
  settings.Wait = k_timeout_milliseconds;
  if (code == NATS_OK) code = natsConnection_JetStream(&context, connection, &settings);
  m_link->context.reset(context);
  return check(code);
}

absl::StatusOr<uint64_t> JobQueue::open_stream(std::chrono::milliseconds lease) {
  if (absl::Status status = connect(); !status.ok()) return status;
  jsCtx* context = m_link->context.get();
  jsStreamInfo* info = nullptr;
  natsStatus code = js_GetStreamInfo(&info, context, m_stream.c_str(), nullptr, nullptr);
  if (code == NATS_NOT_FOUND) {
    jsStreamConfig stream;
    jsStreamConfig_Init(&stream);
    stream.Name = m_stream.c_str();
    stream.Retention = js_WorkQueuePolicy;
    code = js_AddStream(&info, context, &stream, nullptr, nullptr);
    m_link->has_consumer = false;
  }
  const Owned<jsStreamInfo> owned(info, &jsStreamInfo_Destroy);
  if (code == NATS_OK && !std::exchange(m_link->has_consumer, true)) {
    // Deliveries have no limit, since a message past one would stay in the stream. The server counts attempts.
    jsConsumerConfig consumer;
    jsConsumerConfig_Init(&consumer);
    consumer.Durable = k_consumer;
    consumer.AckPolicy = js_AckExplicit;
    consumer.AckWait = std::chrono::nanoseconds(lease).count();
    consumer.MaxAckPending = 100'000;
    consumer.MaxWaiting = 10'000;
    code = js_AddConsumer(nullptr, context, m_stream.c_str(), &consumer, nullptr, nullptr);
  }
  if (absl::Status status = check(code); !status.ok()) return status;
  return info->State.Msgs;
}

absl::Status JobQueue::publish(std::string_view key) {
  if (absl::Status status = connect(); !status.ok()) return status;
  return check(js_Publish(nullptr, m_link->context.get(), m_stream.c_str(), key.data(), static_cast<int>(key.size()),
                          nullptr, nullptr));
}

absl::StatusOr<std::optional<JobQueue::Message>> JobQueue::take(std::chrono::milliseconds wait) {
  if (absl::Status status = connect(); !status.ok()) return status;
  if (!m_link->subscription) {
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = m_stream.c_str();
    options.Consumer = k_consumer;
    natsSubscription* subscription = nullptr;
    const natsStatus code = js_PullSubscribe(&subscription, m_link->context.get(), m_stream.c_str(), k_consumer,
                                             nullptr, &options, nullptr);
    m_link->subscription.reset(subscription);
    if (absl::Status status = check(code); !status.ok()) return status;
  }
  natsMsgList list{};
  const natsStatus code = natsSubscription_Fetch(&list, m_link->subscription.get(), 1, wait.count(), nullptr);
  std::optional<Message> message;
  if (code == NATS_OK && list.Count > 0) message.emplace(std::exchange(list.Msgs[0], nullptr));
  natsMsgList_Destroy(&list);
  if (absl::Status status = check(code == NATS_TIMEOUT ? NATS_OK : code); !status.ok()) return status;
  return message;
}

}  // namespace sinew::queue
