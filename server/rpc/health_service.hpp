#pragma once

#include <atomic>
#include <set>

#include "grpc/health/v1/health.grpc.pb.h"

namespace sinew::rpc {

// gRPC's own health service starts the callback API's threads, which never stay asleep.
class HealthService final : public grpc::health::v1::Health::Service {
 public:
  using Response = grpc::health::v1::HealthCheckResponse;

  explicit HealthService(std::set<std::string> services) : m_services(std::move(services)) {}

  void stop_serving() { m_is_serving = false; }

  grpc::Status Check(grpc::ServerContext* /*context*/, const grpc::health::v1::HealthCheckRequest* request,
                     Response* response) override {
    if (!request->service().empty() && !m_services.contains(request->service()))
      return {grpc::NOT_FOUND, "there is no such service"};
    response->set_status(m_is_serving ? Response::SERVING : Response::NOT_SERVING);
    return grpc::Status::OK;
  }

 private:
  const std::set<std::string> m_services;
  std::atomic<bool> m_is_serving = true;
};

}  // namespace sinew::rpc
