#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "sinew/v1/build.pb.h"
#include "worker/base/diagnostic.hpp"

// The GUIDs of outputs. `name` is a path within the output folder.
namespace sinew::build {

// The one that an output gets if it has no .meta file.
std::string derive_guid(const std::string& project_name, const std::string& name);

// The one in its .meta file. Throws InputError if that cannot be read, or holds a merge conflict.
std::optional<std::string> read_guid(const std::string& output_folder, const std::string& name,
                                     const std::string& shown_folder = {});

// Finds outputs that share a GUID, as when a .meta file is copied, or renamed and its old name used again.
class GuidOwners {
 public:
  void add(const v1::Artifact& artifact);
  void remove(const v1::Artifact& artifact);
  Diagnostics clashes() const;

 private:
  using Paths = std::multimap<std::string, std::string>;

  Paths m_paths;  // By GUID.
  std::set<std::string> m_shared;
};

}  // namespace sinew::build
