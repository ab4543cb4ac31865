#pragma once

#include <map>
#include <memory>
#include <set>
#include <stop_token>
#include <string>

#include "server/build/claims.hpp"
#include "server/build/engine.hpp"
#include "server/build/guids.hpp"
#include "server/build/output_folder.hpp"
#include "server/build/planner.hpp"
#include "server/build/reporter.hpp"
#include "server/build/survey.hpp"
#include "worker/jobs/gate.hpp"

namespace sinew::build {

// Decides what to build and when, and puts results in place. Everything here runs on the coordinating thread.
// Reacting to changes is in scheduler.cpp; finding them, results and snapshots each have a file beside it.
class Scheduler {
 public:
  struct Services {
    cache::Cache& cache;
    FileIndex& index;
    jobs::ThreadPool& coordinator;
    jobs::ThreadPool& workers;
  };

  Scheduler(EngineSettings settings, const Services& services, std::shared_ptr<EventLog> events);

  void notice(const std::set<std::string>& paths);
  void build(std::shared_ptr<EventLog> log, const v1::BuildRequest& request);
  void cancel(const std::shared_ptr<EventLog>& log);
  void add_subscriber();
  void remove_subscriber() { --m_subscribers; }
  v1::Status status() const;
  void stop();

  // Call once the threads have ended.
  void save_state();

 private:
  using Priority = jobs::ThreadPool::Priority;

  // A save does not bring back outputs that were deleted or edited. That would race with `rm -r`, and fight Unity,
  // which rewrites a controller when its graph is rearranged.
  enum class Scope : uint8_t { sources, sources_and_outputs };

  // One source.
  struct Unit {
    enum class Phase : uint8_t {
      idle,
      running,  // Or queued.
      held,     // Its outcome waits for the others'.
      parked,   // Out of date, but nobody wants it now.
    };

    Assignment assignment;
    Phase phase = Phase::parked;
    std::stop_source stop{std::nostopstate};
    std::vector<Observation> inputs;    // Of the last outcome.
    std::vector<Observation> at_start;  // While running: the source and those inputs, when it was queued.
    std::vector<Observation> files;     // What it has in the output folder.
    std::shared_ptr<Outcome> outcome;   // While held.
    size_t meta_changes_at_start = 0;
    bool has_outside_fault = false;  // It failed for a cause that no input shows, so a build tries again.
  };

  void refresh(const std::set<std::string>& paths, Scope scope);
  bool reload_manifest();
  void meet_team(const project::Manifest& manifest);
  void replan(const std::string& start, Priority priority);
  void assign(Assignment assignment, Priority priority);
  void remove(const std::string& source);
  void recheck_dependents(const std::string& start, Scope scope, Priority priority);
  void recheck(Unit& unit, Scope scope, Priority priority);
  void recheck_guid(const std::string& meta_path, Priority priority);
  void start(Unit& unit, Priority priority);
  void look_for_assets_again();
  void restart(const std::set<std::string>& sources);
  void park(Unit& unit);
  void park_all();
  void set_phase(Unit& unit, Unit::Phase phase);
  void set_inputs(Unit& unit, std::vector<Observation> inputs);

  void look_at_everything(Scope scope, bool is_plan_new);
  std::vector<std::string> find_suspects(Scope scope) const;

  std::string snapshot_key() const;
  bool restore();
  void wake();  // Before a unit is started, or a path is planned.
  void save_snapshot();

  void finish(const std::string& source, const std::stop_token& run, std::shared_ptr<Outcome> outcome);
  bool reads_outputs(const Outcome& outcome) const;
  void release_held();
  void commit(Unit& unit);
  void add_conflicts(const std::string& source, Diagnostics& diagnostics);
  void report(const std::string& source, const Outcome& outcome, const Delivery& delivery,
              v1::SourceReport::State state);
  void prune(const std::string& source);
  void announce(const Delivery& delivery);
  void settle();
  void report_project();
  Diagnostics tidy_outputs();

  const EngineSettings m_settings;
  const Services m_services;
  Planner m_planner;
  Reporter m_reporter;
  Claims m_claims;
  GuidOwners m_guids;
  Survey m_survey;
  jobs::Gate m_processors;
  Team m_team;
  std::optional<std::string> m_team_address;  // The manifest's, when the team was joined.
  Diagnostics m_team_warnings;
  std::unique_ptr<OutputFolder> m_outputs;  // Null until there has been a valid manifest.
  std::map<std::string, Unit> m_units;
  std::set<std::pair<std::string, std::string>> m_dependents;  // An input, and a source that read it.
  std::set<std::string> m_with_unwatched_inputs;
  std::set<std::string> m_lacking_assets;
  std::set<std::string> m_held;
  std::set<std::string> m_parked;
  std::vector<std::string> m_removed_sources;  // Not yet told to the cache.
  size_t m_running = 0;
  size_t m_meta_changes = 0;  // Counts the times that a GUID may have appeared.
  size_t m_subscribers = 0;
  size_t m_dropped = 0;
  bool m_has_worked = false;  // Since the state was last saved.
  bool m_is_awake = false;
  bool m_is_snapshot_stale = false;
  bool m_has_project_report = false;
  bool m_is_check_queued = false;
  bool m_is_stopped = false;
};

}  // namespace sinew::build
