#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <stop_token>

#include "server/cache/blob.hpp"
#include "server/remote/credentials.hpp"
#include "sinew/v1/team.pb.h"

namespace sinew::remote {

inline constexpr int k_largest_message = 16 << 20;
inline constexpr uint64_t k_largest_blob = uint64_t{4} << 30;
inline constexpr int k_largest_batch = 10'000;

// How long a call may take, and what ends it early.
struct Patience {
  std::chrono::milliseconds time;  // A transfer gets a further second for each megabyte.
  std::stop_token stop;
};

// The calls of proto/sinew/v1/team.proto. Thread-safe.
class Connection {
 public:
  // Connects at the first call.
  explicit Connection(const Endpoint& endpoint);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  const std::string& name() const { return m_name; }

  // For each call with one request and one response.
  template <typename Response, typename Request>
  absl::StatusOr<Response> call(const Request& request, const Patience& patience);

  // Its digest is only the one asked for: whoever unpacks it checks that.
  absl::StatusOr<cache::Blob> get_blob(const cache::Digest& digest, uint64_t size, const Patience& patience);
  void doubt_blob(const cache::Digest& digest, const Patience& patience);
  absl::Status put_blob(const cache::Blob& blob, const Patience& patience);
  absl::Status check_health(const Patience& patience);

 private:
  struct Parts;
  std::string m_name;
  std::unique_ptr<Parts> m_parts;
};

// For people: "refuses the token", "does not answer in time".
std::string describe(const absl::Status& status);

// Whether the same call may succeed later.
bool is_passing(const absl::Status& status);

}  // namespace sinew::remote
