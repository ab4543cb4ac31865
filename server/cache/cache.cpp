#include "server/cache/cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

namespace sinew::cache {
namespace {

constexpr std::chrono::seconds k_rest_after_fault(5);

template <typename Message>
std::optional<Message> parse(std::string_view bytes) {
  Message message;
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ? std::optional(message) : std::nullopt;
}

std::string checksum_of(std::string_view record) { return std::string(Digest::of(record).bytes().substr(0, 8)); }

std::string checksum_of(const KnownFile& file) {
  const auto& [size, modified, changed, inode] = file.stamp;
  return checksum_of(fmt::format("{} {} {} {} {}{}", size, modified, changed, inode, file.digest->bytes(), file.path));
}

// The row holds a record and its checksum.
std::optional<v1::SourceHistory> history_in(const Rows& row) {
  const bool is_sound = row.bytes(1).empty() || row.bytes(1) == checksum_of(row.bytes(0));
  return is_sound ? parse<v1::SourceHistory>(row.bytes(0)) : std::nullopt;
}

}  // namespace

Cache::Cache(std::string folder) : m_folder(std::move(folder)) {}

Cache::~Cache() {
  if (m_database) m_database->is_intact();  // Or closing it would write to what is left.
}

void Cache::set_limit(uint64_t bytes) { m_limit = bytes; }

// The rest is for SQLite's log.
uint64_t Cache::file_limit() const { return m_limit - std::min(m_limit / 4, uint64_t{5} << 20); }

void Cache::use(Intent intent, const std::function<void(Database&)>& work) {
  const Lock lock(m_mutex);
  if (m_database && !m_database->is_intact()) m_database.reset();
  if ((intent == Intent::write || !m_database) && std::chrono::steady_clock::now() < m_no_writes_until) return;
  for (bool is_first_try = true;; is_first_try = false) {
    try {
      if (!m_database) open();
      return work(*m_database);
    } catch (const DatabaseError& fault) {
      if (fault.kind == DatabaseError::Kind::damaged && is_first_try) {
        warn(fmt::format("the cache was damaged and has been emptied: {}", fault.what()));
        discard_files();
        continue;
      }
      warn(fmt::format("the cache cannot be used: {}", fault.what()));
    } catch (const std::system_error& fault) {
      warn(fmt::format("the cache cannot be used: {}", fault.what()));
    }
    m_no_writes_until = std::chrono::steady_clock::now() + k_rest_after_fault;
    return;
  }
}

void Cache::open() {
  os::make_folders(m_folder);
  m_database = std::make_unique<Database>(m_folder + "/cache.db");
  const std::string ignore_file = m_folder + "/.gitignore";
  if (os::type_of(ignore_file) == os::FileType::missing) os::write_file(ignore_file, "*\n");
}

void Cache::discard_files() {
  m_database.reset();
  try {
    if (os::type_of(m_folder) != os::FileType::folder) return;
    for (const char* name : {"/cache.db-wal", "/cache.db-shm", "/cache.db", "/.gitignore"})
      os::remove_file(m_folder + name);
  } catch (const std::system_error& fault) {
    warn(fault.what());
  }
}

void Cache::warn(std::string message) {
  const Lock lock(m_notes_mutex);
  if (std::ranges::count(m_warnings, message) == 0) m_warnings.push_back(std::move(message));
}

std::vector<std::string> Cache::take_warnings() {
  const Lock lock(m_notes_mutex);
  return std::exchange(m_warnings, {});
}

uint64_t Cache::size() {
  uint64_t bytes = 0;
  use(Intent::read, [&](Database& database) { bytes = used_bytes(database); });
  return bytes;
}

std::optional<v1::JobResult> Cache::find(const Digest& job, const DigestOf& digest_of) {
  std::vector<std::string> lists;
  use(Intent::read, [&](Database& database) { lists = input_lists(database, job); });
  for (const std::string& paths : lists) {
    const std::optional<Digest> key = present_key(job, paths, digest_of);
    if (std::optional<v1::JobResult> result = key ? load_result(*key) : std::nullopt) return result;
  }
  return std::nullopt;
}

std::optional<v1::JobResult> Cache::load_result(const Digest& key) {
  std::optional<v1::JobResult> result;
  use(Intent::read, [&](Database& database) {
    const Record record = read_record(database, key);
    if (!record.bytes.empty()) result = parse<v1::JobResult>(record.bytes);
    if (record.is_damaged) warn("a damaged result in the cache was built again");
  });
  if (result) {
    const Lock lock(m_notes_mutex);
    m_uses.emplace_back(key, now_in_microseconds());
  }
  return result;
}

void Cache::store(const Digest& job, const v1::JobResult& result, std::span<const Blob> blobs,
                  std::string_view origin) {
  uint64_t size = result.ByteSizeLong();
  for (const Blob& blob : blobs) size += blob.packed_size();
  if (size > m_limit / 2) return;  // It would push out most of the rest.

  use(Intent::write, [&](Database& database) {
    Database::Transaction transaction(database);
    insert_result(database, job, result, origin);
    for (const Blob& blob : blobs) {
      if (has_blob(database, blob.digest.bytes())) continue;
      for (int64_t i = 0; i < std::ssize(blob.chunks); ++i) insert_chunk(database, blob.digest, i, blob.chunks[i]);
    }
    record_uses(database);
    evict(database, file_limit());
    transaction.commit();
  });
}

bool Cache::was_built_here(const Digest& key) {
  bool is_own = false;
  use(Intent::read, [&](Database& database) {
    is_own = database.integer("SELECT length(writer) = 0 FROM results WHERE key = ?", key.bytes()) != 0;
  });
  return is_own;
}

std::optional<WholeResult> Cache::whole_result(const Digest& key) {
  std::optional<v1::JobResult> result = load_result(key);
  if (!result) return std::nullopt;
  std::vector<Blob> blobs;
  for (const v1::StoredArtifact& artifact : result->artifacts()) {
    Blob& blob = blobs.emplace_back(Blob{Digest::from_bytes(artifact.digest()).value_or(Digest()), artifact.size()});
    use(Intent::read, [&](Database& database) {
      for (std::string chunk; read_chunk(database, blob.digest, std::ssize(blob.chunks), chunk);)
        blob.chunks.push_back(std::move(chunk));
    });
    if (blob.chunks.empty() || !blob.is_sound()) return std::nullopt;
  }
  return WholeResult{std::move(*result), std::move(blobs)};
}

void Cache::record_uses(Database& database) {
  std::vector<std::pair<Digest, int64_t>> uses;
  {
    const Lock lock(m_notes_mutex);
    uses.swap(m_uses);
  }
  for (const auto& [key, time] : uses)
    database.run("UPDATE results SET last_used = ? WHERE key = ?", time, key.bytes());
}

absl::Status Cache::read_blob(const Digest& digest, ByteSink& sink) {
  // The database is held for one chunk at a time, because the sink may be slow.
  BlobChecker checker(&sink);
  std::string chunk;
  for (int64_t position = 0;; ++position) {
    bool is_there = false;
    use(Intent::read, [&](Database& database) { is_there = read_chunk(database, digest, position, chunk); });
    if (!is_there && position == 0) return absl::NotFoundError("the cache does not have this artifact");
    if (!is_there || !checker.add(chunk)) break;
  }
  if (checker.finish() == digest) return absl::OkStatus();

  warn("a damaged artifact in the cache was built again");
  use(Intent::write, [&](Database& database) { drop_blob(database, digest); });
  return absl::DataLossError("the cache's copy of this artifact is damaged");
}

std::optional<v1::SourceHistory> Cache::history(const std::string& source) {
  std::optional<v1::SourceHistory> found;
  use(Intent::read, [&](Database& database) {
    Rows rows = database.query("SELECT record, checksum FROM history WHERE source = ?", source);
    if (rows.next()) found = history_in(rows);
  });
  return found;
}

std::vector<v1::SourceHistory> Cache::all_history() {
  std::vector<v1::SourceHistory> all;
  use(Intent::read, [&](Database& database) {
    for (Rows rows = database.query("SELECT record, checksum FROM history"); rows.next();) {
      if (auto history = history_in(rows)) all.push_back(std::move(*history));
    }
  });
  return all;
}

void Cache::set_history(const v1::SourceHistory& history) {
  const std::string record = history.SerializeAsString();
  use(Intent::write, [&](Database& database) {
    database.run("REPLACE INTO history VALUES (?, ?, ?)", history.source(), record, checksum_of(record));
  });
}

std::vector<KnownFile> Cache::known_files() {
  std::vector<KnownFile> files;
  use(Intent::read, [&](Database& database) {
    for (Rows rows = database.query("SELECT path, size, modified, changed, inode, digest, checksum FROM files");
         rows.next();) {
      KnownFile file{std::string(rows.bytes(0)),
                     {rows.integer(1), rows.integer(2), rows.integer(3), rows.integer(4)},
                     Digest::from_bytes(rows.bytes(5))};
      if (file.digest && (rows.bytes(6).empty() || rows.bytes(6) == checksum_of(file)))
        files.push_back(std::move(file));
    }
  });
  return files;
}

bool Cache::read_snapshot(v1::Snapshot& snapshot) {
  bool is_sound = false;
  use(Intent::read, [&](Database& database) {
    Rows rows = database.query("SELECT checksum, record FROM snapshot");
    const std::string_view record = rows.next() ? rows.bytes(1) : "";
    is_sound = !record.empty() && rows.bytes(0) == Digest::of(record).bytes() &&
               snapshot.ParseFromArray(record.data(), static_cast<int>(record.size()));
  });
  return is_sound;
}

void Cache::write_snapshot(const v1::Snapshot& snapshot) {
  const std::string record = snapshot.SerializeAsString();
  use(Intent::write, [&](Database& database) {
    Database::Transaction transaction(database);
    database.run("DELETE FROM snapshot");
    if (record.size() < m_limit / 4)
      database.run("INSERT INTO snapshot VALUES (?, ?)", Digest::of(record).bytes(), record);
    evict(database, file_limit());
    transaction.commit();
  });
}

void Cache::save(std::span<const KnownFile> files, std::span<const std::string> removed_sources) {
  use(Intent::write, [&](Database& database) {
    Database::Transaction transaction(database);
    record_uses(database);
    for (const KnownFile& file : files) {
      const auto& [path, stamp, digest] = file;
      if (digest) {
        database.run("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", path, stamp.size, stamp.modified, stamp.changed,
                     stamp.inode, digest->bytes(), checksum_of(file));
      } else {
        database.run("DELETE FROM files WHERE path = ?", path);
      }
    }
    for (const std::string& source : removed_sources) database.run("DELETE FROM history WHERE source = ?", source);
    evict(database, file_limit());
    transaction.commit();
  });
  const Lock lock(m_notes_mutex);
  m_uses.clear();  // If they could not be written, they must not pile up.
}

}  // namespace sinew::cache
