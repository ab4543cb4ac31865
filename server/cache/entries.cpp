#include "server/cache/entries.hpp"

#include <chrono>

#include "worker/base/text.hpp"

namespace sinew::cache {
namespace {

constexpr char k_end_of_path = '\0';

Digest checksum(const Digest& key, std::string_view record) {
  return Hasher().field(key.bytes()).field(record).finish();
}

// An upload is left alone for a while, since a result or a job is about to need it.
bool drop_oldest(Database& database) {
  constexpr int64_t k_grace = 600'000'000;
  const int64_t result = database.integer("SELECT min(last_used) FROM results");
  const int64_t upload = database.integer("SELECT min(last_used) FROM held_blobs");
  if (upload != 0 && (result == 0 || upload < result) && upload < now_in_microseconds() - k_grace)
    return database.changes("DELETE FROM held_blobs WHERE last_used = ?", upload) > 0;
  return database.changes("DELETE FROM results WHERE id = (SELECT id FROM results ORDER BY last_used LIMIT 1)") > 0;
}

}  // namespace

int64_t now_in_microseconds() {
  return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

Digest result_key(const Digest& job, const Inputs& inputs) {
  Hasher key;
  key.field(job.bytes());
  for (const v1::Input& input : inputs) key.field(input.path()).field(input.digest());
  return key.finish();
}

std::vector<std::string> paths_in(std::string_view list) {
  std::vector<std::string> paths;
  while (!list.empty()) paths.emplace_back(take_until(list, {&k_end_of_path, 1}));
  return paths;
}

std::optional<Digest> present_key(const Digest& job, std::string_view list, const DigestOf& digest_of) {
  Inputs inputs;
  for (std::string& path : paths_in(list)) {
    std::optional<std::string> digest = digest_of(path);
    if (!digest) return std::nullopt;
    v1::Input& input = *inputs.Add();
    input.set_path(std::move(path));
    input.set_digest(std::move(*digest));
  }
  return result_key(job, inputs);
}

std::vector<std::string> input_lists(Database& database, const Digest& job) {
  std::vector<std::string> lists;
  for (Rows rows =
           database.query("SELECT paths FROM input_lists WHERE job_key = ? ORDER BY id DESC LIMIT 64", job.bytes());
       rows.next();)
    lists.emplace_back(rows.bytes(0));
  return lists;
}

Record read_record(Database& database, const Digest& key) {
  Rows rows = database.query("SELECT checksum, record, last_used FROM results WHERE key = ?", key.bytes());
  if (!rows.next()) return {};
  if (rows.bytes(0) != checksum(key, rows.bytes(1)).bytes()) return {.is_damaged = true};
  return {std::string(rows.bytes(1)), rows.integer(2)};
}

void insert_result(Database& database, const Digest& job, const v1::JobResult& result, std::string_view writer) {
  std::string paths;
  for (const v1::Input& input : result.inputs()) paths.append(input.path()).push_back(k_end_of_path);
  const Digest key = result_key(job, result.inputs());
  const std::string record = result.SerializeAsString();
  database.run("DELETE FROM results WHERE key = ?", key.bytes());
  database.run("INSERT OR IGNORE INTO input_lists (job_key, paths) VALUES (?, ?)", job.bytes(), paths);
  const int64_t list =
      database.integer("SELECT id FROM input_lists WHERE job_key = ? AND paths = ?", job.bytes(), paths);
  const int64_t id = database.integer(
      "INSERT INTO results (key, input_list, last_used, checksum, record, writer) VALUES (?, ?, ?, ?, ?, ?) RETURNING "
      "id",
      key.bytes(), list, now_in_microseconds(), checksum(key, record).bytes(), record, writer);
  for (const v1::StoredArtifact& artifact : result.artifacts())
    database.run("INSERT OR IGNORE INTO result_blobs VALUES (?, ?)", id, artifact.digest());
}

bool has_blob(Database& database, std::string_view digest) {
  return database.integer("SELECT 1 FROM chunks WHERE digest = ? LIMIT 1", digest) != 0;
}

void insert_chunk(Database& database, const Digest& digest, int64_t position, std::string_view chunk) {
  database.run("INSERT INTO chunks VALUES (?, ?, ?)", digest.bytes(), position, chunk);
}

bool read_chunk(Database& database, const Digest& digest, int64_t position, std::string& chunk) {
  Rows rows = database.query("SELECT rowid FROM chunks WHERE digest = ? AND position = ?", digest.bytes(), position);
  if (!rows.next()) return false;
  database.read_column("chunks", "data", rows.integer(0), chunk);
  return true;
}

void drop_blob(Database& database, const Digest& digest) {
  database.run("DELETE FROM results WHERE id IN (SELECT result FROM result_blobs WHERE digest = ?)", digest.bytes());
  database.run("DELETE FROM held_blobs WHERE digest = ?", digest.bytes());
  database.run("DELETE FROM chunks WHERE digest = ?", digest.bytes());
}

uint64_t used_bytes(Database& database) {
  const int64_t pages = database.integer("PRAGMA page_count") - database.integer("PRAGMA freelist_count");
  return static_cast<uint64_t>(pages * database.integer("PRAGMA page_size"));
}

uint64_t evict(Database& database, uint64_t limit) {
  if (static_cast<uint64_t>(database.integer("PRAGMA page_count") * database.integer("PRAGMA page_size")) <= limit)
    return 0;
  // Some room is made beyond the limit, so that the next results fit without another round; but not so much that a
  // large cache stands still for it.
  constexpr uint64_t k_most_room = uint64_t{64} << 20;
  uint64_t dropped = 0;
  while (used_bytes(database) > limit - std::min(limit / 10, k_most_room) && drop_oldest(database)) ++dropped;
  database.run("PRAGMA incremental_vacuum");
  return dropped;
}

}  // namespace sinew::cache
