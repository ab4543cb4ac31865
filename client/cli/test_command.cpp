#include <fmt/core.h>

#include <algorithm>

#include "client/cli/building.hpp"
#include "client/cli/ci_reports.hpp"
#include "client/cli/event_printer.hpp"
#include "client/cli/interrupt.hpp"
#include "client/cli/json_output.hpp"
#include "client/cli/test_report.hpp"
#include "client/console/console.hpp"
#include "server/build/messages.hpp"
#include "server/project/layout.hpp"
#include "worker/base/text.hpp"
#include "worker/scenario/scenario.hpp"

namespace sinew::cli {
namespace {

struct Tally {
  size_t passed = 0;
  size_t failed = 0;  // A file that fails outside its tests counts as one.
};

Tally tally(const Reports& reports) {
  Tally sum;
  for (const auto& [source, report] : reports) {
    const auto failed =
        static_cast<size_t>(std::ranges::count_if(report.scenarios(), &v1::ScenarioReport::has_failure));
    sum.passed += report.scenarios_size() - failed;
    sum.failed += std::max<size_t>(failed, report.state() == v1::SourceReport::STATE_FAILED ? 1 : 0);
  }
  return sum;
}

// Returns the fault, if it is not enough.
std::optional<Diagnostic> show_coverage(const v1::Coverage& coverage, const std::string& root,
                                        const Arguments& arguments, bool is_quiet) {
  const auto [states, all_states] = reached(coverage, true);
  const auto [transitions, all_transitions] = reached(coverage, false);
  const bool is_enough = 100.0 * states >= arguments.least_coverage * all_states &&
                         100.0 * transitions >= arguments.least_coverage * all_transitions;
  const std::string figures =
      fmt::format("{} of {} states, {} of {} transitions", states, all_states, transitions, all_transitions);
  const auto shown = [&](const std::string& file, uint32_t line) {
    return printable(to_string(console::relocated({.location = {file, line}}, root).location));
  };
  if (arguments.json) console::print(coverage_json(coverage));
  if (!is_quiet) console::print(fmt::format("{}: {}\n", shown(coverage.controller(), 0), figures));
  for (const v1::Coverage::Gap& gap : coverage.gaps()) {
    if (!is_quiet && (arguments.coverage || !is_enough))
      console::print(fmt::format("  {}: never {} {}\n", shown(gap.file(), gap.line()), gap.is_state() ? "in" : "took",
                                 printable(gap.name())));
  }
  if (is_enough) return std::nullopt;
  Diagnostic fault =
      error("coverage", {coverage.controller()},
            fmt::format("the tests reach {}, and {}% of each are required", figures, arguments.least_coverage));
  if (wants_annotations(arguments.github)) {
    console::print_error(github_annotation(console::relocated(fault, root)));
  } else {
    console::print_diagnostic(fault, root);
  }
  return fault;
}

}  // namespace

int test(const Arguments& arguments) {
  const Interrupt interrupt;
  const std::string chosen = arguments.file.empty() ? project::choose_root("") : os::real_path(arguments.file);
  const bool is_folder = os::type_of(chosen) == os::FileType::folder;
  const std::string root =
      arguments.file.empty() ? chosen : console::project_of(is_folder ? chosen : std::string(folder_of(chosen)));
  Reports reports;
  std::optional<v1::Event> trouble;  // With the project as a whole.
  std::optional<double> seconds;
  const auto on_event = [&](const v1::Event& event) {
    const std::string& source = event.report().source();
    if (event.has_summary()) seconds = event.summary().seconds();
    if (source == "." && event.report().state() == v1::SourceReport::STATE_FAILED) trouble = event;
    if (scenario::is_scenario_file(source) && is_within(join_path(root, source), chosen))
      reports[source] = event.report();
    if (event.report().state() == v1::SourceReport::STATE_REMOVED) reports.erase(source);
  };
  run_build(root, arguments, on_event, interrupt.token());
  if (!seconds) return interrupt.exit_status();

  const bool has_annotations = wants_annotations(arguments.github);
  EventPrinter printer(root, {arguments.json, has_annotations, true});
  if (trouble) printer.print(*trouble);
  for (const auto& [source, report] : reports) {
    v1::Event event;
    *event.mutable_report() = report;
    printer.print(event);
  }
  const Tally sum = tally(reports);
  bool is_covered = true;
  for (const v1::Coverage& coverage : merge_coverage(reports)) {
    const auto fault = show_coverage(coverage, root, arguments, arguments.json || has_annotations);
    if (fault) *reports[coverage.controller()].add_diagnostics() = build::to_message(*fault);
    is_covered &= !fault;
  }
  console::print(arguments.json
                     ? test_summary_json(sum.passed, sum.failed, *seconds)
                     : fmt::format("{} passed, {} failed in {}\n", sum.passed, sum.failed, describe_seconds(*seconds)));
  if (!arguments.junit.empty()) write_junit(arguments.junit, "sinew test", reports, *seconds);
  if (sum.passed + sum.failed == 0 && !trouble)
    console::print_error("sinew: there are no tests; they go in files named NAME.test.rhai\n");
  return sum.failed == 0 && sum.passed > 0 && is_covered && !trouble ? console::k_success : console::k_input_error;
}

}  // namespace sinew::cli
