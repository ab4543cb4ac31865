#pragma once

#include "server/remote/address.hpp"

namespace sinew::shared {

struct Settings {
  remote::Address listen;
  std::string data_folder;
  std::string certificate_file;  // PEM. Both are empty for no TLS.
  std::string key_file;
  std::optional<remote::Address> metrics;
  std::string queue;  // A NATS URL, or empty.
  size_t threads = 1;
  uint64_t cache_megabytes = 50'000;
  double lease_seconds = 10;
  double drain_seconds = 25;
};

// Serves until it is told to stop, and then lets calls finish. Call it before any thread starts. Throws if it cannot
// start.
void serve(const Settings& settings);

// Copies a data folder, whose server may be running, to a new one. Throws.
void back_up(const std::string& data_folder, const std::string& to);

}  // namespace sinew::shared
