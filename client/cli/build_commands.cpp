#include <fmt/core.h>

#include <stdexcept>

#include "client/cli/building.hpp"
#include "client/cli/ci_reports.hpp"
#include "client/cli/daemon_link.hpp"
#include "client/cli/event_printer.hpp"
#include "client/cli/interrupt.hpp"
#include "client/console/console.hpp"
#include "server/project/layout.hpp"
#include "worker/base/text.hpp"

namespace sinew::cli {

using OnEvent = client::Client::OnEvent;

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

  Arguments own = arguments;
  own.wants_only_news = !arguments.json && arguments.junit.empty();
  run_build(root, own, on_event, interrupt.token());
  if (!summary) return interrupt.exit_status();

  std::erase_if(reports, [](const auto& entry) { return entry.second.state() == v1::SourceReport::STATE_REMOVED; });
  if (!arguments.junit.empty()) write_junit(arguments.junit, "sinew build", reports, summary->seconds());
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
