#include "server/build/ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "server/os/disk_sources.hpp"
#include "worker/base/line_reader.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/jobs/job.hpp"

namespace sinew::build {
namespace {

constexpr std::string_view k_heading =
    "# The files that Sinew wrote here, and so may replace or delete. Keep this list with them.\n"
    "# output, SHA-256, source, project\n";

// No field holds a tab or a line break: sources with such names are refused.
std::string format_line(const std::string& name, const Ledger::Entry& entry, const cache::Digest& digest) {
  return fmt::format("./{}\t{}\t{}\t{}\n", name, digest.hex(), entry.source, entry.project);
}

}  // namespace

Ledger::Ledger(std::string folder, std::string project)
    : m_folder(std::move(folder)), m_path(join_path(m_folder, k_file_name)), m_project(std::move(project)) {}

void Ledger::refresh() {
  const std::optional<os::FileStamp> stamp = os::stamp_of(m_path);
  if (stamp == m_stamp) return;
  m_entries.clear();
  m_names_by_source.clear();
  if (const std::unique_ptr<ByteStream> stream = os::DiskSources(m_folder).open(std::string(k_file_name))) {
    LineReader lines(*stream, m_path);
    while (const std::optional<std::string_view> line = lines.next()) read_line(*line);
  }
  m_stamp = stamp;
}

void Ledger::note_own_write() {
  const bool was_accounted = m_stamp == m_accounted;
  m_stamp = stamp_on_disk();
  if (was_accounted) m_accounted = m_stamp;
}

void Ledger::read_line(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  m_is_untidy |= line.empty();  // Appended to by a process that did not get to rewrite it.
  if (!line.starts_with("./")) return;
  line.remove_prefix(2);
  std::array<std::string, 4> fields;
  for (std::string& field : fields) field = take_until(line, "\t");
  // The file may come from anyone, so it can name only what Sinew could have written.
  const auto& [name, hex, source, project] = fields;
  const std::optional<cache::Digest> digest = cache::Digest::from_hex(hex);
  if (digest && jobs::is_output(name) && !project.empty() && resolve_path("", name) == name)
    add(name, project, source, *digest);
}

const Ledger::Entry* Ledger::find(const std::string& name) const {
  const auto entry = m_entries.find(name);
  return entry == m_entries.end() ? nullptr : &entry->second;
}

void Ledger::add(const std::string& name, const std::string& project, const std::string& source,
                 const cache::Digest& digest) {
  Entry& entry = m_entries[name];
  disown(name, entry);
  entry.project = project;
  entry.source = source;
  if (std::ranges::count(entry.digests, digest) == 0) entry.digests.push_back(digest);
  if (project == m_project) m_names_by_source[source].insert(name);
}

void Ledger::disown(const std::string& name, const Entry& entry) {
  const auto names = m_names_by_source.find(entry.source);
  if (names != m_names_by_source.end() && names->second.erase(name) > 0 && names->second.empty()) {
    m_names_by_source.erase(names);
  }
}

void Ledger::announce(const std::string& name, const std::string& source, const cache::Digest& digest) {
  const Entry* known = find(name);
  if (known != nullptr && known->project == m_project && known->source == source &&
      std::ranges::count(known->digests, digest) > 0) {
    return;
  }
  // The line break first ends any line that a crash left unfinished.
  os::append_to_file(m_path, "\n" + format_line(name, {m_project, source}, digest));
  note_own_write();
  add(name, m_project, source, digest);
  m_is_untidy = true;
}

void Ledger::confirm(const std::string& name, const cache::Digest& digest) {
  std::vector<cache::Digest>& digests = m_entries[name].digests;
  m_is_untidy |= digests.size() > 1;
  digests = {digest};
}

void Ledger::remove(const std::string& name) {
  const auto entry = m_entries.find(name);
  if (entry == m_entries.end()) return;
  disown(name, entry->second);
  m_entries.erase(entry);
  m_is_untidy = true;
}

void Ledger::rewrite() {
  if (!std::exchange(m_is_untidy, false)) return;
  std::string text(k_heading);
  for (const auto& [name, entry] : m_entries) {
    for (const cache::Digest& digest : entry.digests) text += format_line(name, entry, digest);
  }
  if (m_entries.empty()) {
    os::remove_file(m_path);
  } else {
    os::write_file(m_path, text);
  }
  note_own_write();
}

}  // namespace sinew::build
