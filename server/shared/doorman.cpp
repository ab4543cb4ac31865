#include "server/shared/doorman.hpp"

#include <fmt/core.h>

#include "server/cache/entries.hpp"
#include "server/queue/log.hpp"
#include "server/shared/refusal.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/diagnostic.hpp"

namespace sinew::shared {

grpc::Status Doorman::admit(grpc::ServerContext& context, const Metrics::Calls& calls, Access access,
                            const std::function<void(const Holder&)>& work) {
  const auto start = std::chrono::steady_clock::now();
  absl::Status status;
  std::string cause;
  std::optional<Holder> holder;
  try {
    if (++m_calls > k_most_calls)
      throw Refusal(Code::kResourceExhausted, fmt::format("{} calls are under way", k_most_calls));
    const auto header = context.client_metadata().find("authorization");
    if (header != context.client_metadata().end())
      holder = m_tokens.find({header->second.data(), header->second.size()});
    if (!holder) throw Refusal(Code::kUnauthenticated, "the token is missing, unknown or revoked");
    if (access == Access::write && !holder->may_write)
      throw Refusal(Code::kPermissionDenied, "this needs a token that can write");
    work(*holder);
  } catch (const Refusal& refusal) {
    status = {refusal.code, refusal.what()};
  } catch (const InputError& fault) {
    status = absl::InvalidArgumentError(fault.what());
  } catch (const Cancelled&) {
    status = absl::UnavailableError("the call was cancelled, or the server is stopping");
  } catch (const std::exception& fault) {
    // The cause may name the server's files.
    status = absl::InternalError("the server has a fault; its log has the cause");
    cause = fault.what();
  }
  --m_calls;
  calls.seconds.Observe(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  if (status.ok()) {
    calls.succeeded.Increment();
    return grpc::Status::OK;
  }
  const std::string code = absl::StatusCodeToString(status.code());
  m_metrics.count_fault(calls, code);
  // Anyone can make a call fail, so the log takes ten of those a second.
  const int64_t tenth = cache::now_in_microseconds() / 100'000;
  if (!absl::IsNotFound(status) && m_last_complaint.exchange(tenth) != tenth) {
    queue::log(cause.empty() ? queue::Level::warn : queue::Level::err, "call_failed",
               {{"method", calls.method},
                {"code", code},
                {"peer", context.peer()},
                {"token", holder ? holder->name : ""},
                {"cause", cause.empty() ? std::string(status.message()) : cause}});
  }
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

}  // namespace sinew::shared
