#include <algorithm>
#include <atomic>
#include <thread>

#include "server/build/scheduler.hpp"
#include "server/os/stamp_reader.hpp"
#include "worker/base/path.hpp"

namespace sinew::build {

void Scheduler::look_at_everything(Scope scope, bool is_plan_new) {
  const Survey::Folders before = m_survey.folders;
  const Survey::Changes changes = m_survey.update();
  m_is_snapshot_stale |= m_survey.folders != before;
  const std::vector<std::string> suspects = find_suspects(scope);

  // Another process may have listed outputs whose sources are gone; and without a source, a rule may be unused.
  const auto is_gone = [&](const std::string& source) { return !m_services.index.stamp_of(source); };
  if (is_plan_new || changes.has_lost_folders || m_outputs->ledger().has_foreign_news() ||
      m_planner.has_unreadable_folders() || std::ranges::any_of(suspects, is_gone)) {
    wake();
    replan("", Priority::normal);
  } else {
    for (const std::string& path : changes.files) {
      if (m_units.contains(path) || !m_planner.may_want(path)) continue;
      wake();
      replan(path, Priority::normal);
    }
  }
  if (!suspects.empty()) wake();
  for (const std::string& source : suspects) {
    if (const auto unit = m_units.find(source); unit != m_units.end()) recheck(unit->second, scope, Priority::normal);
  }
}

// This is nearly all the time of a build with nothing to do, so threads work inwards from both ends. Inputs are always
// looked at, because a write through a hard link raises no event. Outputs that are being watched need not be.
std::vector<std::string> Scheduler::find_suspects(Scope scope) const {
  constexpr size_t k_least_for_helper = 300;
  const bool has_outputs = scope == Scope::sources_and_outputs;
  const std::optional<std::set<std::string>> touched = has_outputs ? m_settings.take_touched() : std::nullopt;
  const auto is_untouched = [&](const Observation& output) {
    if (!touched || !is_within(output.path, m_settings.root)) return false;
    const std::string_view path = std::string_view(output.path).substr(m_settings.root.size() + 1);
    return m_survey.knows(folder_of(path)) && (touched->empty() || !touched->contains(std::string(path)));
  };
  const auto is_as_seen = [&](const std::string& source, const Unit& unit, os::StampReader& stamp_of) {
    const auto is_same = [&](const Observation& seen) {
      if (!seen.stamp && seen.path == source) return false;  // It went while it was being built.
      if (!seen.stamp && m_survey.is_unchanged(folder_of(seen.path)) && !seen.path.starts_with('/')) return true;
      return seen.is_settled && stamp_of(seen.path) == seen.stamp;
    };
    const auto is_intact = [&](const Observation& output) { return is_untouched(output) || is_same(output); };
    return unit.phase == Unit::Phase::idle && std::ranges::all_of(unit.inputs, is_same) &&
           (!has_outputs || (!unit.has_outside_fault && std::ranges::all_of(unit.files, is_intact)));
  };

  std::atomic<size_t> taken = 0;
  const auto find_from = [&](auto entry, std::vector<std::string>& found) {
    os::StampReader stamp_of(m_settings.root);
    for (; taken++ < m_units.size(); ++entry) {
      if (!is_as_seen(entry->first, entry->second, stamp_of)) found.push_back(entry->first);
    }
  };
  std::vector<std::string> early;
  std::vector<std::string> late;
  {
    std::jthread helper;
    if (m_units.size() >= k_least_for_helper) helper = std::jthread([&] { find_from(m_units.rbegin(), late); });
    find_from(m_units.begin(), early);
  }
  early.insert(early.end(), late.rbegin(), late.rend());
  return early;
}

}  // namespace sinew::build
