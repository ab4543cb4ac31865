#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "sinew/v1/build.pb.h"

namespace sinew::client {

// A connection to a daemon. Calls block, and are described in proto/sinew/v1/build.proto. Thread-safe.
class Client {
 public:
  using OnEvent = std::function<void(const v1::Event&)>;

  // A gRPC target, such as "unix:/path/to/socket". Connects at the first call.
  explicit Client(const std::string& address);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  absl::Status build(const v1::BuildRequest& request, const OnEvent& on_event, const std::stop_token& stop = {});
  absl::Status subscribe(const std::string& cursor, const OnEvent& on_event, const std::stop_token& stop = {});
  absl::Status download(const v1::Artifact& artifact, const std::function<void(std::string_view)>& on_chunk);
  absl::StatusOr<v1::Status> status();
  absl::StatusOr<std::string> open_inspector(uint16_t port);
  absl::Status shutdown();

 private:
  struct Connection;
  std::unique_ptr<Connection> m_connection;
};

}  // namespace sinew::client
