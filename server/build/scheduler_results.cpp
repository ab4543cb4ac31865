#include <fmt/core.h>

#include <algorithm>

#include "server/build/messages.hpp"
#include "server/build/scheduler.hpp"
#include "server/os/process.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::build {

using Report = v1::SourceReport;

void Scheduler::finish(const std::string& source, const std::stop_token& run, std::shared_ptr<Outcome> outcome) {
  if (run.stop_requested()) return;
  Unit& unit = m_units.at(source);
  unit.outcome = std::move(outcome);
  // Which of two sources finishes first must not decide what is written or reported.
  if (reads_outputs(*unit.outcome) || !m_claims.possible_rivals(unit.assignment).empty()) {
    set_phase(unit, Unit::Phase::held);
  } else {
    const std::set<std::string> affected = m_claims.claim(source, unit.outcome->output_names());
    commit(unit);
    restart(affected);
  }
  settle();
}

// A script's animation store, or a conversion's target, can be something that this build makes.
bool Scheduler::reads_outputs(const Outcome& outcome) const {
  return outcome.lacks_asset || std::ranges::any_of(outcome.inputs, [&](const Observation& input) {
           return jobs::is_output(input.path.ends_with(".meta") ? stem_of(input.path) : input.path) &&
                  is_within(join_path(m_settings.root, input.path), m_planner.output_folder());
         });
}

// All claims are made before any is judged, and clips are put in place before the scripts that read them.
void Scheduler::release_held() {
  std::vector<std::string> sources(m_held.begin(), m_held.end());
  std::ranges::stable_partition(sources, [&](const std::string& s) { return !reads_outputs(*m_units.at(s).outcome); });
  std::set<std::string> affected;
  for (const std::string& source : sources)
    affected.merge(m_claims.claim(source, m_units.at(source).outcome->output_names()));
  for (const std::string& source : sources) {
    affected.erase(source);
    if (Unit& unit = m_units.at(source); unit.phase == Unit::Phase::held) commit(unit);
  }
  restart(affected);
}

void Scheduler::commit(Unit& unit) {
  const std::string& source = unit.assignment.source;
  const std::shared_ptr<Outcome> outcome = unit.outcome;
  if (outcome->lacks_asset && unit.meta_changes_at_start != m_meta_changes) return start(unit, Priority::normal);
  Delivery delivery;
  {
    // The inputs are checked under the lock, so that of two processes the one with older sources cannot write last.
    const os::FolderLock lock = m_outputs->lock();
    const auto is_current = [&](Observation& input) { return m_services.index.is_current(input); };
    if (outcome->is_torn || !std::ranges::all_of(outcome->inputs, is_current)) return start(unit, Priority::urgent);
    add_conflicts(source, outcome->diagnostics);
    const bool is_built = !has_errors(outcome->diagnostics);
    delivery = is_built ? m_outputs->deliver(source, outcome->outputs) : m_outputs->describe(source);
    if (delivery.must_retry) return start(unit, Priority::urgent);
    if (is_built && has_errors(delivery.diagnostics)) delivery.artifacts = m_outputs->describe(source).artifacts;
  }

  unit.outcome.reset();
  unit.at_start = std::vector<Observation>();
  set_phase(unit, Unit::Phase::idle);
  const auto is_outside_fault = [](const Diagnostic& d) {
    return d.code == "output-unwritable" || d.code == "internal" || d.code == "server";
  };
  unit.has_outside_fault = has_errors(delivery.diagnostics) ||
                           std::ranges::any_of(outcome->diagnostics, is_outside_fault) ||
                           std::ranges::any_of(outcome->inputs, &Observation::is_unreadable);
  unit.files = delivery.files;
  set_inputs(unit, outcome->inputs);
  if (outcome->has_unwatched_input) {
    m_with_unwatched_inputs.insert(source);
  } else {
    m_with_unwatched_inputs.erase(source);
  }
  if (outcome->lacks_asset) {
    m_lacking_assets.insert(source);
  } else {
    m_lacking_assets.erase(source);
  }
  report(source, *outcome, delivery, outcome->jobs.built() > 0 ? Report::STATE_BUILT : Report::STATE_CACHED);
  announce(delivery);
}

void Scheduler::add_conflicts(const std::string& source, Diagnostics& diagnostics) {
  for (const auto& [name, other, other_name] : m_claims.conflicts(source)) {
    const std::string where = name == other_name ? fmt::format("`{}`", m_outputs->shown(name))
                                                 : fmt::format("`{}` and `{}`, which are one file on Windows and macOS",
                                                               m_outputs->shown(name), m_outputs->shown(other_name));
    const std::string who = other == source ? "two rules" : fmt::format("`{}` and `{}`", source, other);
    diagnostics.push_back(error("output-conflict", {source}, fmt::format("{} build to {}", who, where),
                                "rename one, or give it another `out` in sinew.toml"));
  }
}

void Scheduler::prune(const std::string& source) {
  std::vector<Output> none;
  const os::FolderLock lock = m_outputs->lock();
  const Delivery delivery = m_outputs->deliver(source, none);
  if (m_settings.mode == Mode::write) m_removed_sources.push_back(source);
  m_services.index.forget(source);
  report(source, {}, delivery, Report::STATE_REMOVED);
  announce(delivery);
}

// The engine's own writes can be other jobs' inputs, and a one-shot build has no watcher to say so.
void Scheduler::announce(const Delivery& delivery) {
  const auto recheck_readers = [&](const std::string& path) {
    for (const char* ending : {"", ".meta"}) recheck_dependents(path + ending, Scope::sources, Priority::normal);
  };
  std::ranges::for_each(delivery.disowned, recheck_readers);
  for (const v1::Artifact& artifact : delivery.artifacts) recheck_readers(artifact.path());
  if (std::ranges::any_of(delivery.artifacts, &v1::Artifact::written)) look_for_assets_again();
}

// `state` holds unless there is an error.
void Scheduler::report(const std::string& source, const Outcome& outcome, const Delivery& delivery,
                       Report::State state) {
  Report report;
  report.set_source(printable(source));
  report.mutable_artifacts()->Assign(delivery.artifacts.begin(), delivery.artifacts.end());
  report.mutable_removed()->Assign(delivery.removed.begin(), delivery.removed.end());
  report.mutable_reasons()->Assign(outcome.reasons.begin(), outcome.reasons.end());
  report.set_seconds(outcome.seconds);
  report.mutable_scenarios()->Assign(outcome.scenarios.begin(), outcome.scenarios.end());
  report.mutable_coverage()->Assign(outcome.coverage.begin(), outcome.coverage.end());
  for (const Diagnostics* list : {&outcome.diagnostics, &delivery.diagnostics}) {
    for (const Diagnostic& diagnostic : *list) *report.add_diagnostics() = to_message(diagnostic);
  }
  const v1::JobCounts& jobs = outcome.jobs;
  if (has_errors(outcome.diagnostics) || has_errors(delivery.diagnostics)) {
    report.set_state(Report::STATE_FAILED);
    report.mutable_jobs()->set_failed(std::max(1U, jobs.built() + jobs.cached() + jobs.failed()));
  } else {
    report.set_state(state);
    *report.mutable_jobs() = jobs;
    report.mutable_clips()->Assign(outcome.clips.begin(), outcome.clips.end());
  }
  for (const v1::Artifact& artifact : m_reporter.artifacts_of(report.source())) m_guids.remove(artifact);
  for (int i = 0; i < report.artifacts_size() && report.state() != Report::STATE_REMOVED; ++i)
    m_guids.add(report.artifacts(i));
  m_has_worked = true;
  m_reporter.report(report, m_running + m_held.size());
}

Diagnostics Scheduler::tidy_outputs() {
  if (!m_outputs || !m_is_awake) return {};
  const os::FolderLock lock = m_outputs->lock();
  return m_outputs->tidy();
}

void Scheduler::report_project() {
  Outcome outcome{.diagnostics = m_planner.diagnostics()};
  if (m_has_worked) std::ranges::move(tidy_outputs(), std::back_inserter(outcome.diagnostics));
  for (std::string& message : m_services.cache.take_warnings()) {
    outcome.diagnostics.push_back(warning("cache", {".sinew"}, std::move(message)));
  }
  std::ranges::move(m_guids.clashes(), std::back_inserter(outcome.diagnostics));
  std::ranges::copy(m_team_warnings, std::back_inserter(outcome.diagnostics));
  if (m_team.cache) {
    if (!m_settings.is_long_lived && m_parked.empty()) m_team.cache->wait_for_uploads();
    for (std::string& message : m_team.cache->take_warnings())
      outcome.diagnostics.push_back(warning("shared-cache", {}, std::move(message)));
  }
  // A project with nothing to say has no report.
  const bool has_news = !outcome.diagnostics.empty();
  if (std::exchange(m_has_project_report, has_news) || has_news) {
    const bool had_worked = m_has_worked;
    report(k_project_source, outcome, {}, has_news ? Report::STATE_CACHED : Report::STATE_REMOVED);
    m_has_worked = had_worked;
  }
}

// Ends the round if no work is left.
void Scheduler::settle() {
  if (m_running == 0 && !m_held.empty()) release_held();
  if (m_running > 0) return;
  report_project();
  m_reporter.end_round();
  if (!std::exchange(m_has_worked, false) || !m_settings.is_long_lived) return;
  m_services.workers.post([this, removed = std::exchange(m_removed_sources, {})] {
    m_services.cache.save(m_services.index.take_changes(), removed);
    os::release_free_memory();
  });
}

}  // namespace sinew::build
