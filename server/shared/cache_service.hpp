#pragma once

#include <grpcpp/impl/service_type.h>

#include "server/shared/doorman.hpp"
#include "server/shared/store.hpp"

namespace sinew::shared {

std::unique_ptr<grpc::Service> make_cache_service(Store& store, Doorman& doorman, Metrics& metrics);

}  // namespace sinew::shared
