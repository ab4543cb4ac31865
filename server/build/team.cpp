#include "server/build/team.hpp"

#include <fmt/core.h>

#include "server/project/layout.hpp"
#include "worker/base/text.hpp"

namespace sinew::build {

Team join_team(const TeamSettings& settings, const project::Manifest& manifest, cache::Cache& own,
               Diagnostics& warnings) {
  if (settings.server) return {.server = std::make_shared<RemoteBuilder>(*settings.server)};
  if (!settings.remote && manifest.remote.empty()) return {};
  const auto warn = [&](std::string message, std::string hint = {}) {
    warnings.push_back(warning("shared-cache", settings.remote ? Location() : manifest.remote_origin,
                               std::move(message), std::move(hint)));
    return Team();
  };
  const std::optional<remote::Address> address =
      settings.remote ? settings.remote : remote::Address::parse(manifest.remote);
  if (!address)
    return warn(fmt::format("`{}` is not an address", shorten(manifest.remote)),
                fmt::format("write {}", remote::k_address_form));
  try {
    const remote::Endpoint endpoint =
        find_endpoint(*address, settings.remote ? remote::NamedBy::user : remote::NamedBy::manifest);
    if (!endpoint.token.empty()) return {std::make_shared<remote::SharedCache>(endpoint, own)};
  } catch (const std::exception& fault) {
    return warn(fmt::format("the shared cache at {} is not used, because {}", address->text(), fault.what()));
  }
  return warn(
      fmt::format("the shared cache at {} is not used, because no token is tied to it", address->text()),
      fmt::format("if it is your team's, run `sinew login {}`, or give --remote and SINEW_TOKEN", address->text()));
}

}  // namespace sinew::build
