#include "server/cache/cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "server/cache/database.hpp"

namespace sinew::cache {
namespace {

constexpr std::chrono::seconds k_rest_after_fault(5);

int64_t now_in_microseconds() {
  return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

Digest checksum(const Digest& key, std::string_view record) {
  return Hasher().field(key.bytes()).field(record).finish();
}

uint64_t used_bytes(Database& database) {
  const int64_t pages = database.integer("PRAGMA page_count") - database.integer("PRAGMA freelist_count");
  return static_cast<uint64_t>(pages * database.integer("PRAGMA page_size"));
}

using Inputs = google::protobuf::RepeatedPtrField<v1::Input>;

Digest result_key(const Digest& job, const Inputs& inputs) {
  Hasher key;
  key.field(job.bytes());
  for (const v1::Input& input : inputs) key.field(input.path()).field(input.digest());
  return key.finish();
}

std::optional<Digest> present_key(const Digest& job, std::string_view paths, const Cache::DigestOf& digest_of) {
  Inputs inputs;
  for (size_t end = 0; (end = paths.find('\0')) != std::string_view::npos; paths.remove_prefix(end + 1)) {
    const std::string path(paths.substr(0, end));
    const std::optional<std::string> digest = digest_of(path);
    if (!digest) return std::nullopt;
    v1::Input& input = *inputs.Add();
    input.set_path(path);
    input.set_digest(*digest);
  }
  return result_key(job, inputs);
}

void insert_blob(Database& database, int64_t result, const Blob& blob) {
  const std::string_view digest = blob.digest.bytes();
  if (database.integer("SELECT 1 FROM chunks WHERE digest = ? LIMIT 1", digest) == 0) {
    for (int64_t i = 0; i < std::ssize(blob.chunks); ++i) {
      database.run("INSERT INTO chunks VALUES (?, ?, ?)", digest, i, blob.chunks[i]);
    }
  }
  database.run("INSERT OR IGNORE INTO result_blobs VALUES (?, ?)", result, digest);
}

template <typename Message>
std::optional<Message> parse(std::string_view bytes) {
  Message message;
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ? std::optional(message) : std::nullopt;
}

}  // namespace

Cache::Cache(std::string folder) : m_folder(std::move(folder)) {}

Cache::~Cache() {
  if (m_database) m_database->is_intact();  // Or closing it would write to what is left.
}

void Cache::set_limit(uint64_t bytes) { m_limit = bytes; }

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
  use(Intent::read, [&](Database& database) {
    for (Rows rows = database.query("SELECT paths FROM input_lists WHERE job_key = ?", job.bytes()); rows.next();) {
      lists.emplace_back(rows.bytes(0));
    }
  });
  for (const std::string& paths : lists) {
    const std::optional<Digest> key = present_key(job, paths, digest_of);
    if (std::optional<v1::JobResult> result = key ? load_result(*key) : std::nullopt) return result;
  }
  return std::nullopt;
}

std::optional<v1::JobResult> Cache::load_result(const Digest& key) {
  std::optional<v1::JobResult> result;
  use(Intent::read, [&](Database& database) {
    Rows rows = database.query("SELECT checksum, record FROM results WHERE key = ?", key.bytes());
    if (!rows.next()) return;
    if (rows.bytes(0) == checksum(key, rows.bytes(1)).bytes()) result = parse<v1::JobResult>(rows.bytes(1));
    if (!result) warn("a damaged result in the cache was built again");
  });
  if (result) {
    const Lock lock(m_notes_mutex);
    m_uses.emplace_back(key, now_in_microseconds());
  }
  return result;
}

void Cache::store(const Digest& job, const v1::JobResult& result, std::span<const Blob> blobs) {
  std::string paths;
  for (const v1::Input& input : result.inputs()) paths.append(input.path()).push_back('\0');
  const Digest key = result_key(job, result.inputs());
  const std::string record = result.SerializeAsString();

  uint64_t size = record.size();
  for (const Blob& blob : blobs) {
    for (const std::string& chunk : blob.chunks) size += chunk.size();
  }
  if (size > m_limit / 2) return;  // It would push out most of the rest.

  use(Intent::write, [&](Database& database) {
    Database::Transaction transaction(database);
    database.run("DELETE FROM results WHERE key = ?", key.bytes());
    database.run("INSERT OR IGNORE INTO input_lists (job_key, paths) VALUES (?, ?)", job.bytes(), paths);
    const int64_t list =
        database.integer("SELECT id FROM input_lists WHERE job_key = ? AND paths = ?", job.bytes(), paths);
    const int64_t id = database.integer(
        "INSERT INTO results (key, input_list, last_used, checksum, record) VALUES (?, ?, ?, ?, ?) RETURNING id",
        key.bytes(), list, now_in_microseconds(), checksum(key, record).bytes(), record);
    for (const Blob& blob : blobs) insert_blob(database, id, blob);
    record_uses(database);
    evict(database);
    transaction.commit();
  });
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

void Cache::evict(Database& database) const {
  if (static_cast<uint64_t>(database.integer("PRAGMA page_count") * database.integer("PRAGMA page_size")) <= m_limit)
    return;
  // Some room is made beyond the limit, so that the next results fit without another round.
  while (used_bytes(database) > m_limit - m_limit / 10) {
    constexpr const char* k_delete_oldest =
        "DELETE FROM results WHERE id = (SELECT id FROM results ORDER BY last_used LIMIT 1) RETURNING 1";
    if (database.integer(k_delete_oldest) == 0) break;
  }
  database.run("PRAGMA incremental_vacuum");
}

absl::Status Cache::read_blob(const Digest& digest, ByteSink& sink) {
  struct CheckedSink final : ByteSink {
    explicit CheckedSink(ByteSink& to) : next(to) {}
    void write(std::string_view bytes) override {
      hasher.write(bytes);
      next.write(bytes);
    }
    ByteSink& next;
    Hasher hasher;
  };

  // The database is held for one chunk at a time, because the sink may be slow.
  CheckedSink checked(sink);
  ChunkUnpacker unpacker;
  int64_t position = 0;
  for (;; ++position) {
    std::optional<std::string> chunk;
    use(Intent::read, [&](Database& database) {
      Rows rows = database.query("SELECT data FROM chunks WHERE digest = ? AND position = ?", digest.bytes(), position);
      if (rows.next()) chunk.emplace(rows.bytes(0));
    });
    if (!chunk && position == 0) return absl::NotFoundError("the cache does not have this artifact");
    if (!chunk || !unpacker.unpack(*chunk, checked)) break;
  }
  if (checked.hasher.finish() == digest) return absl::OkStatus();

  warn("a damaged artifact in the cache was built again");
  use(Intent::write, [&](Database& database) {
    database.run("DELETE FROM results WHERE id IN (SELECT result FROM result_blobs WHERE digest = ?)", digest.bytes());
    database.run("DELETE FROM chunks WHERE digest = ?", digest.bytes());
  });
  return absl::DataLossError("the cache's copy of this artifact is damaged");
}

std::optional<v1::SourceHistory> Cache::history(const std::string& source) {
  std::optional<v1::SourceHistory> found;
  use(Intent::read, [&](Database& database) {
    Rows rows = database.query("SELECT record FROM history WHERE source = ?", source);
    if (rows.next()) found = parse<v1::SourceHistory>(rows.bytes(0));
  });
  return found;
}

std::vector<v1::SourceHistory> Cache::all_history() {
  std::vector<v1::SourceHistory> all;
  use(Intent::read, [&](Database& database) {
    for (Rows rows = database.query("SELECT record FROM history"); rows.next();) {
      if (auto history = parse<v1::SourceHistory>(rows.bytes(0))) all.push_back(std::move(*history));
    }
  });
  return all;
}

void Cache::set_history(const v1::SourceHistory& history) {
  use(Intent::write, [&](Database& database) {
    database.run("REPLACE INTO history VALUES (?, ?)", history.source(), history.SerializeAsString());
  });
}

std::vector<KnownFile> Cache::known_files() {
  std::vector<KnownFile> files;
  use(Intent::read, [&](Database& database) {
    for (Rows rows = database.query("SELECT path, size, modified, changed, inode, digest FROM files"); rows.next();) {
      files.push_back({std::string(rows.bytes(0)),
                       {rows.integer(1), rows.integer(2), rows.integer(3), rows.integer(4)},
                       Digest::from_bytes(rows.bytes(5))});
    }
  });
  return files;
}

void Cache::save(std::span<const KnownFile> files, std::span<const std::string> removed_sources) {
  use(Intent::write, [&](Database& database) {
    Database::Transaction transaction(database);
    record_uses(database);
    for (const auto& [path, stamp, digest] : files) {
      if (digest) {
        database.run("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", path, stamp.size, stamp.modified, stamp.changed,
                     stamp.inode, digest->bytes());
      } else {
        database.run("DELETE FROM files WHERE path = ?", path);
      }
    }
    for (const std::string& source : removed_sources) database.run("DELETE FROM history WHERE source = ?", source);
    evict(database);
    transaction.commit();
  });
  const Lock lock(m_notes_mutex);
  m_uses.clear();  // If they could not be written, they must not pile up.
}

}  // namespace sinew::cache
