#pragma once

#include <grpcpp/impl/service_type.h>

#include <stop_token>

#include "server/shared/dispatcher.hpp"
#include "server/shared/doorman.hpp"

namespace sinew::shared {

struct JobSettings {
  Dispatcher* dispatcher;  // Null to run jobs here.
  size_t threads;
  std::stop_token draining;  // No further job starts.
  std::stop_token stop;      // Those under way end.
};

std::unique_ptr<grpc::Service> make_job_service(Store& store, Doorman& doorman, Metrics& metrics, JobSettings settings);

}  // namespace sinew::shared
