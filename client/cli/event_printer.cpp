#include "client/cli/event_printer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "client/cli/ci_reports.hpp"
#include "client/cli/json_output.hpp"
#include "client/console/console.hpp"
#include "server/build/messages.hpp"
#include "server/os/process.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::cli {

std::string describe(const v1::ClipReport& clip) {
  std::string text = fmt::format("{}: {:.4g} s; joint error {:.1f} mm, foot slide {:.1f} mm, loop seam {:.1f} mm",
                                 printable(clip.name()), clip.duration(), clip.joint_error_mm(), clip.foot_slide_mm(),
                                 clip.loop_seam_mm());
  if (!clip.root_motion() || clip.cycle_displacement_size() != 3) return text;
  return text + fmt::format("; root moves ({:.3g}, {:.3g}, {:.3g}) and turns {:.1f} degrees",
                            clip.cycle_displacement(0), clip.cycle_displacement(1), clip.cycle_displacement(2),
                            clip.cycle_degrees());
}

std::string describe_seconds(double seconds) {
  return seconds < 1 ? fmt::format("{:.1f} ms", 1000 * seconds) : fmt::format("{:.2f} s", seconds);
}

void EventPrinter::print(const v1::Event& event) {
  if (event.has_report() && (!m_style.json || m_style.github)) print_diagnostics(event.report());
  if (event.has_summary()) m_shown.clear();
  if (m_style.json) {
    console::print(json_lines(event));
  } else if (event.has_report()) {
    print_files(event.report());
    print_scenarios(event.report());
  } else if (event.has_progress()) {
    draw_progress(event.progress());
  } else if (event.has_summary()) {
    print_summary(event.summary());
  }
}

void EventPrinter::print_diagnostics(const v1::SourceReport& report) {
  for (const v1::Diagnostic& message : report.diagnostics()) {
    if (message.severity() != v1::SEVERITY_NOTE && !m_shown.insert(message.SerializeAsString()).second) continue;
    clear_progress();
    if (m_style.github) {
      console::print_error(github_annotation(console::relocated(build::from_message(message), m_root)));
    } else {
      console::print_diagnostic(build::from_message(message), m_root);
    }
  }
}

// GitHub's runner would take some file names for commands, so there they appear only in annotations.
void EventPrinter::print_files(const v1::SourceReport& report) {
  const auto print_line = [&](std::string_view verb, const std::string& path) {
    if (m_style.github) return;
    clear_progress();
    console::print(fmt::format("{} {}\n", verb, printable(console::shown_path(os::normal_path(m_root + "/" + path)))));
  };
  for (const std::string& path : report.removed()) print_line("removed", path);
  for (const v1::Artifact& artifact : report.artifacts()) {
    if (!artifact.written() || m_style.github) continue;
    print_line("wrote", artifact.path());
    for (const v1::ClipReport& clip : report.clips()) {
      if (clip.artifact() == artifact.name()) console::print(fmt::format("  {}\n", describe(clip)));
    }
  }
}

// In a build, tests that passed before are not news.
void EventPrinter::print_scenarios(const v1::SourceReport& report) {
  const bool is_news = m_style.lists_tests || report.state() != v1::SourceReport::STATE_CACHED;
  if (report.scenarios().empty() || m_style.github || !is_news) return;
  clear_progress();
  const auto failed = std::ranges::count_if(report.scenarios(), &v1::ScenarioReport::has_failure);
  console::print(fmt::format("tested {}: {} passed, {} failed\n",
                             printable(console::shown_path(m_root + "/" + report.source())),
                             report.scenarios_size() - failed, failed));
  for (const v1::ScenarioReport& scenario : report.scenarios()) {
    if (m_style.lists_tests || scenario.has_failure())
      console::print(fmt::format("  {} {}\n", scenario.has_failure() ? "FAIL" : "ok  ", printable(scenario.name())));
  }
}

void EventPrinter::print_summary(const v1::Summary& summary) {
  clear_progress();
  const v1::JobCounts& jobs = summary.jobs();
  console::print(fmt::format("{} built, {} cached, {} failed in {}", jobs.built(), jobs.cached(), jobs.failed(),
                             describe_seconds(summary.seconds())));
  if (summary.failing_sources() > jobs.failed())
    console::print(fmt::format(" ({} failing in all)", summary.failing_sources()));
  console::print("\n");
}

void EventPrinter::draw_progress(const v1::Progress& progress) {
  constexpr auto k_shortest_interval = std::chrono::milliseconds(50);
  constexpr size_t k_widest_bar = 40;
  const auto now = std::chrono::steady_clock::now();
  const std::optional<size_t> width = os::terminal_width();
  if (!width || progress.total() == 0 || (m_progress_drawn && now - *m_progress_drawn < k_shortest_interval)) return;
  const std::string count = fmt::format("{}/{}", progress.done(), progress.total());
  const size_t cells = std::min(k_widest_bar, *width - std::min(*width, count.size() + 4));
  const size_t filled = cells * progress.done() / progress.total();
  console::print_error(
      fmt::format("\r\x1b[K[{}{}] {}", std::string(filled, '='), std::string(cells - filled, ' '), count));
  m_progress_drawn = now;
}

void EventPrinter::clear_progress() {
  if (std::exchange(m_progress_drawn, std::nullopt)) console::print_error("\r\x1b[K");
}

}  // namespace sinew::cli
