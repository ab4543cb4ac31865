#pragma once

#include <grpcpp/server_context.h>

#include "server/shared/metrics.hpp"
#include "server/shared/tokens.hpp"

namespace sinew::shared {

enum class Access : uint8_t { read, write };

// What every call goes through: the check of its token, the limit on calls, its metrics, and turning what it throws
// into a status. Thread-safe.
class Doorman {
 public:
  static constexpr int k_most_calls = 1000;

  Doorman(Tokens& tokens, Metrics& metrics) : m_tokens(tokens), m_metrics(metrics) {}

  grpc::Status admit(grpc::ServerContext& context, const Metrics::Calls& calls, Access access,
                     const std::function<void(const Holder&)>& work);

 private:
  Tokens& m_tokens;
  Metrics& m_metrics;
  std::atomic<int> m_calls = 0;
  std::atomic<int64_t> m_last_complaint = 0;
};

}  // namespace sinew::shared
