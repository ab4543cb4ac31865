#include "client/cli/building.hpp"

#include <system_error>

#include "client/cli/daemon_link.hpp"
#include "server/build/engine.hpp"
#include "server/os/process.hpp"

namespace sinew::cli {
namespace {

using OnEvent = client::Client::OnEvent;

v1::BuildRequest request_of(const Arguments& arguments) {
  v1::BuildRequest request;
  request.set_only_news(arguments.wants_only_news);
  return request;
}

// Does nothing if there is no daemon that would do the same as a build in this process.
void build_through_daemon(const std::string& root, const Arguments& arguments, const OnEvent& on_event,
                          const std::stop_token& stop) {
  std::optional<RunningDaemon> daemon;
  try {
    if (!arguments.no_daemon && !arguments.check && !arguments.server) daemon = find_daemon(build::DaemonFiles(root));
  } catch (const std::system_error&) {
    return;  // With no private folder there is no daemon either.
  }
  if (daemon && !daemon->mismatch(arguments))
    daemon->client->build(request_of(arguments), on_event, stop).IgnoreError();
}

void build_here(const std::string& root, const Arguments& arguments, const OnEvent& on_event,
                const std::stop_token& stop) {
  build::Engine engine(
      {.root = root,
       .output_folder = arguments.out.empty() ? std::nullopt : std::optional(os::real_path(arguments.out)),
       .threads = arguments.threads > 0 ? arguments.threads : os::processor_count(),
       .mode = arguments.check ? build::Mode::check : build::Mode::write,
       .team = {arguments.remote, arguments.server
                                      ? std::optional(find_endpoint(*arguments.server, remote::NamedBy::user))
                                      : std::nullopt}});
  const std::shared_ptr<build::EventLog> log = engine.build(request_of(arguments));
  const std::stop_callback cancel(stop, [&] { engine.cancel(log); });
  build::read_to_end(log, on_event);
}

}  // namespace

void run_build(const std::string& root, const Arguments& arguments, const OnEvent& on_event,
               const std::stop_token& stop) {
  bool has_ended = false;
  const OnEvent watched = [&](const v1::Event& event) {
    has_ended |= event.has_summary();
    on_event(event);
  };
  // If the daemon goes away part of the way through, the build is finished here.
  build_through_daemon(root, arguments, watched, stop);
  if (!has_ended && !stop.stop_requested()) build_here(root, arguments, on_event, stop);
}

}  // namespace sinew::cli
