#include "server/build/reporter.hpp"

namespace sinew::build {
namespace {

using Report = v1::SourceReport;

void add(v1::JobCounts& sum, const v1::JobCounts& more) {
  sum.set_built(sum.built() + more.built());
  sum.set_cached(sum.cached() + more.cached());
  sum.set_failed(sum.failed() + more.failed());
}

v1::Event as_event(const Report& report) {
  v1::Event event;
  *event.mutable_report() = report;
  return event;
}

v1::Event progress(size_t done, size_t remaining) {
  v1::Event event;
  event.mutable_progress()->set_done(static_cast<uint32_t>(done));
  event.mutable_progress()->set_total(static_cast<uint32_t>(done + remaining));
  return event;
}

// The report that looking at the source again would give.
Report standing_part(Report report) {
  if (report.state() == Report::STATE_BUILT) report.set_state(Report::STATE_CACHED);
  report.mutable_jobs()->set_cached(report.jobs().cached() + report.jobs().built());
  report.mutable_jobs()->clear_built();
  for (v1::Artifact& artifact : *report.mutable_artifacts()) artifact.clear_written();
  auto& diagnostics = *report.mutable_diagnostics();
  const auto happened_once = [](const v1::Diagnostic& d) { return d.code() == "output-edited" || d.code() == "cache"; };
  diagnostics.erase(std::remove_if(diagnostics.begin(), diagnostics.end(), happened_once), diagnostics.end());
  report.clear_removed();
  report.clear_reasons();
  report.clear_seconds();
  return report;
}

}  // namespace

void Reporter::begin_build(std::shared_ptr<EventLog> log) { m_builds.push_back({std::move(log), Clock::now()}); }

bool Reporter::drop_build(const std::shared_ptr<EventLog>& log) {
  log->close();
  return std::erase_if(m_builds, [&](const Build& build) { return build.log == log; }) > 0;
}

void Reporter::begin_round() {
  if (!m_round_start) m_round_start = Clock::now();
}

void Reporter::report(const Report& report, size_t remaining) {
  const std::string& source = report.source();
  Report timeless = report;
  timeless.clear_seconds();
  const auto known = m_standing.find(source);
  const bool is_news = known == m_standing.end() || known->second.SerializeAsString() != timeless.SerializeAsString();

  if (report.state() == Report::STATE_REMOVED) {
    m_standing.erase(source);
  } else if (is_news) {
    m_standing[source] = standing_part(report);
  }
  if (report.state() == Report::STATE_FAILED) {
    m_failing.insert(source);
  } else {
    m_failing.erase(source);
  }

  if (is_news) {
    add(m_round, report.jobs());
    add(m_total, report.jobs());
    m_subscription->publish(as_event(report));
    ++m_reports_in_round;
    if (remaining > 0) m_subscription->publish(progress(m_reports_in_round, remaining));
  }
  for (Build& build : m_builds) {
    if (!is_news && build.jobs_by_source.contains(source)) continue;
    build.jobs_by_source[source] = report.jobs();
    build.log->publish(as_event(report));
    if (remaining > 0) build.log->publish(progress(build.jobs_by_source.size(), remaining));
  }
}

v1::Event Reporter::summary(const v1::JobCounts& jobs, Clock::time_point start) const {
  v1::Event event;
  *event.mutable_summary()->mutable_jobs() = jobs;
  event.mutable_summary()->set_failing_sources(static_cast<uint32_t>(m_failing.size()));
  event.mutable_summary()->set_seconds(std::chrono::duration<double>(Clock::now() - start).count());
  return event;
}

void Reporter::end_round() {
  if (m_reports_in_round > 0 || !m_has_summarised) {
    m_subscription->publish(summary(m_round, m_round_start.value_or(Clock::now())));
  }
  m_has_summarised = true;
  m_reports_in_round = 0;
  m_round.Clear();
  m_round_start.reset();

  for (const Build& build : m_builds) {
    v1::JobCounts jobs;
    for (const auto& [source, counts] : build.jobs_by_source) add(jobs, counts);
    for (const auto& [source, report] : m_standing) {
      if (build.jobs_by_source.contains(source)) continue;
      add(jobs, report.jobs());
      build.log->publish(as_event(report));
    }
    build.log->publish(summary(jobs, build.start));
    build.log->close();
  }
  m_builds.clear();
}

void Reporter::close() {
  for (const Build& build : m_builds) build.log->close();
  m_builds.clear();
  m_subscription->close();
}

}  // namespace sinew::build
