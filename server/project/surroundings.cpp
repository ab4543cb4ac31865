#include "server/project/surroundings.hpp"

#include <algorithm>

#include "server/os/disk_sources.hpp"
#include "server/project/layout.hpp"
#include "worker/formats/unity/meta.hpp"
#include "worker/formats/unity/yaml_reader.hpp"

namespace sinew::project {
namespace {

std::map<std::string, std::string> find_paths(const std::string& root) {
  os::DiskSources sources(root);
  std::map<std::string, std::string> paths;
  const auto add_file = [&](const std::string& path) {
    constexpr std::string_view k_meta = ".meta";
    std::array<char, 256> start{};  // The GUID is on the second line.
    try {
      const std::unique_ptr<ByteStream> stream = path.ends_with(k_meta) ? sources.open(path) : nullptr;
      const auto guid = stream ? unity::find_guid({start.data(), stream->read(start)}) : std::nullopt;
      if (!guid) return;
      // Of copies, the same one must win whatever the order of the listing.
      const std::string asset = path.substr(0, path.size() - k_meta.size());
      std::string& known = paths.try_emplace(*guid, asset).first->second;
      known = std::min(known, asset);
    } catch (const InputError&) {
      return;  // Its asset is then known only by GUID.
    }
  };
  walk(root, "", {.file = add_file, .unreadable = [](const std::string&, const std::system_error&) {}});
  return paths;
}

}  // namespace

std::optional<std::string> GuidIndex::find(const std::string& guid) {
  if (!m_paths) m_paths = find_paths(m_root);
  const auto entry = m_paths->find(guid);
  return entry == m_paths->end() ? std::nullopt : std::optional(entry->second);
}

jobs::Options ProjectSurroundings::options_of(const std::string& path, jobs::JobKind kind) {
  Diagnostics faults;
  if (!m_manifest) m_manifest = read_manifest(m_sources, faults);
  if (!m_manifest) throw InputError(*std::ranges::find(faults, Severity::error, &Diagnostic::severity));
  return m_manifest->options_of(path, kind);
}

std::optional<std::string> ProjectSurroundings::path_of_guid(const std::string& guid) {
  std::optional<std::string> path = m_find(guid);
  if (path && unity::find_guid(m_sources.read(*path + ".meta", unity::k_largest_asset).value_or("")) == guid)
    return path;
  missing_guids.insert(guid);
  return std::nullopt;
}

}  // namespace sinew::project
