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
  // A source's last report, less what only happened once. It is kept as bytes, since most are never read again.
  struct Standing {
    std::string report;
    v1::JobCounts jobs;
    bool has_diagnostics = false;
  };

  explicit Reporter(std::shared_ptr<EventLog> subscription) : m_subscription(std::move(subscription)) {}

  void begin_build(std::shared_ptr<EventLog> log, const v1::BuildRequest& request);

  // For a source that has none yet, as from an earlier process. Subscribers hear of it only when they are announced.
  void restore(const std::string& source, Standing standing);
  void announce_restored();

  // Null if it has had no report.
  const Standing* standing_of(const std::string& source) const;
  std::vector<v1::Artifact> artifacts_of(const std::string& source) const;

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
    bool wants_only_news;
    std::map<std::string, v1::JobCounts> jobs_by_source;
  };

  void forget(const std::string& source);
  void finish(const Build& build);
  v1::Event summary(const v1::JobCounts& jobs, Clock::time_point start) const;

  std::shared_ptr<EventLog> m_subscription;
  std::list<Build> m_builds;
  std::map<std::string, Standing> m_standing;
  v1::JobCounts m_standing_jobs;
  std::set<std::string> m_with_diagnostics;
  std::set<std::string> m_failing;
  std::optional<Clock::time_point> m_round_start;
  v1::JobCounts m_round;
  v1::JobCounts m_total;
  size_t m_reports_in_round = 0;
  bool m_has_summarised = false;
};

}  // namespace sinew::build
