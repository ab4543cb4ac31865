#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "server/os/process.hpp"
#include "server/queue/log.hpp"
#include "server/queue/worker.hpp"
#include "worker/base/version.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): the `throw` that it finds in nlohmann::json cannot be reached.
int main(int argc, char** argv) try {
  using namespace sinew;  // NOLINT(google-build-using-namespace)
  CLI::App app("Runs a team server's jobs, one at a time. Start one for each processor.", "sinew-worker");
  app.footer(
      "It needs a token that can write, in SINEW_TOKEN or the file that SINEW_TOKEN_FILE names.\nSIGTERM ends it after "
      "its job.");
  app.set_version_flag("--version", fmt::format("sinew-worker {}", version()));

  std::string server;
  queue::WorkerSettings settings{.name = fmt::format("{}/{}", os::host_name(), os::process_id())};
  app.add_option("--server", server, "The team server")
      ->required()
      ->type_name("ADDR")
      ->check([](const std::string& text) {
        return remote::Address::parse(text) ? "" : fmt::format("write {}", remote::k_address_form);
      });
  app.add_option("--queue", settings.queue, "The same NATS server as the team server's")
      ->required()
      ->type_name("URL")
      ->envname("SINEW_QUEUE");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& fault) {
    return app.exit(fault) == 0 ? 0 : 2;
  }

  settings.server = remote::find_endpoint(*remote::Address::parse(server), remote::NamedBy::user);
  queue::work(settings);
  return 0;
} catch (const std::exception& fault) {
  sinew::queue::log(sinew::queue::Level::critical, "failed", {{"cause", fault.what()}});
  return 1;
}
