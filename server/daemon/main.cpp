#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "server/daemon/daemon.hpp"
#include "server/os/file.hpp"
#include "server/os/process.hpp"
#include "server/project/layout.hpp"
#include "worker/base/version.hpp"

int main(int argc, char** argv) try {
  using namespace sinew;  // NOLINT(google-build-using-namespace)
  CLI::App app("Watches a Sinew project, builds what changes, and serves the results over gRPC.", "sinewd");
  app.footer(
      "It listens on a Unix socket that only its user can open; `sinew status` shows where.\n"
      "SIGTERM or `sinew stop` ends it. `sinew watch` starts it when it is needed.");
  app.set_version_flag("--version", fmt::format("sinewd {}", version()));

  std::string folder;
  std::string out;
  daemon::Settings settings{.threads = os::processor_count()};
  app.add_option("DIR", folder, "The project; by default the nearest sinew.toml upwards, or else the current folder")
      ->check(CLI::ExistingDirectory);
  app.add_option("--out", out, "Write outputs here instead of where the manifest says")->type_name("DIR");
  app.add_option("-j,--jobs", settings.threads, "Worker threads; one a processor by default")
      ->check(CLI::Range(1, 1024));
  app.add_flag("--poll", settings.polls, "Look for changes three times a second instead of waiting to be told");
  app.add_flag("--log-to-file", settings.logs_to_file, "Log beside the socket instead of to standard error");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& fault) {
    return app.exit(fault) == 0 ? 0 : 2;
  }

  settings.root = project::choose_root(folder);
  if (!out.empty()) settings.output_folder = os::real_path(out);
  daemon::run(settings);
  return 0;
} catch (const std::exception& fault) {
  std::cerr << "sinewd: " << fault.what() << '\n';
  return 1;
}
