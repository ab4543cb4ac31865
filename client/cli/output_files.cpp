#include "client/cli/output_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "server/build/messages.hpp"
#include "server/os/disk_sources.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::cli {

OutputFiles::OutputFiles(std::string out, bool is_unit)
    : m_out(std::move(out)), m_folder(std::string(folder_of(m_out)) + "/"), m_is_unit(is_unit) {}

ByteSink& OutputFiles::open(const std::string& name) {
  os::make_folders(m_folder);
  if (!m_files.empty()) m_files.back().second.close();
  return m_files.emplace_back(m_is_unit && !name.ends_with(".json") ? m_folder + name : m_out, m_folder).second;
}

void OutputFiles::report(const jobs::ClipReport& clip) {
  reports.push_back(build::to_message(clip));
  if (!m_is_unit) reports.back().set_artifact(valid_utf8(name_of(m_out)));
}

// The user named only one file, so a unit's others replace only those that its last description lists.
void OutputFiles::commit(const std::vector<std::string>& inputs) {
  const std::string name(name_of(m_out));
  const std::string earlier =
      m_is_unit ? os::DiskSources(m_folder, name).read(name, size_t{64} << 20).value_or("") : "";
  for (const auto& [path, file] : m_files) {
    if (std::ranges::count(inputs, os::real_path(path)) > 0)
      throw InputError("output-in-the-way", {path}, "this is an input of the conversion", "choose another output");
    if (path == m_out || os::type_of(path) == os::FileType::missing ||
        earlier.find(fmt::format("\"{}\"", name_of(path))) != std::string::npos)
      continue;
    throw InputError("output-in-the-way", {path}, "the unit would replace this file",
                     "move or delete it, or choose another output");
  }
  for (auto& [path, file] : m_files) file.commit(path);
}

}  // namespace sinew::cli
