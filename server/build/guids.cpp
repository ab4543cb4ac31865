#include "server/build/guids.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "server/cache/digest.hpp"
#include "server/os/disk_sources.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/unity/meta.hpp"

namespace sinew::build {

// Users' scenes hold these GUIDs, so what is hashed must never change.
std::string derive_guid(const std::string& project_name, const std::string& name) {
  return cache::Hasher().field("sinew guid").field(project_name).field(name).finish().hex().substr(0, 32);
}

std::optional<std::string> read_guid(const std::string& output_folder, const std::string& name,
                                     const std::string& shown_folder) {
  constexpr size_t k_largest_meta = size_t{16} << 20;
  const std::string meta = name + ".meta";
  const std::optional<std::string> text = os::DiskSources(output_folder, meta).read(meta, k_largest_meta);
  return text ? unity::settled_guid(*text, join_path(shown_folder, meta)) : std::nullopt;
}

void GuidOwners::add(const v1::Artifact& artifact) {
  if (artifact.guid().empty()) return;
  const std::string guid = ascii_lower(artifact.guid());
  m_paths.emplace(guid, artifact.path());
  if (m_paths.count(guid) > 1) m_shared.insert(guid);
}

void GuidOwners::remove(const v1::Artifact& artifact) {
  const std::string guid = ascii_lower(artifact.guid());
  const auto [first, last] = m_paths.equal_range(guid);
  if (const auto own = std::ranges::find(first, last, artifact.path(), &Paths::value_type::second); own != last)
    m_paths.erase(own);
  if (m_paths.count(guid) < 2) m_shared.erase(guid);
}

Diagnostics GuidOwners::clashes() const {
  Diagnostics faults;
  for (const std::string& guid : m_shared) {
    std::set<std::string> paths;
    for (auto [entry, last] = m_paths.equal_range(guid); entry != last; ++entry) paths.insert(entry->second);
    if (paths.size() < 2) continue;
    faults.push_back(error("guid-conflict", {*paths.rbegin() + ".meta"},
                           fmt::format("`{}` has the same GUID, and Unity would change one of the two", *paths.begin()),
                           "change a digit of the GUID of the one that nothing refers to yet"));
  }
  return faults;
}

}  // namespace sinew::build
