// The team server's figures; tests/bench/team_server.py runs this. Usage:
//   sinew-bench-team fill DATA_FOLDER        Puts a million results in a server's cache
//   sinew-bench-team bare PORT               Serves the same calls with no work behind them
//   sinew-bench-team measure ADDR BARE_ADDR  With SINEW_TOKEN
#include <fmt/core.h>
#include <grpcpp/grpcpp.h>

#include <random>
#include <thread>

#include "server/cache/entries.hpp"
#include "server/os/process.hpp"
#include "server/remote/connection.hpp"
#include "sinew/v1/team.grpc.pb.h"

namespace sinew::bench {
namespace {

using cache::Digest;
using remote::Connection;

constexpr int k_entries = 1'000'000;
constexpr size_t k_large_chunks = 256;
const remote::Patience k_patience{std::chrono::seconds(60)};

cache::Blob blob_of(std::string_view content) {
  cache::BlobWriter writer;
  writer.write(content);
  return writer.finish();
}

std::string noise(size_t size, uint64_t seed) {
  std::string bytes(size, '\0');
  std::mt19937_64 random(seed);
  for (size_t at = 0; at + 8 <= size; at += 8) {
    const uint64_t word = random();
    std::memcpy(&bytes[at], &word, sizeof(word));
  }
  return bytes;
}

// Like a conversion's, with a tiny artifact.
v1::PutResultRequest entry(int number, const Digest& artifact = {}) {
  v1::PutResultRequest request;
  const std::string source = fmt::format("mocap/session{}/take{}.fbx", number / 100, number);
  request.set_job_key(std::string(Digest::of(source).bytes()));
  v1::JobResult& result = *request.mutable_result();
  result.add_inputs()->set_path(source);
  result.mutable_inputs(0)->set_digest(std::string(Digest::of(source + "!").bytes()));
  result.add_inputs()->set_path(source + ".meta");
  result.add_artifacts()->set_name(fmt::format("take{}.anim", number));
  result.mutable_artifacts(0)->set_digest(std::string(artifact.bytes()));
  result.add_clips()->set_artifact(result.artifacts(0).name());
  for (int c = 0; c < 3; ++c) result.mutable_clips(0)->add_cycle_displacement(number);
  return request;
}

void fill(const std::string& folder) {
  cache::Database database(folder + "/cache.db");
  database.run("PRAGMA cache_size = -2000000");
  cache::Database::Transaction transaction(database);
  for (int i = 0; i < k_entries; ++i) {
    const cache::Blob blob = blob_of(std::to_string(i));
    const v1::PutResultRequest own = entry(i, blob.digest);
    cache::insert_result(database, *Digest::from_bytes(own.job_key()), own.result(), "bench");
    cache::insert_chunk(database, blob.digest, 0, blob.chunks[0]);
  }
  transaction.commit();
}

class BareService final : public v1::CacheService::Service {
  grpc::Status LookUp(grpc::ServerContext* /*context*/, const v1::LookUpRequest* /*request*/,
                      v1::LookUpResponse* /*response*/) override {
    return {};
  }

  grpc::Status GetBlob(grpc::ServerContext* /*context*/, const v1::GetBlobRequest* /*request*/,
                       grpc::ServerWriter<v1::BlobChunk>* writer) override {
    v1::BlobChunk chunk;
    chunk.set_data(blob_of(noise(cache::k_chunk_size, 0)).chunks[0]);
    for (size_t i = 0; i < k_large_chunks; ++i) writer->Write(chunk);
    return {};
  }

  grpc::Status PutBlob(grpc::ServerContext* /*context*/, grpc::ServerReader<v1::BlobChunk>* reader,
                       v1::PutBlobResponse* /*response*/) override {
    for (v1::BlobChunk chunk; reader->Read(&chunk);) {
    }
    return {};
  }
};

void serve_bare(const std::string& port) {
  BareService service;
  grpc::ServerBuilder builder;
  builder.AddListeningPort("127.0.0.1:" + port, grpc::InsecureServerCredentials()).RegisterService(&service);
  builder.BuildAndStart()->Wait();
}

template <typename Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void require(bool condition) {
  if (!condition) throw std::runtime_error("a call failed, or missed");
}

// Both steps of each, for random entries.
v1::LookUpRequest random_look_ups(int count, std::mt19937& random) {
  v1::LookUpRequest request;
  for (int i = 0; i < count; ++i) {
    const v1::PutResultRequest own = entry(static_cast<int>(random() % k_entries));
    request.add_job_keys(own.job_key());
    request.add_result_keys(
        std::string(cache::result_key(*Digest::from_bytes(own.job_key()), own.result().inputs()).bytes()));
  }
  return request;
}

bool all_hit(Connection& server, const v1::LookUpRequest& request) {
  const absl::StatusOr<v1::LookUpResponse> response = server.call<v1::LookUpResponse>(request, k_patience);
  return response.ok() && std::ranges::count(response->results(), "") == 0;
}

void measure_look_ups(Connection& server, Connection& bare) {
  std::mt19937 random(1);
  double seconds = 0;
  for (int batch = 0; batch < 400; ++batch)
    seconds += seconds_of([&, request = random_look_ups(500, random)] { require(all_hit(server, request)); });
  fmt::print("Batched look-ups, each with both its steps: {:.0f} a second (target 50,000)\n", 400 * 500 / seconds);
  std::array<std::vector<double>, 2> times;
  for (int i = 0; i < 20'000; ++i) {
    times[0].push_back(seconds_of([&, request = random_look_ups(1, random)] { require(all_hit(server, request)); }));
    times[1].push_back(seconds_of([&] { require(all_hit(bare, {})); }));
  }
  fmt::print("One look-up: {:.0f} us against {:.0f} us for an empty call: {:.2f}x (target 2x)\n",
             1e6 * median(times[0]), 1e6 * median(times[1]), median(times[0]) / median(times[1]));
}

void measure_blobs(Connection& server, Connection& bare) {
  std::array<std::vector<double>, 5> times;
  for (uint64_t round = 0; round < 7; ++round) {
    const cache::Blob blob = blob_of(noise(k_large_chunks * cache::k_chunk_size, round));
    times[0].push_back(seconds_of([&] { require(server.put_blob(blob, k_patience).ok()); }));
    times[1].push_back(seconds_of([&] { require(bare.put_blob(blob, k_patience).ok()); }));
    times[2].push_back(seconds_of([&] { require(server.get_blob(blob.digest, blob.size, k_patience).ok()); }));
    times[3].push_back(seconds_of([&] { require(bare.get_blob(blob.digest, blob.size, k_patience).ok()); }));
    times[4].push_back(seconds_of([&] { require(server.get_blob(blob.digest, blob.size, k_patience)->is_sound()); }));
  }
  const auto rate = [&](size_t kind) { return k_large_chunks / median(times[kind]); };
  fmt::print(
      "A blob of 256 MiB that does not compress, down: {:.0f} MiB/s against {:.0f} for a bare stream: {:.0f}% (target "
      "70%); "
      "{:.0f} with the client's check\nThe same up, checked and stored: {:.0f} MiB/s against {:.0f}: {:.0f}%\n",
      rate(2), rate(3), 100 * rate(2) / rate(3), rate(4), rate(0), rate(1), 100 * rate(0) / rate(1));
}

// Each has a connection of its own, and in turn looks up, uploads and downloads.
void measure_crowd(const remote::Endpoint& endpoint) {
  std::atomic<int> faults = 0;
  const double seconds = seconds_of([&] {
    std::vector<std::jthread> clients;
    for (int client = 0; client < 200; ++client) {
      clients.emplace_back([&, client] {
        Connection server(endpoint);
        std::mt19937 random(client);
        for (int round = 0; round < 10; ++round) {
          const cache::Blob blob = blob_of(noise(1'500'000, 100 + 10 * client + round));
          const bool is_fine =
              all_hit(server, random_look_ups(50, random)) && server.put_blob(blob, k_patience).ok() &&
              server.call<v1::PutResultResponse>(entry(k_entries + 10 * client + round, blob.digest), k_patience)
                  .ok() &&
              server.get_blob(blob.digest, blob.size, k_patience).value_or(cache::Blob()).is_sound();
          faults += is_fine ? 0 : 1;
        }
      });
    }
  });
  fmt::print("200 clients, each with ten rounds of 50 look-ups and 1.5 MB up and down: {} errors in {:.1f} s\n",
             faults.load(), seconds);
}

}  // namespace
}  // namespace sinew::bench

int main(int argc, char** argv) try {
  using namespace sinew;  // NOLINT(google-build-using-namespace)
  const std::vector<std::string> words(argv + 1, argv + argc);
  os::keep_free_memory();
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  if (words.at(0) == "fill") bench::fill(words.at(1));
  if (words.at(0) == "bare") bench::serve_bare(words.at(1));
  if (words.at(0) != "measure") return 0;
  const remote::Endpoint endpoint{remote::Address::parse(words.at(1)).value(), remote::given_token()};
  remote::Connection server(endpoint);
  remote::Connection bare({remote::Address::parse(words.at(2)).value()});
  bench::measure_look_ups(server, bare);
  bench::measure_blobs(server, bare);
  bench::measure_crowd(endpoint);
  return 0;
} catch (const std::exception& fault) {
  fmt::print(stderr, "{}\n", fault.what());
  return 1;
}
