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
  explicit DiskSources(std::string root, std::string named = {}) : m_root(std::move(root)), m_named(std::move(named)) {}

  std::unique_ptr<ByteStream> open(const std::string& path) override;

  const std::string& root() const { return m_root; }

 private:
  std::string m_root;
  std::string m_named;
};

}  // namespace sinew::os
