#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>

#include "sinew/v1/build.pb.h"

namespace sinew::cli {

// Shows a stream of events: as JSON lines, or for people, with a progress bar if standard error is a terminal.
class EventPrinter {
 public:
  struct Style {
    bool json;
    bool github;
    bool lists_tests = false;
  };

  EventPrinter(std::string root, Style style) : m_root(std::move(root)), m_style(style) {}
  ~EventPrinter() { clear_progress(); }
  EventPrinter(const EventPrinter&) = delete;
  EventPrinter& operator=(const EventPrinter&) = delete;

  void print(const v1::Event& event);

 private:
  void print_diagnostics(const v1::SourceReport& report);
  void print_files(const v1::SourceReport& report);
  void print_scenarios(const v1::SourceReport& report);
  void print_summary(const v1::Summary& summary);
  void draw_progress(const v1::Progress& progress);
  void clear_progress();

  std::string m_root;
  Style m_style;
  std::set<std::string> m_shown;  // A fault in a module is reported by every script that imports it.
  std::optional<std::chrono::steady_clock::time_point> m_progress_drawn;
};

// On one line.
std::string describe(const v1::ClipReport& clip);
std::string describe_seconds(double seconds);

}  // namespace sinew::cli
