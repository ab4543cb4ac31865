#pragma once

#include <string>

#include "server/os/file.hpp"
#include "worker/base/sources.hpp"

namespace sinew::os {

// A project's files. A link that leads out of the project is refused, because diagnostics quote what they read and a
// checkout may come from anyone.
class DiskSources final : public Sources {
 public:
  // `root` is a real path. `named` is a file that the user gave on the command line, which may lead anywhere.
  explicit DiskSources(const std::string& root, std::string named = {})
      : DiskSources(root, {root}, {std::move(named)}) {}

  // For several such files, each with a project of its own. Nothing else can be read.
  DiskSources(std::string root, std::vector<std::string> projects, std::vector<std::string> named)
      : m_root(std::move(root)), m_projects(std::move(projects)), m_named(std::move(named)) {}

  std::unique_ptr<ByteStream> open(const std::string& path) override;
  std::unique_ptr<Helper> start_helper(const std::string& program) override;

  const std::string& root() const { return m_root; }

 private:
  std::string m_root;
  std::vector<std::string> m_projects;
  std::vector<std::string> m_named;
};

}  // namespace sinew::os
