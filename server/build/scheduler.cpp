#include "server/build/scheduler.hpp"

#include <algorithm>
#include <ranges>

#include "server/build/executor.hpp"
#include "server/os/process.hpp"
#include "server/project/layout.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/base/version.hpp"

namespace sinew::build {
namespace {

using Priority = jobs::ThreadPool::Priority;

// A person's save goes ahead of a batch, such as the first build, a checkout or a folder that is moved in.
Priority unless_batch(Priority priority, size_t count) { return count > 8 ? Priority::normal : priority; }

// Visits the pairs of a sorted container whose first member is the path `start` or lies below it.
template <typename Container, typename Key, typename Visit>
void for_each_within(Container& container, const Key& first, const std::string& start, Visit visit) {
  for (auto entry = container.lower_bound(first); entry != container.end() && entry->first.starts_with(start);
       ++entry) {
    if (is_within(entry->first, start)) visit(*entry);
  }
}

}  // namespace

Scheduler::Scheduler(EngineSettings settings, const Services& services, std::shared_ptr<EventLog> events)
    : m_settings(std::move(settings)),
      m_services(services),
      m_planner(m_settings.root, m_settings.output_folder, services.index),
      m_reporter(std::move(events)),
      m_survey(m_settings.root),
      m_processors(m_settings.threads) {}

void Scheduler::notice(const std::set<std::string>& paths) { refresh(paths, Scope::sources); }

// A build trusts no hint, and so sees every save made before it.
void Scheduler::build(std::shared_ptr<EventLog> log, const v1::BuildRequest& request) {
  m_reporter.begin_build(std::move(log), request);
  refresh({""}, Scope::sources_and_outputs);
}

void Scheduler::cancel(const std::shared_ptr<EventLog>& log) {
  if (!m_reporter.drop_build(log) || m_reporter.has_builds() || m_subscribers > 0) return;
  park_all();
  settle();
}

// Subscribers that arrive together share one look at the project.
void Scheduler::add_subscriber() {
  ++m_subscribers;
  if (std::exchange(m_is_check_queued, true)) return;
  m_services.coordinator.post([this] {
    m_is_check_queued = false;
    refresh({""}, Scope::sources_and_outputs);
  });
}

v1::Status Scheduler::status() const {
  v1::Status status;
  status.set_version(std::string(version()));
  status.set_process_id(os::process_id());
  status.set_root(valid_utf8(m_settings.root));
  status.set_output_folder(valid_utf8(m_settings.output_folder.value_or(m_planner.output_folder())));
  status.set_output_folder_is_overridden(m_settings.output_folder.has_value());
  status.set_worker_threads(static_cast<uint32_t>(m_settings.threads));
  status.set_subscribers(static_cast<uint32_t>(m_subscribers));
  status.set_sources(static_cast<uint32_t>(m_units.size()));
  status.set_failing_sources(static_cast<uint32_t>(m_reporter.failing_sources()));
  status.set_busy_sources(static_cast<uint32_t>(m_running + m_held.size()));
  *status.mutable_jobs() = m_reporter.total_jobs();
  status.set_dropped_jobs(static_cast<uint32_t>(m_dropped));
  if (m_settings.team.remote) status.set_remote(m_settings.team.remote->text());
  if (m_team.cache) status.set_remote_identity(std::string(m_team.cache->identity().bytes()));
  status.set_cache_limit_bytes(m_services.cache.limit());
  return status;
}

void Scheduler::stop() {
  m_is_stopped = true;
  if (m_team.cache) m_team.cache->stop();
  park_all();
  tidy_outputs();
  m_reporter.close();
}

void Scheduler::save_state() {
  m_services.cache.save(m_services.index.take_changes(), m_removed_sources);
  save_snapshot();
}

void Scheduler::refresh(const std::set<std::string>& paths, Scope scope) {
  if (m_is_stopped) return;
  m_reporter.begin_round();
  const bool is_first = !m_outputs;
  const bool has_new_manifest = reload_manifest();
  const bool is_everything = has_new_manifest || paths.contains("");
  if (m_planner.manifest() == nullptr) {
    // Nothing is built or pruned until the manifest is mended.
    park_all();
    return settle();
  }

  // Each build tries again with a cache that lacked a token, since the user may have logged in.
  if (m_team_address != m_planner.manifest()->remote || (!m_team_warnings.empty() && is_everything))
    meet_team(*m_planner.manifest());
  const Priority priority = unless_batch(Priority::urgent, paths.size());
  const bool is_restored = is_first && restore();
  if (is_first && m_settings.is_long_lived) {
    wake();
    m_reporter.announce_restored();
  }
  if (is_everything) {
    look_at_everything(is_first ? Scope::sources_and_outputs : scope, has_new_manifest && !is_restored);
  } else {
    wake();
    for (const std::string& path : paths) {
      replan(path, priority);
      recheck_dependents(path, scope, priority);
      if (path.ends_with(".meta")) recheck_guid(path, priority);
    }
    for (const std::string& source : m_with_unwatched_inputs) recheck(m_units.at(source), scope, priority);
  }
  // A folder that was moved in is announced without its files.
  const auto may_bring_guid = [](const std::string& path) {
    return path.ends_with(".meta") || (!path.empty() && extension_of(path).empty());
  };
  if (scope == Scope::sources_and_outputs || std::ranges::any_of(paths, may_bring_guid)) look_for_assets_again();
  // Polling looks at everything several times a second, which must not undo a cancel.
  if (scope == Scope::sources_and_outputs) restart(std::set(m_parked));
  settle();
}

void Scheduler::meet_team(const project::Manifest& manifest) {
  // Enough look-ups at once to hide a slow network, and enough jobs for a farm of workers.
  constexpr size_t k_least_for_cache = 16;
  constexpr size_t k_least_for_server = 64;
  m_team_address = manifest.remote;
  m_team = join_team(m_settings.team, manifest, m_services.cache, m_team_warnings = {});
  m_services.workers.set_most_threads(
      std::max(m_settings.threads, m_team.server ? k_least_for_server : (m_team.cache ? k_least_for_cache : 0)));
  if (!m_team.cache || !m_is_awake) return;
  // What a daemon built before it had this server is offered as it is looked up again.
  for (auto& [source, unit] : m_units) start(unit, Priority::normal);
}

bool Scheduler::reload_manifest() {
  if (!m_planner.reload()) return false;
  const project::Manifest* manifest = m_planner.manifest();
  if (manifest == nullptr) return true;
  m_services.cache.set_limit(manifest->cache_limit.value_or(cache::Cache::k_default_limit));
  if (!m_outputs || m_outputs->path() != m_planner.output_folder() || m_outputs->project_name() != manifest->name) {
    tidy_outputs();
    m_outputs = std::make_unique<OutputFolder>(m_planner.output_folder(), m_settings.root, manifest->name,
                                               m_settings.mode, m_services.index);
  }
  // What a broken manifest held up.
  for (const std::string& source : m_parked) m_units.at(source).at_start.clear();
  return true;
}

void Scheduler::replan(const std::string& start, Priority priority) {
  std::set<std::string> gone;
  for_each_within(m_units, start, start, [&](const auto& entry) { gone.insert(entry.first); });
  if (start.empty()) {
    // Also those that were removed while nothing was running.
    const os::FolderLock lock = m_outputs->lock();
    for (std::string& source : m_outputs->sources()) gone.insert(std::move(source));
  }
  std::map<std::string, Assignment> found = m_planner.scan(start, m_outputs->ledger());
  for (const std::string& source : gone) {
    if (!found.contains(source) && !m_planner.may_be_hidden(source)) remove(source);
  }
  for (auto& [source, assignment] : found) assign(std::move(assignment), unless_batch(priority, found.size()));
  std::erase_if(gone, [&](const std::string& source) { return m_units.contains(source); });
  if (!start.empty() && m_planner.has_bereft_rule(gone, std::views::keys(m_units))) replan("", Priority::normal);
}

void Scheduler::assign(Assignment assignment, Priority priority) {
  const auto [entry, is_new] = m_units.try_emplace(assignment.source);
  Unit& unit = entry->second;
  if (!is_new && unit.assignment == assignment) {
    unit.assignment = std::move(assignment);  // Its options may have moved to other lines.
    return;
  }
  const std::set<std::string> relieved = is_new ? std::set<std::string>() : m_claims.forget(unit.assignment);
  unit.assignment = std::move(assignment);
  m_claims.expect(unit.assignment);
  if (is_new) set_inputs(unit, {{unit.assignment.source}});
  start(unit, priority);
  restart(relieved);

  // When `walk.bvh` is renamed `Walk.bvh`, the new name is announced first.
  if (priority != Priority::urgent) return;
  for (const std::string& rival : m_claims.possible_rivals(unit.assignment)) {
    if (!m_services.index.stamp_of(rival)) remove(rival);
  }
}

void Scheduler::remove(const std::string& source) {
  if (const auto entry = m_units.find(source); entry != m_units.end()) {
    park(entry->second);
    set_inputs(entry->second, {});
    const std::set<std::string> relieved = m_claims.forget(entry->second.assignment);
    m_parked.erase(source);
    m_with_unwatched_inputs.erase(source);
    m_lacking_assets.erase(source);
    m_units.erase(entry);
    restart(relieved);
  }
  prune(source);
}

void Scheduler::recheck_dependents(const std::string& start, Scope scope, Priority priority) {
  std::set<Unit*> seen;
  std::vector<Unit*> units;
  for_each_within(m_dependents, std::pair(start, std::string()), start, [&](const auto& entry) {
    if (Unit* unit = &m_units.at(entry.second); seen.insert(unit).second) units.push_back(unit);
  });
  for (Unit* unit : units) recheck(*unit, scope, unless_batch(priority, units.size()));
}

void Scheduler::recheck(Unit& unit, Scope scope, Priority priority) {
  const auto are_current = [&](std::vector<Observation>& files) {
    return std::ranges::all_of(files, [&](Observation& seen) { return m_services.index.is_current(seen); });
  };
  // What a run reads beyond `at_start` is checked when its outcome is committed.
  const bool is_current = unit.phase == Unit::Phase::idle
                              ? are_current(unit.inputs) &&
                                    (scope == Scope::sources || (!unit.has_outside_fault && are_current(unit.files)))
                              : !unit.at_start.empty() && are_current(unit.at_start);
  if (!is_current) start(unit, priority);
}

// An output's GUID is in the outputs that refer to it. Any other change to its .meta file, or its loss, can wait.
void Scheduler::recheck_guid(const std::string& meta_path, Priority priority) {
  const std::string path = join_path(m_settings.root, meta_path.substr(0, meta_path.rfind('.')));
  if (!is_within(path, m_outputs->path())) return;
  const std::string name = os::relative_path(path, m_outputs->path());
  const os::FolderLock lock = m_outputs->lock();
  const auto owner = m_units.find(m_outputs->source_of(name));
  if (owner == m_units.end() || owner->second.phase != Unit::Phase::idle) return;
  Unit& unit = owner->second;
  const auto seen = std::ranges::find(unit.files, path + ".meta", &Observation::path);
  if (seen != unit.files.end() && seen->stamp == os::stamp_of(seen->path)) return;
  try {
    const std::optional<std::string> guid = m_outputs->guid_of(name);
    const auto has_it = [&](const v1::Artifact& own) { return own.name() == name && own.guid() == guid; };
    if (!guid || (!unit.has_outside_fault && std::ranges::any_of(m_reporter.artifacts_of(owner->first), has_it)))
      return;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): delivery meets the same fault, and reports it
  }
  start(unit, priority);
}

void Scheduler::start(Unit& unit, Priority priority) {
  park(unit);
  set_phase(unit, Unit::Phase::running);
  unit.stop = std::stop_source();
  unit.meta_changes_at_start = m_meta_changes;
  unit.at_start.clear();
  for (const Observation& input : unit.inputs)
    unit.at_start.push_back({input.path, m_services.index.stamp_of(input.path)});

  const auto work = [this, assignment = unit.assignment, run = unit.stop.get_token(), team = m_team, priority] {
    try {
      const ExecutionContext context{m_settings.root,
                                     m_services.index,
                                     m_services.cache,
                                     m_settings.mode,
                                     team,
                                     m_processors,
                                     priority == Priority::urgent};
      auto outcome = std::make_shared<Outcome>(execute(assignment, context, run));
      m_services.coordinator.post([this, source = assignment.source, run, outcome] { finish(source, run, outcome); });
    } catch (const Cancelled&) {
      return;  // Whoever cancelled it has already accounted for it.
    }
  };
  m_services.workers.post(work, priority);
}

// A source that is under way notices when its outcome is committed.
void Scheduler::look_for_assets_again() {
  ++m_meta_changes;
  for (const std::string& source : m_lacking_assets) {
    if (Unit& unit = m_units.at(source); unit.phase == Unit::Phase::idle) start(unit, Priority::normal);
  }
}

void Scheduler::restart(const std::set<std::string>& sources) {
  for (const std::string& source : sources) start(m_units.at(source), Priority::normal);
}

void Scheduler::park(Unit& unit) {
  if (unit.phase == Unit::Phase::running || unit.phase == Unit::Phase::held) ++m_dropped;
  unit.stop.request_stop();
  unit.outcome.reset();
  set_phase(unit, Unit::Phase::parked);
}

void Scheduler::park_all() {
  for (auto& [source, unit] : m_units) {
    if (unit.phase != Unit::Phase::idle) park(unit);
  }
}

void Scheduler::set_phase(Unit& unit, Unit::Phase phase) {
  const std::string& source = unit.assignment.source;
  if (unit.phase == Unit::Phase::running) --m_running;
  if (unit.phase == Unit::Phase::held) m_held.erase(source);
  if (unit.phase == Unit::Phase::parked) m_parked.erase(source);
  unit.phase = phase;
  if (phase == Unit::Phase::running) ++m_running;
  if (phase == Unit::Phase::held) m_held.insert(source);
  if (phase == Unit::Phase::parked) m_parked.insert(source);
}

void Scheduler::set_inputs(Unit& unit, std::vector<Observation> inputs) {
  for (const Observation& input : unit.inputs) m_dependents.erase({input.path, unit.assignment.source});
  unit.inputs = std::move(inputs);
  for (const Observation& input : unit.inputs) m_dependents.emplace(input.path, unit.assignment.source);
}

}  // namespace sinew::build
