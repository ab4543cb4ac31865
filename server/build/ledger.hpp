#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/cache/digest.hpp"
#include "server/os/file.hpp"

namespace sinew::build {

// The list of the files that Sinew wrote into an output folder. It lies in that folder, so that it goes into version
// control with them and a fresh clone knows them from the user's own.
//
// A line is appended before each file is put in place, and later the list is written again in order. A crash at any
// point thus leaves every generated file listed. Not thread-safe, and the caller holds the folder's lock.
class Ledger {
 public:
  static constexpr std::string_view k_file_name = ".sinew-outputs";

  struct Entry {
    std::string project;  // Its root, relative to the output folder, which several projects may share.
    std::string source;
    std::vector<cache::Digest> digests;  // More than one only between an append and the next rewrite.
  };

  // `project` is this project's, as in Entry.
  Ledger(std::string folder, std::string project);

  // Reads the file if another process has changed it. Lines that make no sense are skipped.
  void refresh();

  std::optional<os::FileStamp> stamp_on_disk() const { return os::stamp_of(m_path); }

  bool is_current() const { return stamp_on_disk() == m_stamp; }

  // Whether another process has changed it since `accept_news`, or else since this was made.
  bool has_foreign_news() const { return stamp_on_disk() != m_accounted; }
  void accept_news() { m_accounted = stamp_on_disk(); }

  // `name` is relative to the folder.
  const Entry* find(const std::string& name) const;

  // Of this project only.
  const std::map<std::string, std::set<std::string>>& names_by_source() const { return m_names_by_source; }

  // Call `announce` before writing a file, and `confirm` once it is there.
  void announce(const std::string& name, const std::string& source, const cache::Digest& digest);
  void confirm(const std::string& name, const cache::Digest& digest);
  void remove(const std::string& name);
  void rewrite();

 private:
  void add(const std::string& name, const std::string& project, const std::string& source, const cache::Digest& digest);
  void disown(const std::string& name, const Entry& entry);
  void note_own_write();
  void read_line(std::string_view line);

  std::string m_folder;
  std::string m_path;
  std::string m_project;
  std::optional<os::FileStamp> m_stamp;  // Of what has been read.
  std::optional<os::FileStamp> m_accounted;
  std::map<std::string, Entry> m_entries;
  std::map<std::string, std::set<std::string>> m_names_by_source;
  bool m_is_untidy = false;
};

}  // namespace sinew::build
