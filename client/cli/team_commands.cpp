// `sinew cache`, `login` and `logout`.
#include <fmt/core.h>

#include <iostream>

#include "client/cli/commands.hpp"
#include "client/cli/json_line.hpp"
#include "client/console/console.hpp"
#include "server/cache/cache.hpp"
#include "server/cache/upkeep.hpp"
#include "server/os/process.hpp"
#include "server/project/layout.hpp"
#include "server/project/manifest.hpp"
#include "server/remote/connection.hpp"
#include "worker/base/text.hpp"

namespace sinew::cli {
namespace {

template <typename Response, typename Request>
Response ask(const remote::Endpoint& endpoint, const Request& request) {
  remote::Connection connection(endpoint);
  // Only tidying can take long, and that comes after an answer.
  absl::Status status = connection.call<v1::LookUpResponse>(v1::LookUpRequest(), {std::chrono::seconds(5)}).status();
  absl::StatusOr<Response> response =
      status.ok() ? connection.call<Response>(request, {std::chrono::hours(24)}) : status;
  if (!response.ok())
    throw std::runtime_error(
        fmt::format("the server at {} {}", connection.name(), remote::describe(response.status())));
  return std::move(*response);
}

// Runs `work` with the project's cache and its limit. A project with none gets no file.
template <typename Response, typename Work>
Response use_local_cache(const Arguments& arguments, Work work) {
  const std::string root = project::choose_root(arguments.folder);
  const std::string path = fmt::format("{}/{}/cache.db", root, project::k_state_folder);
  if (!os::stamp_of(path)) return {};
  os::DiskSources sources(root);
  Diagnostics faults;
  const std::optional<project::Manifest> manifest = project::read_manifest(sources, faults);
  if (!manifest) throw std::runtime_error("sinew.toml has an error; `sinew build` shows it");
  try {
    cache::Database database(path, cache::Schema::cache);
    return work(database, manifest->cache_limit.value_or(cache::Cache::k_default_limit));
  } catch (const cache::DatabaseError& fault) {
    throw std::runtime_error(fmt::format("{}: {}; the file can be deleted", console::shown_path(path), fault.what()));
  }
}

std::string hex_of(const std::string& key) { return cache::Digest::from_bytes(key).value_or(cache::Digest()).hex(); }

}  // namespace

int cache_stats(const Arguments& arguments) {
  const v1::CacheStats stats =
      arguments.remote
          ? ask<v1::CacheStats>(find_endpoint(*arguments.remote, remote::NamedBy::user), v1::GetStatsRequest())
          : use_local_cache<v1::CacheStats>(arguments, cache::stats_of);
  Json object = {{"results", stats.results()},
                 {"bytes", stats.bytes()},
                 {"limit_bytes", stats.limit_bytes()},
                 {"writers", Json::object()},
                 {"quarantined", Json::array()}};
  std::string text = fmt::format("{} results in {:.1f} of {} MB\n", stats.results(),
                                 static_cast<double>(stats.bytes()) / (1 << 20), stats.limit_bytes() >> 20);
  for (const v1::CacheStats::Writer& writer : stats.writers()) {
    if (writer.name().empty()) continue;
    object["writers"][writer.name()] = writer.results();
    text += fmt::format("  {} from {}\n", writer.results(), printable(writer.name()));
  }
  for (const v1::CacheStats::Quarantine& entry : stats.quarantined()) {
    object["quarantined"].push_back({{"key", hex_of(entry.key())},
                                     {"artifact", entry.artifact()},
                                     {"writers", {entry.first_writer(), entry.second_writer()}},
                                     {"time", entry.time()}});
    text += printable(fmt::format("quarantined: {} ({}; {} and {} disagreed)", hex_of(entry.key()), entry.artifact(),
                                  entry.first_writer(), entry.second_writer())) +
            "\n";
  }
  console::print(arguments.json ? json_line(object) : text);
  return console::k_success;
}

int cache_tidy(const Arguments& arguments) {
  const v1::TidyRequest& request = arguments.tidying;
  const v1::TidyResponse response =
      arguments.remote ? ask<v1::TidyResponse>(find_endpoint(*arguments.remote, remote::NamedBy::user), request)
                       : use_local_cache<v1::TidyResponse>(arguments, [&](cache::Database& database, uint64_t limit) {
                           return cache::tidy(database, request, limit);
                         });
  if (arguments.json) {
    console::print(json_line({{"checked", response.checked()}, {"dropped", response.dropped()}}));
  } else if (request.verify()) {
    console::print(fmt::format("{} results and blobs checked, {} dropped\n", response.checked(), response.dropped()));
  } else {
    console::print(fmt::format("{} results and uploads dropped\n", response.dropped()));
  }
  return request.verify() && response.dropped() > 0 ? console::k_input_error : console::k_success;
}

int login(const Arguments& arguments) {
  remote::Endpoint endpoint = find_endpoint(*arguments.remote, remote::NamedBy::manifest);
  if (!arguments.file.empty()) endpoint.authority = remote::read_secret(arguments.file);
  endpoint.token = remote::given_token();
  if (endpoint.token.empty()) endpoint.token = trim(os::read_hidden_line("Token: "));
  const bool may_write = ask<v1::LookUpResponse>(endpoint, v1::LookUpRequest()).may_write();
  console::print(fmt::format("Logged in to {}, to {}. The token is in {}\n", endpoint.address.text(),
                             may_write ? "read and write" : "read", printable(remote::remember(endpoint))));
  return console::k_success;
}

int logout(const Arguments& arguments) {
  if (!remote::forget(*arguments.remote)) throw std::runtime_error("there is no login for " + arguments.remote->text());
  return console::k_success;
}

}  // namespace sinew::cli
