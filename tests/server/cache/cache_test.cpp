#include "server/cache/cache.hpp"

#include <sqlite3.h>

#include <filesystem>

#include "server/cache/database.hpp"
#include "tests/support/support.hpp"

namespace sinew::test {
namespace {

using cache::Digest;

std::string noise(size_t size, uint32_t seed) {
  Random random(seed);
  std::string bytes(size, '\0');
  for (char& c : bytes) c = static_cast<char>(random.below(256));
  return bytes;
}

void store(cache::Cache& cache, const std::string& job, const Files& inputs, const std::string& content) {
  cache::BlobWriter writer;
  writer.write(content);
  const cache::Blob blob = writer.finish();
  v1::JobResult result;
  for (const auto& [path, digest] : inputs) {
    result.add_inputs()->set_path(path);
    result.mutable_inputs()->rbegin()->set_digest(digest);
  }
  result.add_artifacts()->set_digest(std::string(blob.digest.bytes()));
  cache.store(Digest::of(job), result, {&blob, 1});
}

// `files` stands for the project, with each file's digest.
std::optional<std::string> load(cache::Cache& cache, const std::string& job, Files files = {}) {
  const auto result = cache.find(Digest::of(job), [&](const std::string& path) { return files[path]; });
  StringSink sink;
  if (!result || !cache.read_blob(Digest::from_bytes(result->artifacts(0).digest()).value(), sink).ok())
    return std::nullopt;
  return sink.text();
}

class Cache : public testing::Test {
 protected:
  ScratchFolder folder;
  const std::string file = folder / "cache.db";
};

TEST_F(Cache, FindsTheResultWhoseInputsMatch) {
  {
    cache::Cache earlier(folder.path());
    store(earlier, "job", {{"a", "1"}, {"import", ""}}, "failed");
    store(earlier, "job", {{"a", "1"}, {"import", "2"}, {"more", "3"}}, "built");
  }
  cache::Cache cache(folder.path());
  EXPECT_EQ(load(cache, "job", {{"a", "1"}}), "failed");
  EXPECT_EQ(load(cache, "job", {{"a", "1"}, {"import", "2"}, {"more", "3"}}), "built");
  EXPECT_EQ(load(cache, "job", {{"a", "1"}, {"import", "2"}}), std::nullopt);
  EXPECT_EQ(load(cache, "other", {{"a", "1"}}), std::nullopt);
  EXPECT_THAT(cache.take_warnings(), IsEmpty());
  cache::Database database(file);
  cache::Rows mode = database.query("PRAGMA journal_mode");
  ASSERT_TRUE(mode.next());
  EXPECT_EQ(mode.bytes(0), "wal");
}

TEST_F(Cache, CompressesAndStoresEqualContentOnce) {
  cache::Cache cache(folder.path());
  const std::string content = noise(2'500'000, 1) + std::string(5'000'000, 'x');
  for (const char* job : {"a", "b", "c"}) store(cache, job, {}, content);
  EXPECT_LT(cache.size(), 3'000'000);
  EXPECT_TRUE(load(cache, "b") == content);
}

TEST_F(Cache, EvictsTheLeastRecentlyUsedToStayUnderItsLimit) {
  constexpr uint64_t k_limit = 2 << 20;
  {
    cache::Cache cache(folder.path());
    cache.set_limit(k_limit);
    for (uint32_t i = 0; i < 40; ++i) {
      store(cache, std::to_string(i), {}, noise(200'000, i));
      ASSERT_TRUE(load(cache, "0")) << i;
      ASSERT_LE(cache.size(), k_limit);
    }
    EXPECT_FALSE(load(cache, "1"));
    store(cache, "huge", {}, noise(k_limit, 99));
    EXPECT_FALSE(load(cache, "huge"));
    EXPECT_TRUE(load(cache, "38"));
  }
  EXPECT_LE(std::filesystem::file_size(file), k_limit);
}

TEST_F(Cache, FlippedBitsNeverGiveWrongBytes) {
  const std::string content = noise(30'000, 2);
  {
    cache::Cache cache(folder.path());
    store(cache, "job", {{"a", "1"}}, content);
  }
  const std::string sound = read_file(file);
  std::vector<size_t> used;
  for (size_t at = 0; at < sound.size(); ++at) {
    if (sound[at] != 0) used.push_back(at);
  }
  Random random(12);
  size_t misses = 0;
  for (int round = 0; round < 300; ++round) {
    const ScratchFolder copy;
    std::string damaged = sound;
    damaged[used[random.below(round % 2 == 0 ? used.size() : 2500)]] ^= static_cast<char>(1 << random.below(8));
    copy.write("cache.db", damaged);
    cache::Cache cache(copy.path());
    const std::optional<std::string> loaded = load(cache, "job", {{"a", "1"}});
    ASSERT_TRUE(!loaded || loaded == content);
    misses += loaded ? 0 : 1;
  }
  EXPECT_GT(misses, 100);
}

TEST_F(Cache, MendsADamagedArtifact) {
  cache::Cache cache(folder.path());
  store(cache, "job", {}, "content");
  cache::Database(file).run("UPDATE chunks SET data = x'00'");
  EXPECT_FALSE(load(cache, "job"));
  EXPECT_THAT(cache.take_warnings(), ElementsAre(HasSubstr("damaged artifact")));
  store(cache, "job", {}, "content");
  EXPECT_EQ(load(cache, "job"), "content");
}

TEST_F(Cache, ReplacesAFileThatIsNoDatabase) {
  folder.write("cache.db", std::string(9000, '\xFF'));
  cache::Cache cache(folder.path());
  store(cache, "job", {}, "content");
  EXPECT_THAT(cache.take_warnings(), ElementsAre(HasSubstr("has been emptied")));
  EXPECT_EQ(load(cache, "job"), "content");
}

TEST_F(Cache, SurvivesItsFilesBeingCutOrRemovedWhileOpen) {
  cache::Cache cache(folder.path());
  store(cache, "a", {}, "content");
  std::filesystem::resize_file(file + "-shm", 0);
  store(cache, "b", {}, "more");
  EXPECT_EQ(load(cache, "b"), "more");
  std::filesystem::remove_all(folder.path());
  store(cache, "c", {}, "again");
  cache::Cache other(folder.path());
  EXPECT_EQ(load(other, "c"), "again");
}

TEST_F(Cache, KeepsWhatTheFirstSchemaHolds) {
  {
    cache::Cache earlier(folder / "new");
    store(earlier, "job", {{"a", "1"}}, "built");
  }
  sqlite3* first = nullptr;
  ASSERT_EQ(sqlite3_open(file.c_str(), &first), SQLITE_OK);
  const std::string script =
      read_file("schema/migrations/0001_cache.sql") + "ATTACH '" + folder / "new/cache.db" + R"(' AS new;
      INSERT INTO input_lists SELECT * FROM new.input_lists;
      INSERT INTO results SELECT id, key, input_list, last_used, checksum, record FROM new.results;
      INSERT INTO result_blobs SELECT * FROM new.result_blobs;
      INSERT INTO chunks SELECT * FROM new.chunks;
      PRAGMA user_version = 1; PRAGMA journal_mode = WAL)";
  EXPECT_EQ(sqlite3_exec(first, script.c_str(), nullptr, nullptr, nullptr), SQLITE_OK);
  sqlite3_close(first);
  cache::Cache cache(folder.path());
  EXPECT_EQ(load(cache, "job", {{"a", "1"}}), "built");
  store(cache, "other", {}, "more");
  EXPECT_EQ(load(cache, "other"), "more");
  EXPECT_THAT(cache.take_warnings(), IsEmpty());
}

TEST_F(Cache, LeavesANewerVersionsFileAlone) {
  cache::Database(file).run("PRAGMA user_version = 99");
  const std::string before = read_file(file);
  cache::Cache cache(folder.path());
  store(cache, "job", {}, "content");
  EXPECT_THAT(cache.take_warnings(), ElementsAre(HasSubstr("newer version")));
  EXPECT_TRUE(read_file(file) == before);
}

TEST_F(Cache, StillReadsWhileAnotherProcessHoldsTheLock) {
  cache::Cache cache(folder.path());
  store(cache, "old", {}, "content");
  cache::Database other(file);
  const cache::Database::Transaction holding(other);
  for (int i = 0; i < 1000; ++i) store(cache, "new", {}, "more");  // Only the first one waits.
  EXPECT_THAT(cache.take_warnings(), ElementsAre(HasSubstr("locked")));
  EXPECT_EQ(load(cache, "old"), "content");
}

}  // namespace
}  // namespace sinew::test
