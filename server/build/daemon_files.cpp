#include "server/build/daemon_files.hpp"

#include "server/cache/digest.hpp"
#include "server/os/process.hpp"

namespace sinew::build {

DaemonFiles::DaemonFiles(const std::string& root) {
  const std::string stem = os::private_folder() + "/" + cache::Digest::of(root).hex().substr(0, 24);
  socket = stem + ".sock";
  lock = stem + ".lock";
  log = stem + ".log";
  errors = stem + ".err";
  page = stem + ".html";
}

}  // namespace sinew::build
