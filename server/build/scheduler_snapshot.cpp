// A process starts where the last one ended, and so builds as little as a daemon would. It first takes only what
// shows whether anything has changed, and wakes the rest if something has.
#include <fmt/core.h>

#include "server/build/scheduler.hpp"

namespace sinew::build {
namespace {

void fill(v1::Snapshot::File& message, const std::string& path, const std::optional<os::FileStamp>& stamp) {
  message.set_path(path);
  if (!stamp) return;
  for (const int64_t part : {stamp->size, stamp->modified, stamp->changed, stamp->inode}) message.add_stamp(part);
}

std::optional<os::FileStamp> stamp_in(const v1::Snapshot::File& message) {
  if (message.stamp_size() != 4) return std::nullopt;
  return os::FileStamp{message.stamp(0), message.stamp(1), message.stamp(2), message.stamp(3)};
}

using Files = google::protobuf::RepeatedPtrField<v1::Snapshot::File>;

void fill(Files& messages, const std::vector<Observation>& files) {
  for (const Observation& seen : files) {
    v1::Snapshot::File& message = *messages.Add();
    fill(message, seen.path, seen.stamp);
    if (seen.digest) message.set_digest(std::string(seen.digest->bytes()));
    message.set_is_unsettled(!seen.is_settled);
  }
}

std::vector<Observation> take(Files& messages) {
  std::vector<Observation> files;
  files.reserve(messages.size());
  for (v1::Snapshot::File& own : messages)
    files.push_back(
        {std::move(*own.mutable_path()), stamp_in(own), Digest::from_bytes(own.digest()), !own.is_unsettled()});
  return files;
}

}  // namespace

std::string Scheduler::snapshot_key() const {
  const os::FileStamp ledger = m_outputs->ledger().stamp_on_disk().value_or(os::FileStamp());
  return fmt::format("{} {} {} {} {}:{}:{}", jobs::version_of_jobs(), os::folder_identity(m_settings.root).value_or(0),
                     m_settings.root, m_planner.fingerprint(), ledger.size, ledger.changed, ledger.inode);
}

bool Scheduler::restore() {
  google::protobuf::Arena arena;
  v1::Snapshot& snapshot = *google::protobuf::Arena::CreateMessage<v1::Snapshot>(&arena);
  m_outputs->trust_ledger();  // If the key does not bear that out, it is read.
  if (m_settings.mode != Mode::write || !m_services.cache.read_snapshot(snapshot) || snapshot.key() != snapshot_key())
    return false;
  if (m_team.cache && snapshot.shared_with() != m_team.cache->identity().bytes()) return false;
  m_planner.set_unused_rules({snapshot.unused_rules().begin(), snapshot.unused_rules().end()});
  for (const v1::Snapshot::File& folder : snapshot.folders()) m_survey.folders[folder.path()] = stamp_in(folder);
  for (v1::Snapshot::Source& source : *snapshot.mutable_sources()) {
    Unit& unit = m_units.emplace_hint(m_units.end(), source.name(), Unit())->second;
    unit.inputs = take(*source.mutable_inputs());
    unit.files = take(*source.mutable_outputs());
    if (source.report().empty()) continue;
    unit.phase = Unit::Phase::idle;
    if (source.has_unwatched_input()) m_with_unwatched_inputs.insert(source.name());
    m_reporter.restore(source.name(), {std::move(*source.mutable_report()), source.jobs(), source.has_diagnostics()});
  }
  return true;
}

void Scheduler::wake() {
  m_is_snapshot_stale = true;
  if (std::exchange(m_is_awake, true)) return;
  m_services.index.load(m_services.cache.known_files());
  for (auto& [source, unit] : m_units) {
    unit.assignment = m_planner.assignment_of(source);
    m_claims.expect(unit.assignment);
    std::vector<std::string> names;
    for (const v1::Artifact& artifact : m_reporter.artifacts_of(source)) {
      names.push_back(artifact.name());
      m_guids.add(artifact);
    }
    m_claims.claim(source, names);
    for (const Observation& input : unit.inputs) m_dependents.emplace_hint(m_dependents.end(), input.path, source);
  }
}

void Scheduler::save_snapshot() {
  if (!m_is_snapshot_stale || m_settings.mode != Mode::write || m_planner.manifest() == nullptr) return;
  google::protobuf::Arena arena;
  v1::Snapshot& snapshot = *google::protobuf::Arena::CreateMessage<v1::Snapshot>(&arena);
  snapshot.set_key(snapshot_key());
  if (m_team.cache && m_team.cache->has_caught_up())
    snapshot.set_shared_with(std::string(m_team.cache->identity().bytes()));
  for (const uint32_t rule : m_planner.unused_rules()) snapshot.add_unused_rules(rule);
  for (const auto& [folder, stamp] : m_survey.folders) fill(*snapshot.add_folders(), folder, stamp);
  for (const auto& [name, unit] : m_units) {
    v1::Snapshot::Source& source = *snapshot.add_sources();
    source.set_name(name);
    // A failure may have a cause that no file shows, so the next process tries again.
    const Reporter::Standing* standing = m_reporter.standing_of(name);
    if (unit.phase != Unit::Phase::idle || standing == nullptr || standing->jobs.failed() > 0 ||
        m_lacking_assets.contains(name)) {
      fill(*source.mutable_inputs(), {{name}});
      continue;
    }
    fill(*source.mutable_inputs(), unit.inputs);
    fill(*source.mutable_outputs(), unit.files);
    source.set_report(standing->report);
    *source.mutable_jobs() = standing->jobs;
    source.set_has_diagnostics(standing->has_diagnostics);
    source.set_has_unwatched_input(m_with_unwatched_inputs.contains(name));
  }
  // Outputs that another process has listed meanwhile may have no source, and only a process that wakes sees a clash.
  if (!m_outputs->ledger().has_foreign_news() && m_guids.clashes().empty()) m_services.cache.write_snapshot(snapshot);
}

}  // namespace sinew::build
