#pragma once

#include <absl/status/status.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/cache/entries.hpp"
#include "server/os/file.hpp"
#include "sinew/v1/cache.pb.h"
#include "worker/jobs/mutex.hpp"

namespace sinew::cache {

struct KnownFile {
  std::string path;
  os::FileStamp stamp;
  std::optional<Digest> digest;  // Nothing to forget the file.
};

struct WholeResult {
  v1::JobResult result;
  std::vector<Blob> blobs;
};

// Job results and their artifacts, in one SQLite file that several processes can share. Thread-safe.
//
// It is never a reason to fail. A fault of any kind is a miss and a warning, and a damaged file is replaced.
class Cache {
 public:
  static constexpr uint64_t k_default_limit = uint64_t{2} << 30;

  // The folder is made when it is first needed.
  explicit Cache(std::string folder);
  ~Cache();
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;

  // In bytes. The least recently used results go to keep within it.
  void set_limit(uint64_t bytes);
  uint64_t limit() const { return m_limit; }
  uint64_t size();

  // The result of this job whose inputs are all as they are now.
  std::optional<v1::JobResult> find(const Digest& job, const DigestOf& digest_of);

  // `blobs` are the contents of the result's artifacts, or of some. `origin` names the server that it came from, if
  // any.
  void store(const Digest& job, const v1::JobResult& result, std::span<const Blob> blobs, std::string_view origin = {});

  bool was_built_here(const Digest& key);

  // Nothing unless all of it is there and sound.
  std::optional<WholeResult> whole_result(const Digest& key);

  // NotFound before anything is written. DataLoss, perhaps after part was written, if the content is damaged; the
  // results that use it are then dropped.
  absl::Status read_blob(const Digest& digest, ByteSink& sink);

  std::optional<v1::SourceHistory> history(const std::string& source);
  std::vector<v1::SourceHistory> all_history();
  void set_history(const v1::SourceHistory& history);

  std::vector<KnownFile> known_files();

  // False if there is none.
  bool read_snapshot(v1::Snapshot& snapshot);
  void write_snapshot(const v1::Snapshot& snapshot);

  // Writes what was put off so that look-ups need not write: the times of use, and these changes.
  void save(std::span<const KnownFile> files, std::span<const std::string> removed_sources);

  // Each distinct fault since the last call.
  std::vector<std::string> take_warnings();

 private:
  enum class Intent : uint8_t { read, write };

  // Runs `work` with the open database, unless that cannot be had.
  void use(Intent intent, const std::function<void(Database&)>& work);
  void open() ABSL_EXCLUSIVE_LOCKS_REQUIRED(m_mutex);
  void discard_files() ABSL_EXCLUSIVE_LOCKS_REQUIRED(m_mutex);
  uint64_t file_limit() const;
  void warn(std::string message);
  std::optional<v1::JobResult> load_result(const Digest& key);
  void record_uses(Database& database);

  const std::string m_folder;
  std::atomic<uint64_t> m_limit = k_default_limit;

  Mutex m_mutex;
  std::unique_ptr<Database> m_database ABSL_GUARDED_BY(m_mutex);
  // After a fault the cache is left alone for a while, so that a locked one costs one wait and not one a job.
  std::chrono::steady_clock::time_point m_no_writes_until ABSL_GUARDED_BY(m_mutex);

  Mutex m_notes_mutex;  // Never held while waiting for the database.
  std::vector<std::pair<Digest, int64_t>> m_uses ABSL_GUARDED_BY(m_notes_mutex);
  std::vector<std::string> m_warnings ABSL_GUARDED_BY(m_notes_mutex);
};

}  // namespace sinew::cache
