#include "server/build/output_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "server/build/guids.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/unity/meta.hpp"

namespace sinew::build {
namespace {

template <typename Work>
void attempt(const std::string& file, Diagnostics& diagnostics, Work work) {
  try {
    work();
  } catch (const InputError& fault) {
    diagnostics.push_back(fault.diagnostic());
  } catch (const std::system_error& fault) {
    diagnostics.push_back(error("output-unwritable", {file}, fault.what()));
  }
}

Diagnostic stale(const std::string& file, std::string_view problem) {
  return error("output-stale", {file}, fmt::format("this output {}", problem), "run `sinew build`");
}

}  // namespace

OutputFolder::OutputFolder(std::string folder, const std::string& root, std::string project_name, Mode mode,
                           FileIndex& index)
    : m_folder(std::move(folder)),
      m_shown_folder(m_folder == root ? "" : valid_utf8(os::relative_path(m_folder, root))),
      m_project_name(std::move(project_name)),
      m_mode(mode),
      m_index(index),
      m_ledger(m_folder, printable(os::relative_path(root, m_folder))) {
  Diagnostics ignored;  // A folder that cannot be listed is reported when something is to go into it.
  if (mode == Mode::write) attempt("", ignored, [&] { os::StagedFile::remove_abandoned(m_folder); });
}

std::string OutputFolder::absolute(const std::string& name) const { return join_path(m_folder, name); }

std::string OutputFolder::shown(const std::string& name) const { return join_path(m_shown_folder, name); }

std::optional<std::string> OutputFolder::guid_of(const std::string& name) const {
  return read_guid(m_folder, name, m_shown_folder);
}

std::vector<std::string> OutputFolder::names_of(const std::string& source) const {
  const auto names = m_ledger.names_by_source().find(source);
  if (names == m_ledger.names_by_source().end()) return {};
  return {names->second.begin(), names->second.end()};
}

std::string OutputFolder::source_of(const std::string& name) {
  Diagnostics ignored;  // Each delivery reports an unreadable ledger.
  attempt("", ignored, [&] { m_ledger.refresh(); });
  const Ledger::Entry* entry = m_ledger.find(name);
  return entry == nullptr ? "" : entry->source;
}

std::vector<std::string> OutputFolder::sources() {
  Diagnostics ignored;  // Each delivery reports an unreadable ledger.
  attempt("", ignored, [&] { m_ledger.refresh(); });
  m_ledger.accept_news();
  std::vector<std::string> list;
  for (const auto& [source, names] : m_ledger.names_by_source()) list.push_back(source);
  return list;
}

Delivery OutputFolder::deliver(const std::string& source, std::vector<Output>& outputs) {
  Delivery delivery;
  attempt(source, delivery.diagnostics, [&] {
    m_ledger.refresh();
    if (m_mode == Mode::write) prune_respelt(source, outputs, delivery);
  });
  for (const Output& output : outputs) {
    attempt(shown(output.name), delivery.diagnostics, [&] { require_replaceable(source, output); });
  }
  if (has_errors(delivery.diagnostics)) return delivery;

  std::set<std::string> obsolete;
  for (std::string& name : names_of(source)) obsolete.insert(std::move(name));
  for (Output& output : outputs) {
    obsolete.erase(output.name);
    attempt(shown(output.name), delivery.diagnostics, [&] { put(source, output, delivery); });
  }
  if (delivery.must_retry || (m_mode == Mode::write && has_errors(delivery.diagnostics))) return delivery;
  for (const std::string& name : obsolete) attempt(shown(name), delivery.diagnostics, [&] { prune(name, delivery); });
  return delivery;
}

Delivery OutputFolder::describe(const std::string& source) {
  Delivery delivery;
  Diagnostics ignored;  // The source has failed already, and this only says what is left.
  attempt(source, ignored, [&] {
    m_ledger.refresh();
    for (const std::string& name : names_of(source)) {
      const Observation seen = m_index.observe(absolute(name));
      if (!seen.stamp || !seen.digest) continue;
      add_artifact({name, *seen.digest, static_cast<uint64_t>(seen.stamp->size)}, guid_of(name).value_or(""), false,
                   delivery);
    }
  });
  return delivery;
}

Diagnostics OutputFolder::tidy() {
  Diagnostics diagnostics;
  if (m_has_unlisted_outputs) {
    diagnostics.push_back(warning("output-unlisted", {shown(std::string(Ledger::k_file_name))},
                                  "this list lacks some outputs, so Sinew will neither update nor remove them",
                                  "run `sinew build`, and commit this hidden file with the outputs"));
  }
  if (m_mode == Mode::check) return diagnostics;
  attempt(shown(std::string(Ledger::k_file_name)), diagnostics, [&] {
    m_ledger.refresh();
    m_ledger.rewrite();
  });
  return diagnostics;
}

void OutputFolder::require_inside(const std::string& name) const {
  const std::string folder(folder_of(name));
  if (folder.empty() || os::real_path(absolute(folder)) == absolute(folder)) return;
  throw InputError("output-in-the-way", {shown(folder)}, "this is a link, and Sinew does not write through links");
}

// A file with the very bytes that would be written is taken over, since nothing is lost by that.
void OutputFolder::require_replaceable(const std::string& source, const Output& output) {
  require_inside(output.name);
  const os::FileType type = os::type_of(absolute(output.name));
  if (type == os::FileType::missing) return;
  if (type == os::FileType::file &&
      (m_ledger.find(output.name) != nullptr || m_index.observe(absolute(output.name)).digest == output.digest)) {
    return;
  }
  throw InputError(
      "output-in-the-way", {shown(output.name)},
      fmt::format("`{}` builds to this file, which is not listed as Sinew's and so is not replaced", source),
      "move or delete the file, or give the source another name or output folder; if Sinew did write it, "
      "`.sinew-outputs` was reverted or not committed");
}

void OutputFolder::put(const std::string& source, Output& output, Delivery& delivery) {
  const std::string path = absolute(output.name);
  const Observation seen = m_index.observe(path);
  const bool is_current = seen.digest == output.digest;
  if (m_mode == Mode::check) {
    const std::optional<std::string> guid = guid_of(output.name);
    m_has_unlisted_outputs |= is_current && m_ledger.find(output.name) == nullptr;
    if (is_current && guid) return add_artifact(output, *guid, false, delivery);
    delivery.diagnostics.push_back(
        stale(shown(output.name), !seen.stamp ? "is missing" : (is_current ? "has no .meta file" : "is out of date")));
    return;
  }
  if (!is_current && !output.staged) {
    delivery.must_retry = true;
    return;
  }

  if (!is_current) {
    save_aside_if_edited(output.name, seen, delivery);
    os::make_folders(std::string(folder_of(path)));
  }
  // The .meta file comes first, or Unity might see the asset without it and make up a GUID.
  const std::string guid = ensure_meta(output.name, delivery);
  m_ledger.announce(output.name, source, output.digest);
  if (!is_current) {
    output.staged->commit(path);
    m_index.record({path, os::stamp_of(path), output.digest});
  }
  m_ledger.confirm(output.name, output.digest);
  add_artifact(output, guid, !is_current, delivery);
}

void OutputFolder::prune(const std::string& name, Delivery& delivery) {
  const std::string path = absolute(name);
  require_inside(name);
  const bool is_there = os::type_of(path) == os::FileType::file;
  if (m_mode == Mode::check) {
    if (is_there) delivery.diagnostics.push_back(stale(shown(name), "is no longer built from any source"));
    return;
  }
  const std::optional<std::string> guid = guid_of(name);
  if (is_there) {
    save_aside_if_edited(name, m_index.observe(path), delivery);
    os::remove_file(path);
    delivery.removed.push_back(shown(name));
  }
  delivery.disowned.push_back(shown(name));
  // A GUID that Sinew cannot derive again stays, or references to the asset would break when its source comes back.
  if (guid == derive_guid(m_project_name, name)) {
    os::remove_file(path + ".meta");
  } else if (guid && is_there) {
    delivery.diagnostics.push_back(warning(
        "guid-unused", {shown(name)}, "this output had taken over a GUID, and what refers to that now misses it",
        fmt::format("if it was renamed, hand the GUID on with `sinew adopt \"{}.meta\" NEW_OUTPUT`", shown(name))));
  }
  m_index.forget(path);
  m_ledger.remove(name);
  for (std::string_view folder = folder_of(name); !folder.empty(); folder = folder_of(folder)) {
    if (!os::remove_empty_folder(absolute(std::string(folder)))) break;
  }
}

// Where letter case is ignored, an output's old spelling is the same file, so pruning it last would delete the new one.
void OutputFolder::prune_respelt(const std::string& source, const std::vector<Output>& outputs, Delivery& delivery) {
  std::map<std::string, std::string_view> spellings;
  for (const Output& output : outputs) spellings[fold_name(output.name)] = output.name;
  for (const std::string& name : names_of(source)) {
    const auto wanted = spellings.find(fold_name(name));
    if (wanted != spellings.end() && wanted->second != name) prune(name, delivery);
  }
}

void OutputFolder::save_aside_if_edited(const std::string& name, const Observation& seen, Delivery& delivery) {
  const Ledger::Entry* entry = m_ledger.find(name);
  if (!seen.stamp || (entry != nullptr && seen.digest && std::ranges::count(entry->digests, *seen.digest) > 0)) return;
  save_aside(name, "was changed after it was generated", delivery);
}

void OutputFolder::save_aside(const std::string& name, std::string_view why, Delivery& delivery) {
  const std::string aside = os::move_aside(absolute(name));
  delivery.diagnostics.push_back(
      warning("output-edited", {shown(name)}, fmt::format("this file {}, and is kept as `{}`", why, name_of(aside))));
}

std::string OutputFolder::ensure_meta(const std::string& name, Delivery& delivery) {
  if (std::optional<std::string> guid = guid_of(name)) return std::move(*guid);
  const std::string meta = name + ".meta";
  if (os::type_of(absolute(meta)) != os::FileType::missing) save_aside(meta, "has no GUID", delivery);
  std::string guid = derive_guid(m_project_name, name);
  os::StagedFile file(m_folder);
  file.write(unity::meta_text(name, guid));
  file.commit(absolute(meta));
  return guid;
}

void OutputFolder::add_artifact(const Output& output, const std::string& guid, bool is_written, Delivery& delivery) {
  v1::Artifact& artifact = delivery.artifacts.emplace_back();
  artifact.set_path(shown(output.name));
  artifact.set_name(output.name);
  artifact.set_digest(output.digest.hex());
  artifact.set_size(output.size);
  artifact.set_guid(guid);
  artifact.set_written(is_written);
  for (const std::string& path : {absolute(output.name), absolute(output.name) + ".meta"}) {
    delivery.files.push_back({path, os::stamp_of(path)});
  }
}

}  // namespace sinew::build
