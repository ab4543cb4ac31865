#pragma once

#include "server/cache/entries.hpp"
#include "server/os/file.hpp"
#include "server/shared/pool.hpp"
#include "server/shared/refusal.hpp"
#include "sinew/v1/team.pb.h"

namespace sinew::shared {

using cache::Digest;

// Throws Refusal unless it is one.
Digest digest_from(std::string_view bytes);

// The team's cache. It holds no result without its blobs, and no blob that lacks its digest. Thread-safe. Throws
// Refusal and DatabaseError.
class Store {
 public:
  // A blob on its way in. A large one waits on disk, so that no transaction waits for a client.
  class Upload {
   public:
    Upload(Store& store, const Digest& digest) : m_store(store), m_digest(digest) {}
    void add(std::string chunk);
    void commit();

   private:
    Store& m_store;
    Digest m_digest;
    cache::BlobChecker m_checker;
    std::vector<std::string> m_first_chunks;
    std::vector<uint32_t> m_later_sizes;
    std::optional<os::StagedFile> m_later_chunks;
    uint64_t m_bytes = 0;
  };

  // A damaged file is set aside.
  Store(const std::string& data_folder, uint64_t limit);

  void look_up(const v1::LookUpRequest& request, v1::LookUpResponse& response);
  std::vector<std::string> input_lists(const Digest& job);
  std::optional<v1::JobResult> find(const Digest& key);
  void put_result(const Digest& job, const v1::JobResult& result, const std::string& writer);

  bool read_chunk(const Digest& digest, int64_t position, std::string& chunk);
  cache::Blob read_blob(const Digest& digest);  // Checked.
  void put_blob(const cache::Blob& blob);
  void check_blob(const Digest& digest);

  // Those that it lacks. The others are kept from eviction for a while.
  std::vector<std::string> hold(const std::vector<std::string>& digests);

  v1::CacheStats stats();
  v1::TidyResponse tidy(const v1::TidyRequest& request);
  uint64_t size();

  // Writes the times of use, which look-ups only note.
  void save_uses();

  std::atomic<uint64_t> quarantined = 0;  // Since the start.

 private:
  std::string read_result(cache::Database& database, const Digest& key);
  void add_blob(const Digest& digest, const std::function<void(cache::Database&)>& add_chunks);

  const std::string m_folder;
  const uint64_t m_limit;
  Pool m_readers;
  Pool m_writer;
  Mutex m_mutex;
  std::vector<Digest> m_uses ABSL_GUARDED_BY(m_mutex);
};

}  // namespace sinew::shared
