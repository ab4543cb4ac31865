#include "server/cache/upkeep.hpp"

#include "worker/base/text.hpp"

namespace sinew::cache {
namespace {

// The next in an index. No statement stays open, since that would keep the log from being written back.
std::optional<Digest> next_digest(Database& database, const char* sql, std::string& after) {
  for (Rows rows = database.query(sql, after); rows.next();) {
    if (const std::optional<Digest> digest = Digest::from_bytes(rows.bytes(0))) {
      after = digest->bytes();
      return digest;
    }
  }
  return std::nullopt;
}

void verify(Database& database, v1::TidyResponse& response) {
  if (Rows rows = database.query("PRAGMA quick_check(1)"); rows.next() && rows.bytes(0) != "ok")
    throw DatabaseError(DatabaseError::Kind::damaged, std::string(rows.bytes(0)));
  uint64_t checked = 0;
  uint64_t dropped = 0;
  std::string after;
  for (; const auto key = next_digest(database, "SELECT key FROM results WHERE key > ? ORDER BY key", after);
       ++checked) {
    if (read_record(database, *key).is_damaged)
      dropped += database.changes("DELETE FROM results WHERE key = ?", key->bytes());
  }
  after.clear();
  for (; const auto digest = next_digest(database, "SELECT digest FROM chunks WHERE digest > ? ORDER BY digest", after);
       ++checked)
    dropped += check_blob(database, *digest) ? 0 : 1;
  response.set_checked(checked);
  response.set_dropped(dropped);
}

// In small transactions, between which others can write.
template <typename... Values>
uint64_t drop_all(Database& database, const char* sql, const Values&... values) {
  uint64_t dropped = 0;
  while (const int64_t count = database.changes(sql, values...)) dropped += count;
  return dropped;
}

uint64_t drop_unused_since(Database& database, int64_t time) {
  return drop_all(database, "DELETE FROM results WHERE id IN (SELECT id FROM results WHERE last_used < ? LIMIT 200)",
                  time) +
         drop_all(
             database,
             "DELETE FROM held_blobs WHERE digest IN (SELECT digest FROM held_blobs WHERE last_used < ? LIMIT 200)",
             time);
}

}  // namespace

v1::CacheStats stats_of(Database& database, uint64_t limit) {
  v1::CacheStats stats;
  stats.set_bytes(used_bytes(database));
  stats.set_limit_bytes(limit);
  for (Rows rows = database.query("SELECT writer, count(*) FROM results GROUP BY writer"); rows.next();) {
    v1::CacheStats::Writer& writer = *stats.add_writers();
    writer.set_name(valid_utf8(rows.bytes(0)));
    writer.set_results(rows.integer(1));
    stats.set_results(stats.results() + writer.results());
  }
  for (Rows rows = database.query("SELECT * FROM quarantine ORDER BY time DESC LIMIT 1000"); rows.next();) {
    v1::CacheStats::Quarantine& entry = *stats.add_quarantined();
    entry.set_key(std::string(rows.bytes(0)));
    entry.set_first_writer(valid_utf8(rows.bytes(1)));
    entry.set_second_writer(valid_utf8(rows.bytes(2)));
    entry.set_artifact(valid_utf8(rows.bytes(3)));
    entry.set_time(rows.integer(4) / 1'000'000);
  }
  return stats;
}

bool check_blob(Database& database, const Digest& digest) {
  BlobChecker checker;
  std::string chunk;
  int64_t position = 0;
  while (read_chunk(database, digest, position, chunk) && checker.add(chunk)) ++position;
  if (checker.finish() == digest || !has_blob(database, digest.bytes())) return true;
  Database::Transaction transaction(database);
  drop_blob(database, digest);
  transaction.commit();
  return false;
}

v1::TidyResponse tidy(Database& database, const v1::TidyRequest& request, uint64_t limit) {
  v1::TidyResponse response;
  uint64_t dropped = 0;
  if (request.verify()) verify(database, response);
  if (request.collect_days() > 0)
    dropped = drop_unused_since(
        database, now_in_microseconds() - static_cast<int64_t>(std::min(request.collect_days(), 1e5) * 864e8));
  if (request.has_purge_key()) {
    dropped = database.changes("DELETE FROM results WHERE key = ?", request.purge_key()) +
              database.changes("DELETE FROM quarantine WHERE key = ?", request.purge_key());
  }
  if (const std::string& name = request.purge_writer(); request.has_purge_writer()) {
    dropped = drop_all(database, "DELETE FROM results WHERE id IN (SELECT id FROM results WHERE writer = ? LIMIT 200)",
                       name) +
              database.changes("DELETE FROM quarantine WHERE ? IN (first_writer, second_writer)", name);
  }
  if (request.purge_all())
    dropped = drop_unused_since(database, INT64_MAX) + database.changes("DELETE FROM quarantine");
  Database::Transaction transaction(database);
  database.run("DELETE FROM snapshot");  // Or outputs that came from a purged result would stay.
  response.set_dropped(response.dropped() + dropped + evict(database, limit));
  database.run("PRAGMA incremental_vacuum");
  transaction.commit();
  return response;
}

}  // namespace sinew::cache
