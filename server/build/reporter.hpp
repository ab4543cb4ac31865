#pragma once

#include <chrono>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "server/build/event_log.hpp"

namespace sinew::build {

// The source under which faults of the whole project are reported.
inline constexpr const char* k_project_source = ".";

// Tells subscribers and Build calls what happened, and keeps the counts. A round of work lasts until none is left.
// Not thread-safe.
class Reporter {
 public:
  explicit Reporter(std::shared_ptr<EventLog> subscription) : m_subscription(std::move(subscription)) {}

  void begin_build(std::shared_ptr<EventLog> log);

  // False if it had ended already.
  bool drop_build(const std::shared_ptr<EventLog>& log);
  bool has_builds() const { return !m_builds.empty(); }

  // Subscribers hear of it only if something happened: a file that was touched but not changed makes no event.
  // `remaining` is the number of sources still to do.
  void report(const v1::SourceReport& report, size_t remaining);

  // Marks the start of a round, unless one is under way.
  void begin_round();

  // Sends the summaries, and ends the Build calls.
  void end_round();

  // Ends the Build calls and the subscription with no summary.
  void close();

  size_t failing_sources() const { return m_failing.size(); }
  const v1::JobCounts& total_jobs() const { return m_total; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Build {
    std::shared_ptr<EventLog> log;
    Clock::time_point start;
    std::map<std::string, v1::JobCounts> jobs_by_source;
  };

  v1::Event summary(const v1::JobCounts& jobs, Clock::time_point start) const;

  std::shared_ptr<EventLog> m_subscription;
  std::list<Build> m_builds;
  std::map<std::string, v1::SourceReport> m_standing;  // Each source's last report, less what only happened once.
  std::set<std::string> m_failing;
  std::optional<Clock::time_point> m_round_start;
  v1::JobCounts m_round;
  v1::JobCounts m_total;
  size_t m_reports_in_round = 0;
  bool m_has_summarised = false;
};

}  // namespace sinew::build
