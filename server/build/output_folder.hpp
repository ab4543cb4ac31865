#pragma once

#include <string>
#include <vector>

#include "server/build/ledger.hpp"
#include "server/build/outcome.hpp"
#include "server/os/lock.hpp"

namespace sinew::build {

// What became of one source's files.
struct Delivery {
  std::vector<v1::Artifact> artifacts;
  std::vector<std::string> removed;
  std::vector<std::string> disowned;  // Those, and any that were gone already.
  std::vector<Observation> files;     // The artifacts and their .meta files, as they now are.
  Diagnostics diagnostics;
  bool must_retry = false;  // A file that was right when the worker looked no longer is.
};

// The only code that changes an output folder. It replaces and deletes only what its ledger lists, and saves a listed
// file aside if someone has changed it. Not thread-safe. Faults become diagnostics.
class OutputFolder {
 public:
  // `folder` and `root` are real paths. `project_name` goes into new GUIDs.
  OutputFolder(std::string folder, const std::string& root, std::string project_name, Mode mode, FileIndex& index);

  const std::string& path() const { return m_folder; }
  const std::string& project_name() const { return m_project_name; }

  // Hold this around each of the calls below. It keeps other processes out.
  [[nodiscard]] os::FolderLock lock() const { return os::FolderLock(m_folder); }

  // Makes `outputs` the source's only files. If one cannot be written, its other files stay.
  Delivery deliver(const std::string& source, std::vector<Output>& outputs);

  // The files that a source has now.
  Delivery describe(const std::string& source);

  // Empty unless the file is listed.
  std::string source_of(const std::string& name);

  // Those that have outputs here. The caller has then had any news.
  std::vector<std::string> sources();
  Diagnostics tidy();

  // As it was last read.
  const Ledger& ledger() const { return m_ledger; }
  void trust_ledger() { m_ledger.accept_news(); }

  // Throws InputError.
  std::optional<std::string> guid_of(const std::string& name) const;

  // Relative to the project's root.
  std::string shown(const std::string& name) const;

 private:
  std::string absolute(const std::string& name) const;
  void require_inside(const std::string& name) const;
  void require_replaceable(const std::string& source, const Output& output);
  void put(const std::string& source, Output& output, Delivery& delivery);
  void prune(const std::string& name, Delivery& delivery);
  void prune_respelt(const std::string& source, const std::vector<Output>& outputs, Delivery& delivery);
  void save_aside_if_edited(const std::string& name, const Observation& seen, Delivery& delivery);
  void save_aside(const std::string& name, std::string_view why, Delivery& delivery);
  std::string ensure_meta(const std::string& name, Delivery& delivery);
  void add_artifact(const Output& output, const std::string& guid, bool is_written, Delivery& delivery);
  std::vector<std::string> names_of(const std::string& source) const;

  std::string m_folder;
  std::string m_shown_folder;
  std::string m_project_name;
  Mode m_mode;
  FileIndex& m_index;
  Ledger m_ledger;
  bool m_has_unlisted_outputs = false;  // Found by a check.
};

}  // namespace sinew::build
