#include "server/build/remote_builder.hpp"

#include <fmt/core.h>

#include <thread>

#include "worker/base/cancellation.hpp"

namespace sinew::build {
namespace {

using namespace std::chrono_literals;

constexpr auto k_first_answer = 5s;
constexpr auto k_transfer = 30s;
constexpr auto k_longest_job = 24h;
constexpr auto k_longest_restart = 60s;
constexpr size_t k_most_rounds = 10'000;

bool is_hidden(const std::string& path) { return path.starts_with('.') || path.find("/.") != std::string::npos; }

}  // namespace

void RemoteBuilder::fail(const std::string& problem) const {
  throw InputError("server", {}, fmt::format("the server at {} {}", m_connection.name(), problem));
}

absl::Status RemoteBuilder::persist(const std::function<absl::Status()>& call, const std::stop_token& stop) {
  std::optional<std::chrono::steady_clock::time_point> deadline;
  for (auto pause = 20ms;; pause = std::min(2 * pause, 500ms)) {
    if (const Lock lock(m_mutex); !m_last_straw.ok()) fail(remote::describe(m_last_straw));
    absl::Status status = call();
    throw_if_cancelled(stop);
    // One that is only busy is waited for without end.
    if (!deadline || absl::IsResourceExhausted(status)) deadline = std::chrono::steady_clock::now() + k_longest_restart;
    const bool is_refusal =
        absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status) || absl::IsFailedPrecondition(status);
    if (!is_refusal && !remote::is_passing(status)) return status;
    if (is_refusal || !(m_has_answered || absl::IsResourceExhausted(status)) ||
        std::chrono::steady_clock::now() > *deadline) {
      const Lock lock(m_mutex);
      if (m_last_straw.ok()) m_last_straw = status;
    } else {
      std::this_thread::sleep_for(pause);
    }
  }
}

void RemoteBuilder::upload(const v1::JobSpec& spec, const v1::RunResponse& response, PresentInputs& present,
                           FileIndex& files, const std::stop_token& stop) {
  std::set<std::string_view> missing(response.missing_blobs().begin(), response.missing_blobs().end());
  for (const v1::Input& input : spec.inputs()) {
    if (input.path().starts_with('/') || input.digest().empty() || missing.erase(input.digest()) == 0) continue;
    cache::BlobWriter writer;
    std::string buffer(cache::k_chunk_size, '\0');
    const std::unique_ptr<ByteStream> stream = files.open(input.path());
    while (const size_t count = stream ? stream->read(buffer) : 0) writer.write({buffer.data(), count});
    const cache::Blob blob = writer.finish();
    if (blob.digest.bytes() != input.digest()) present.forget(input.path());
    const absl::Status status = persist([&] { return m_connection.put_blob(blob, {k_transfer, stop}); }, stop);
    if (!status.ok()) fail(fmt::format("did not take {}, and {}", input.path(), remote::describe(status)));
  }
}

std::optional<v1::RunResponse> RemoteBuilder::run(v1::JobSpec spec, PresentInputs& present, FileIndex& files,
                                                  const std::stop_token& stop) {
  if (!m_has_answered) {
    const auto greet = [&] {
      return m_connection.call<v1::LookUpResponse>(v1::LookUpRequest(), {k_first_answer, stop}).status();
    };
    if (const absl::Status status = persist(greet, stop); !status.ok()) fail(remote::describe(status));
    m_has_answered = true;
  }
  // A job finds its inputs as it runs, so each round may name more. These spare most conversions a second one.
  std::set<std::string> paths = {spec.source()};
  if (spec.kind() == static_cast<uint32_t>(jobs::JobKind::conversion)) paths.insert(spec.source() + ".meta");
  for (size_t round = 0, repeats = 0; round < k_most_rounds && repeats < 20; ++round) {
    spec.clear_inputs();
    for (const std::string& path : paths) {
      const std::optional<std::string> digest = present(path);
      if (!digest || (is_hidden(path) && !path.starts_with('/') && !digest->empty())) return std::nullopt;
      v1::Input& input = *spec.add_inputs();
      input.set_path(path);
      input.set_digest(*digest);
    }
    absl::StatusOr<v1::RunResponse> response;
    const absl::Status status = persist(
        [&] { return (response = m_connection.call<v1::RunResponse>(spec, {k_longest_job, stop})).status(); }, stop);
    if (!status.ok()) fail(remote::describe(status));
    const size_t known = paths.size();
    paths.insert(response->wanted_paths().begin(), response->wanted_paths().end());
    upload(spec, *response, present, files, stop);
    bool is_right = response->has_result();
    for (const v1::Input& input : response->result().inputs()) {
      is_right &= present(input.path()) == input.digest();
      paths.insert(input.path());
      // Whoever looks for an asset goes on to read it.
      const std::string asset = input.path().starts_with(k_asset_input) ? present(input.path()).value_or("") : "";
      if (!asset.empty()) paths.insert({asset, asset + ".meta"});
    }
    if (is_right) return std::move(*response);
    repeats = paths.size() == known ? repeats + 1 : 0;
  }
  fail(fmt::format("keeps asking for the sources of {}", spec.source()));
}

std::optional<cache::Blob> RemoteBuilder::fetch(const Digest& digest, uint64_t size, const std::stop_token& stop) {
  absl::StatusOr<cache::Blob> blob;
  const absl::Status status =
      persist([&] { return (blob = m_connection.get_blob(digest, size, {k_transfer, stop})).status(); }, stop);
  if (absl::IsDataLoss(status)) doubt(digest);
  return status.ok() ? std::optional(std::move(*blob)) : std::nullopt;
}

void RemoteBuilder::doubt(const Digest& digest) { m_connection.doubt_blob(digest, {k_transfer}); }

}  // namespace sinew::build
