#include "server/build/present_inputs.hpp"

#include "worker/base/cancellation.hpp"
#include "worker/base/path.hpp"

namespace sinew::build {

std::optional<std::string> PresentInputs::operator()(const std::string& path) {
  throw_if_cancelled(m_stop);
  if (path.starts_with(k_guid_input) && folder_of(path) == folder_of(k_guid_input))
    return m_guid_of(std::string(name_of(path)));
  if (path.starts_with(k_asset_input)) return m_assets.find(path.substr(k_asset_input.size())).value_or("");
  if (resolve_path("", path) != path) return std::nullopt;
  const auto [entry, is_new] = m_seen.try_emplace(path);
  const Observation& seen = is_new ? entry->second = m_index.observe(path) : entry->second;
  if (seen.is_unreadable()) return std::nullopt;
  return seen.digest ? std::string(seen.digest->bytes()) : "";
}

std::vector<Observation> PresentInputs::files_of(const v1::JobResult& result) const {
  std::vector<Observation> files;
  for (const v1::Input& input : result.inputs()) {
    if (const auto entry = m_seen.find(input.path()); entry != m_seen.end()) files.push_back(entry->second);
  }
  return files;
}

}  // namespace sinew::build
