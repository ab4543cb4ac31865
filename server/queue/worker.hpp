#pragma once

#include "server/remote/credentials.hpp"

namespace sinew::queue {

struct WorkerSettings {
  remote::Endpoint server;
  std::string queue;  // A NATS URL.
  std::string name;
};

// Takes jobs one at a time, so that one which crashes it takes no other down. When it is told to stop, it finishes its
// job first. Call it before any thread starts. Throws if the server refuses it.
void work(const WorkerSettings& settings);

}  // namespace sinew::queue
