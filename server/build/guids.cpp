#include "server/build/guids.hpp"

#include "server/cache/digest.hpp"
#include "server/os/disk_sources.hpp"
#include "worker/formats/unity/meta.hpp"

namespace sinew::build {

// Users' scenes hold these GUIDs, so what is hashed must never change.
std::string derive_guid(const std::string& project_name, const std::string& name) {
  return cache::Hasher().field("sinew guid").field(project_name).field(name).finish().hex().substr(0, 32);
}

std::optional<std::string> read_guid(const std::string& output_folder, const std::string& name) {
  constexpr size_t k_largest_meta = size_t{16} << 20;
  const std::string meta = name + ".meta";
  const std::optional<std::string> text = os::DiskSources(output_folder, meta).read(meta, k_largest_meta);
  return text ? unity::find_guid(*text) : std::nullopt;
}

}  // namespace sinew::build
