#pragma once

#include "server/build/remote_builder.hpp"
#include "server/remote/shared_cache.hpp"

namespace sinew::build {

// The team server that the user named, if any.
struct TeamSettings {
  std::optional<remote::Address> remote;   // For its cache.
  std::optional<remote::Endpoint> server;  // For running jobs too.
};

// At most one is set.
struct Team {
  std::shared_ptr<remote::SharedCache> cache;
  std::shared_ptr<RemoteBuilder> server;
};

// The user's choice wins over the manifest's. Why a shared cache is not used goes to `warnings`.
Team join_team(const TeamSettings& settings, const project::Manifest& manifest, cache::Cache& own,
               Diagnostics& warnings);

}  // namespace sinew::build
