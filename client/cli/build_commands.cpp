#include <fmt/core.h>

#include <stdexcept>
#include <system_error>

#include "client/cli/ci_reports.hpp"
#include "client/cli/daemon_link.hpp"
#include "client/cli/event_printer.hpp"
#include "client/cli/interrupt.hpp"
#include "client/console/console.hpp"
#include "server/build/engine.hpp"
#include "server/project/layout.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::cli {
namespace {

using OnEvent = client::Client::OnEvent;

// Does nothing if there is no daemon that would do the same as a build in this process.
void build_through_daemon(const std::string& root, const Arguments& arguments, const OnEvent& on_event,
                          const std::stop_token& stop) {
  std::optional<RunningDaemon> daemon;
  try {
    if (!arguments.no_daemon && !arguments.check) daemon = find_daemon(build::DaemonFiles(root));
  } catch (const std::system_error&) {
    return;  // With no private folder there is no daemon either.
  }
  if (daemon && !daemon->mismatch(arguments)) daemon->client->build(on_event, stop).IgnoreError();
}

void build_here(const std::string& root, const Arguments& arguments, const OnEvent& on_event,
                const std::stop_token& stop) {
  build::Engine engine(
      {.root = root,
       .output_folder = arguments.out.empty() ? std::nullopt : std::optional(os::real_path(arguments.out)),
       .threads = arguments.threads > 0 ? arguments.threads : os::processor_count(),
       .mode = arguments.check ? build::Mode::check : build::Mode::write});
  const std::shared_ptr<build::EventLog> log = engine.build();
  const std::stop_callback cancel(stop, [&] { engine.cancel(log); });
  build::read_to_end(log, on_event);
}

void write_junit(const std::string& argument, const std::string& xml) {
  const std::string path = os::real_path(argument);
  os::make_folders(std::string(folder_of(path)) + "/");
  os::write_file(path, xml);
}

}  // namespace

int build(const Arguments& arguments) {
  const Interrupt interrupt;
  const std::string root = project::choose_root(arguments.folder);
  EventPrinter printer(root, {arguments.json, wants_annotations(arguments.github)});
  std::map<std::string, v1::SourceReport> reports;
  std::optional<v1::Summary> summary;
  const OnEvent on_event = [&](const v1::Event& event) {
    printer.print(event);
    if (event.has_summary()) summary = event.summary();
    if (event.has_report() && !arguments.junit.empty()) reports[event.report().source()] = event.report();
  };

  // If the daemon goes away part of the way through, the build is finished here.
  build_through_daemon(root, arguments, on_event, interrupt.token());
  if (!summary && !interrupt.has_happened()) build_here(root, arguments, on_event, interrupt.token());
  if (!summary) return interrupt.exit_status();

  std::erase_if(reports, [](const auto& entry) { return entry.second.state() == v1::SourceReport::STATE_REMOVED; });
  if (!arguments.junit.empty()) write_junit(arguments.junit, junit_xml(reports, summary->seconds()));
  return summary->failing_sources() > 0 ? console::k_input_error : console::k_success;
}

int watch(const Arguments& arguments) {
  const Interrupt interrupt;
  if (arguments.json) os::stop_when_input_closes();
  const std::string root = project::choose_root(arguments.folder);
  const RunningDaemon daemon = find_or_start_daemon(root, arguments);
  if (const std::optional<std::string> mismatch = daemon.mismatch(arguments)) {
    throw std::runtime_error(fmt::format("the project's daemon is running, but {}; `sinew stop` ends it", *mismatch));
  }
  if (!arguments.json) {
    const bool is_polling = daemon.status.watching() == v1::Status::WATCHING_POLLING;
    console::print_error(fmt::format("{} {}; Ctrl-C leaves the daemon running, and `sinew stop` ends it\n",
                                     is_polling ? "Polling" : "Watching", printable(root)));
  }

  EventPrinter printer(root, {arguments.json, false});
  const OnEvent on_event = [&](const v1::Event& event) {
    printer.print(event);
    console::flush();
  };
  const absl::Status status = daemon.client->subscribe(arguments.cursor, on_event, interrupt.token());
  if (interrupt.has_happened()) return console::k_success;
  if (!status.ok()) throw std::runtime_error("the daemon went away; its log is " + build::DaemonFiles(root).log);
  if (!arguments.json) console::print_error("The daemon has stopped\n");
  return console::k_success;
}

}  // namespace sinew::cli
