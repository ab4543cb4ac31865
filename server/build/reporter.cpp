#include "server/build/reporter.hpp"

namespace sinew::build {
namespace {

using Report = v1::SourceReport;

void add(v1::JobCounts& sum, const v1::JobCounts& more, int times = 1) {
  sum.set_built(sum.built() + times * more.built());
  sum.set_cached(sum.cached() + times * more.cached());
  sum.set_failed(sum.failed() + times * more.failed());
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

v1::Event as_event(const Reporter::Standing& standing) {
  v1::Event event;
  event.mutable_report()->ParseFromString(standing.report);
  return event;
}

// The report that looking at the source again would give.
Reporter::Standing standing_part(Report report) {
  if (report.state() == Report::STATE_BUILT) report.set_state(Report::STATE_CACHED);
  report.mutable_jobs()->set_cached(report.jobs().cached() + report.jobs().built());
  report.mutable_jobs()->clear_built();
  for (v1::Artifact& artifact : *report.mutable_artifacts()) artifact.clear_written();
  auto& diagnostics = *report.mutable_diagnostics();
  const auto happened_once = [](const v1::Diagnostic& d) {
    return d.code() == "output-edited" || d.code() == "guid-unused" || d.code() == "cache";
  };
  diagnostics.erase(std::remove_if(diagnostics.begin(), diagnostics.end(), happened_once), diagnostics.end());
  report.clear_removed();
  report.clear_reasons();
  report.clear_seconds();
  return {report.SerializeAsString(), report.jobs(), !diagnostics.empty()};
}

}  // namespace

void Reporter::begin_build(std::shared_ptr<EventLog> log, const v1::BuildRequest& request) {
  m_builds.push_back({std::move(log), Clock::now(), request.only_news()});
}

void Reporter::restore(const std::string& source, Standing standing) {
  add(m_standing_jobs, standing.jobs);
  if (standing.has_diagnostics) m_with_diagnostics.insert(source);
  m_standing.emplace_hint(m_standing.end(), source, std::move(standing));
}

void Reporter::forget(const std::string& source) {
  if (const auto known = m_standing.extract(source)) add(m_standing_jobs, known.mapped().jobs, -1);
  m_with_diagnostics.erase(source);
}

void Reporter::announce_restored() {
  for (const auto& [source, standing] : m_standing) {
    add(m_round, standing.jobs);
    add(m_total, standing.jobs);
    m_subscription->publish(as_event(standing));
  }
}

const Reporter::Standing* Reporter::standing_of(const std::string& source) const {
  const auto known = m_standing.find(source);
  return known == m_standing.end() ? nullptr : &known->second;
}

std::vector<v1::Artifact> Reporter::artifacts_of(const std::string& source) const {
  const Standing* standing = standing_of(source);
  const v1::Event event = standing != nullptr ? as_event(*standing) : v1::Event();
  return {event.report().artifacts().begin(), event.report().artifacts().end()};
}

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
  const bool is_news = known == m_standing.end() || known->second.report != timeless.SerializeAsString();

  const bool is_removed = report.state() == Report::STATE_REMOVED;
  if (is_news || is_removed) forget(source);
  if (is_news && !is_removed) restore(source, standing_part(report));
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

// Adds the sources that it has not been told of.
void Reporter::finish(const Build& build) {
  v1::JobCounts jobs = m_standing_jobs;
  for (const auto& [source, counts] : build.jobs_by_source) {
    add(jobs, counts);
    if (const Standing* standing = standing_of(source)) add(jobs, standing->jobs, -1);
  }
  const auto tell = [&](const std::string& source, const Standing& standing) {
    if (!build.jobs_by_source.contains(source)) build.log->publish(as_event(standing));
  };
  if (build.wants_only_news) {
    for (const std::string& source : m_with_diagnostics) tell(source, m_standing.at(source));
  } else {
    for (const auto& [source, standing] : m_standing) tell(source, standing);
  }
  build.log->publish(summary(jobs, build.start));
  build.log->close();
}

void Reporter::end_round() {
  if (m_reports_in_round > 0 || !m_has_summarised) {
    m_subscription->publish(summary(m_round, m_round_start.value_or(Clock::now())));
  }
  m_has_summarised = true;
  m_reports_in_round = 0;
  m_round.Clear();
  m_round_start.reset();

  for (const Build& build : m_builds) finish(build);
  m_builds.clear();
}

void Reporter::close() {
  for (const Build& build : m_builds) build.log->close();
  m_builds.clear();
  m_subscription->close();
}

}  // namespace sinew::build
