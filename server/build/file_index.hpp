#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "server/build/job_run.hpp"
#include "server/cache/cache.hpp"

namespace sinew::build {

using cache::Digest;

// A file as it was at one moment.
struct Observation {
  std::string path;                    // Absolute for an output, and a project path for a source.
  std::optional<os::FileStamp> stamp;  // Nothing if it was not there.
  std::optional<Digest> digest;        // Of its bytes as jobs see them; nothing if it was not read to the end.
  bool is_settled = true;              // Any later write changes the stamp.

  bool is_unreadable() const { return stamp && !digest; }
};

v1::Input to_message(const Observation& input);

// Remembers files' digests by their stamps, so that an unchanged file is not read again. Thread-safe.
class FileIndex {
 public:
  explicit FileIndex(std::string root) : m_root(std::move(root)) {}

  void load(const std::vector<cache::KnownFile>& files);
  std::vector<cache::KnownFile> take_changes();

  std::optional<os::FileStamp> stamp_of(const std::string& path) const;
  Observation observe(const std::string& path);

  // Whether the file is still as observed. Reads it only if the stamp was too fresh to tell, and then settles `seen`.
  bool is_current(Observation& seen);

  // For a file whose digest has been found another way.
  void record(const Observation& seen);
  void forget(const std::string& path) { record({path}); }

  // Throws InputError if it cannot be read.
  std::unique_ptr<ByteStream> open(const std::string& path) const;

 private:
  const std::string m_root;
  Mutex m_mutex;
  absl::flat_hash_map<std::string, std::pair<os::FileStamp, Digest>> m_files ABSL_GUARDED_BY(m_mutex);
  absl::flat_hash_set<std::string> m_changed ABSL_GUARDED_BY(m_mutex);
};

// Hashes the very bytes that a job reads, as it reads them. A key made from those is right whatever happens to the
// file meanwhile, which a key made beforehand or afterwards would not be.
class RecordingSources final : public WitnessedSources {
 public:
  RecordingSources(FileIndex& index, std::stop_token given) : WitnessedSources(std::move(given)), m_index(index) {}

  std::unique_ptr<ByteStream> open(const std::string& path) override;
  std::vector<v1::Input> digests() const override;

  // In order of their paths. The job's streams must be closed.
  std::vector<Observation> inputs() const;

  // Whether a file that was opened twice differed.
  bool is_torn() const { return m_is_torn; }

 private:
  class Stream;
  void add(const Observation& seen);

  FileIndex& m_index;
  std::map<std::string, Observation> m_inputs;
  bool m_is_torn = false;
};

}  // namespace sinew::build
