#include "server/shared/store.hpp"

#include <fmt/core.h>

#include "server/build/job_run.hpp"
#include "server/cache/upkeep.hpp"
#include "server/queue/log.hpp"
#include "server/remote/connection.hpp"
#include "worker/base/text.hpp"

namespace sinew::shared {
namespace {

using cache::Database;

constexpr int64_t k_minute = 60'000'000;
constexpr size_t k_most_in_memory = size_t{2} << 20;

std::string sound_path(const std::string& folder) {
  std::string path = folder + "/cache.db";
  try {
    Database database(path, cache::Schema::shared_cache);
    cache::has_blob(database, "");
  } catch (const cache::DatabaseError& fault) {
    if (fault.kind != cache::DatabaseError::Kind::damaged) throw;
    queue::log(queue::Level::err, "cache_set_aside", {{"cause", fault.what()}, {"as", path + ".damaged"}});
    os::move_file(path, path + ".damaged");
    for (const char* ending : {"-wal", "-shm"}) os::remove_file(path + ending);
  }
  return path;
}

// What a build takes from it. Messages can differ in their lines.
std::string substance_of(const v1::JobResult& result) {
  v1::JobResult own;
  *own.mutable_artifacts() = result.artifacts();
  for (const v1::Requirement& clip : result.requirements()) own.add_requirements()->set_stem(clip.stem());
  return own.SerializeAsString() + (build::has_failed(result) ? "!" : "");
}

}  // namespace

Digest digest_from(std::string_view bytes) {
  const std::optional<Digest> digest = Digest::from_bytes(bytes);
  if (!digest) throw Refusal(Code::kInvalidArgument, "a digest or a key must have 32 bytes");
  return *digest;
}

void Store::Upload::add(std::string chunk) {
  const uint64_t before = m_checker.size();
  const bool is_first = m_first_chunks.empty() && m_later_sizes.empty();
  if (!m_checker.add(chunk) || (m_checker.size() == before && !is_first))
    throw Refusal(Code::kDataLoss, "a chunk is damaged or empty");
  // Each chunk costs a row, however small it is.
  m_bytes += chunk.size() + 1024;
  if (m_checker.size() > remote::k_largest_blob || m_bytes > std::min(m_store.m_limit / 2, 2 * remote::k_largest_blob))
    throw Refusal(Code::kOutOfRange, "a blob may have 4 GiB, and half the size of the cache");
  if (m_bytes <= k_most_in_memory) return m_first_chunks.push_back(std::move(chunk));
  if (!m_later_chunks) m_later_chunks.emplace(m_store.m_folder);
  m_later_chunks->write(chunk);
  m_later_sizes.push_back(static_cast<uint32_t>(chunk.size()));
}

void Store::Upload::commit() {
  if (m_checker.finish() != m_digest) throw Refusal(Code::kDataLoss, "the blob does not have its digest");
  m_store.add_blob(m_digest, [&](Database& database) {
    int64_t position = 0;
    for (const std::string& chunk : m_first_chunks) cache::insert_chunk(database, m_digest, position++, chunk);
    std::optional<os::InputFile> file = m_later_chunks ? os::InputFile::open(m_later_chunks->path()) : std::nullopt;
    std::string chunk;
    for (const uint32_t size : m_later_sizes) {
      chunk.resize(size);
      if (!file || file->read(chunk) != size)
        throw Refusal(Code::kUnavailable, "an upload was lost on the server's disk");
      cache::insert_chunk(database, m_digest, position++, chunk);
    }
  });
}

Store::Store(const std::string& data_folder, uint64_t limit)
    : m_folder(data_folder),
      m_limit(limit),
      m_readers(sound_path(data_folder), cache::Schema::shared_cache, 8),
      m_writer(data_folder + "/cache.db", cache::Schema::shared_cache, 1) {
  os::StagedFile::remove_abandoned(m_folder, os::StagedFile::Owner::anyone);
}

void Store::add_blob(const Digest& digest, const std::function<void(Database&)>& add_chunks) {
  m_writer.use([&](Database& database) {
    Database::Transaction transaction(database);
    if (!cache::has_blob(database, digest.bytes())) add_chunks(database);
    database.run("INSERT INTO held_blobs VALUES (?1, ?2) ON CONFLICT DO UPDATE SET last_used = ?2", digest.bytes(),
                 cache::now_in_microseconds());
    cache::evict(database, m_limit);
    // Uploads are safe from eviction for a while, so they alone could fill the disk.
    if (cache::used_bytes(database) > m_limit) throw Refusal(Code::kOutOfRange, "the cache is full of recent uploads");
    transaction.commit();
  });
}

void Store::put_blob(const cache::Blob& blob) {
  add_blob(blob.digest, [&](Database& database) {
    for (int64_t i = 0; i < std::ssize(blob.chunks); ++i) cache::insert_chunk(database, blob.digest, i, blob.chunks[i]);
  });
}

// Eviction needs no finer times than hours, and most look-ups then write nothing.
std::string Store::read_result(Database& database, const Digest& key) {
  constexpr size_t k_most_uses = 500'000;
  cache::Record record = cache::read_record(database, key);
  if (!record.bytes.empty() && record.last_used < cache::now_in_microseconds() - 60 * k_minute) {
    const Lock lock(m_mutex);
    if (m_uses.size() < k_most_uses) m_uses.push_back(key);
  }
  return std::move(record.bytes);
}

void Store::save_uses() {
  constexpr size_t k_batch = 500;
  std::vector<Digest> uses;
  {
    const Lock lock(m_mutex);
    uses.swap(m_uses);
  }
  for (size_t first = 0; first < uses.size(); first += k_batch) {
    m_writer.use([&](Database& database) {
      Database::Transaction transaction(database);
      for (const Digest& key : std::span(uses).subspan(first, std::min(k_batch, uses.size() - first)))
        database.run("UPDATE results SET last_used = ? WHERE key = ?", cache::now_in_microseconds(), key.bytes());
      transaction.commit();
    });
  }
}

void Store::look_up(const v1::LookUpRequest& request, v1::LookUpResponse& response) {
  const int count = request.job_keys_size() + request.result_keys_size() + request.blobs_size();
  if (count > remote::k_largest_batch)
    throw Refusal(Code::kOutOfRange, fmt::format("a look-up may have {} keys", remote::k_largest_batch));
  if (count == 0) return;
  // What would not fit in the response is a miss.
  size_t room = remote::k_largest_message / 2;
  const auto fits = [&](const std::string& bytes) { return bytes.size() <= room && (room -= bytes.size(), true); };
  m_readers.use([&](Database& database) {
    const Database::Transaction snapshot(database, Database::Transaction::Kind::reading);
    for (const std::string& key : request.job_keys()) {
      v1::LookUpResponse::InputLists& own = *response.add_inputs();
      for (std::string& list : cache::input_lists(database, digest_from(key))) {
        if (fits(list)) own.add_lists(std::move(list));
      }
    }
    for (const std::string& key : request.result_keys()) {
      std::string record = read_result(database, digest_from(key));
      response.add_results(fits(record) ? std::move(record) : "");
    }
    for (const std::string& digest : request.blobs()) response.add_has_blobs(cache::has_blob(database, digest));
  });
}

std::vector<std::string> Store::input_lists(const Digest& job) {
  return m_readers.use([&](Database& database) { return cache::input_lists(database, job); });
}

std::optional<v1::JobResult> Store::find(const Digest& key) {
  const std::string record = m_readers.use([&](Database& database) { return read_result(database, key); });
  v1::JobResult result;
  return !record.empty() && result.ParseFromString(record) ? std::optional(std::move(result)) : std::nullopt;
}

void Store::put_result(const Digest& job, const v1::JobResult& result, const std::string& writer) {
  const auto has_zero = [](const v1::Input& input) { return input.path().find('\0') != std::string::npos; };
  if (result.inputs().empty() || std::ranges::any_of(result.inputs(), has_zero))
    throw Refusal(Code::kInvalidArgument, "a result needs inputs, whose paths hold no zero byte");
  const Digest key = cache::result_key(job, result.inputs());
  const std::string name = result.artifacts().empty() ? result.inputs(0).path() : result.artifacts(0).name();
  const bool is_in_doubt = m_writer.use([&](Database& database) {
    Database::Transaction transaction(database);
    if (database.integer("SELECT 1 FROM quarantine WHERE key = ?", key.bytes()) != 0) return true;
    for (const v1::StoredArtifact& artifact : result.artifacts()) {
      if (!cache::has_blob(database, artifact.digest()))
        throw Refusal(Code::kFailedPrecondition, "a blob of the result is missing");
    }
    const std::string record = cache::read_record(database, key).bytes;
    v1::JobResult known;
    const bool is_known = !record.empty() && known.ParseFromString(record);
    const bool disagrees = is_known && substance_of(known) != substance_of(result);
    if (!is_known) cache::insert_result(database, job, result, writer);
    if (disagrees) {
      database.run("INSERT INTO quarantine SELECT key, writer, ?, ?, ? FROM results WHERE key = ?", writer, name,
                   cache::now_in_microseconds(), key.bytes());
      database.run("DELETE FROM results WHERE key = ?", key.bytes());
      ++quarantined;
      queue::log(queue::Level::err, "quarantined", {{"key", key.hex()}, {"artifact", name}, {"writer", writer}});
    }
    for (int i = 0; i < result.artifacts_size() && !disagrees; ++i)
      database.run("DELETE FROM held_blobs WHERE digest = ?", result.artifacts(i).digest());
    cache::evict(database, m_limit);
    transaction.commit();
    return disagrees;
  });
  if (is_in_doubt) {
    throw Refusal(Code::kAlreadyExists, fmt::format("two builds of {} differed, so the key {} is quarantined",
                                                    printable(shorten(name)), key.hex()));
  }
}

bool Store::read_chunk(const Digest& digest, int64_t position, std::string& chunk) {
  return m_readers.use([&](Database& database) { return cache::read_chunk(database, digest, position, chunk); });
}

cache::Blob Store::read_blob(const Digest& digest) {
  cache::Blob blob{digest};
  for (std::string chunk; read_chunk(digest, std::ssize(blob.chunks), chunk);) {
    blob.size += cache::content_size(chunk).value_or(0);
    blob.chunks.push_back(std::move(chunk));
  }
  if (blob.is_sound()) return blob;
  check_blob(digest);
  throw Refusal(Code::kUnavailable, "a source was lost, and is needed again");
}

void Store::check_blob(const Digest& digest) {
  if (!cache::check_blob(*m_readers.open(), digest))
    queue::log(queue::Level::err, "blob_damaged", {{"digest", digest.hex()}});
}

std::vector<std::string> Store::hold(const std::vector<std::string>& digests) {
  std::vector<std::string> missing;
  std::vector<std::string> stale;
  const int64_t now = cache::now_in_microseconds();
  m_readers.use([&](Database& database) {
    for (const std::string& digest : digests) {
      if (!cache::has_blob(database, digest)) {
        missing.push_back(digest);
      } else if (database.integer("SELECT last_used FROM held_blobs WHERE digest = ?", digest) < now - k_minute) {
        stale.push_back(digest);
      }
    }
  });
  for (const std::string& digest : stale)
    add_blob(digest_from(digest),
             [](Database&) { throw Refusal(Code::kUnavailable, "a source was evicted, and is needed again"); });
  return missing;
}

v1::CacheStats Store::stats() {
  return m_readers.use([&](Database& database) { return cache::stats_of(database, m_limit); });
}

uint64_t Store::size() { return m_readers.use(cache::used_bytes); }

v1::TidyResponse Store::tidy(const v1::TidyRequest& request) {
  save_uses();
  return cache::tidy(*m_writer.open(), request, m_limit);
}

}  // namespace sinew::shared
