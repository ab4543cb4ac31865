#include "server/remote/shared_cache.hpp"

#include <fmt/core.h>

namespace sinew::remote {
namespace {

using cache::Digest;
using std::chrono::steady_clock;

constexpr std::chrono::milliseconds k_deadline(2000);
constexpr std::chrono::minutes k_rest(5);
constexpr size_t k_most_calls = 4;
constexpr size_t k_most_questions = 256;
constexpr size_t k_most_queued_bytes = size_t{256} << 20;

}  // namespace

SharedCache::SharedCache(const Endpoint& endpoint, cache::Cache& own)
    : m_connection(endpoint), m_own(own), m_identity(endpoint.identity()) {}

SharedCache::~SharedCache() {
  stop();
  m_uploaders.stop();
}

void SharedCache::stop() {
  const Lock lock(m_mutex);
  m_rests_until = steady_clock::time_point::max();
  m_round.request_stop();
}

std::optional<Patience> SharedCache::patience() {
  const Lock lock(m_mutex);
  if (steady_clock::now() < m_rests_until) {
    m_has_missed_something = true;
    return std::nullopt;
  }
  if (m_round.stop_requested()) m_round = std::stop_source();
  return Patience{k_deadline, m_round.get_token()};
}

bool SharedCache::is_fine(const absl::Status& status) {
  if (status.ok()) return true;
  {
    const Lock lock(m_mutex);
    m_has_missed_something = true;
    if (!m_round.request_stop()) return false;
    m_rests_until = steady_clock::now() + k_rest;
  }
  warn(describe(status) + ", so the build goes on without it");
  return false;
}

void SharedCache::warn(const std::string& problem) {
  const std::string message = fmt::format("the shared cache at {} {}", m_connection.name(), problem);
  const Lock lock(m_mutex);
  if (std::ranges::count(m_warnings, message) == 0) m_warnings.push_back(message);
}

std::vector<std::string> SharedCache::take_warnings() {
  const Lock lock(m_mutex);
  return std::exchange(m_warnings, {});
}

void SharedCache::answer(const std::vector<Question*>& batch) {
  const std::optional<Patience> allowed = patience();
  if (!allowed) return;
  v1::LookUpRequest request;
  for (const Question* question : batch)
    *(question->is_for_result ? request.add_result_keys() : request.add_job_keys()) = question->key.bytes();
  absl::StatusOr<v1::LookUpResponse> response = m_connection.call<v1::LookUpResponse>(request, *allowed);
  if (!is_fine(response.status())) return;
  m_may_write = response->may_write();
  int results = 0;
  int jobs = 0;
  for (Question* question : batch) {
    if (question->is_for_result && results < response->results_size())
      question->answer = {response->results(results++)};
    if (question->is_for_result || jobs >= response->inputs_size()) continue;
    const auto& lists = response->inputs(jobs++).lists();
    question->answer.assign(lists.begin(), lists.end());
  }
}

// Whoever finds a call free asks for all who are waiting.
void SharedCache::ask(std::span<Question> questions) {
  m_mutex.lock();
  for (Question& question : questions) m_waiting.push_back(&question);
  while (!std::ranges::all_of(questions, &Question::is_answered)) {
    if (m_waiting.empty() || m_calls >= k_most_calls) {
      m_changed.wait(m_mutex);
      continue;
    }
    const auto end = m_waiting.begin() + static_cast<ptrdiff_t>(std::min(m_waiting.size(), k_most_questions));
    const std::vector<Question*> batch(m_waiting.begin(), end);
    m_waiting.erase(m_waiting.begin(), end);
    ++m_calls;
    m_mutex.unlock();
    answer(batch);
    m_mutex.lock();
    --m_calls;
    for (Question* question : batch) question->is_answered = true;
    m_changed.wake_all();
  }
  m_mutex.unlock();
}

std::optional<v1::JobResult> SharedCache::find(const Digest& job, const cache::DigestOf& digest_of) {
  Question first{false, job};
  ask({&first, 1});
  std::vector<Question> second;
  for (const std::string& list : first.answer) {
    if (const std::optional<Digest> key = cache::present_key(job, list, digest_of)) second.push_back({true, *key});
  }
  ask(second);
  for (const Question& question : second) {
    v1::JobResult result;
    if (question.answer.empty() || question.answer[0].empty()) continue;
    if (result.ParseFromString(question.answer[0]) && cache::result_key(job, result.inputs()) == question.key)
      return result;
    warn("gave a result that is not for these sources, so that was built here");
  }
  return std::nullopt;
}

std::optional<cache::Blob> SharedCache::fetch(const Digest& digest, uint64_t size) {
  const std::optional<Patience> allowed = patience();
  if (!allowed) return std::nullopt;
  absl::StatusOr<cache::Blob> blob = m_connection.get_blob(digest, size, *allowed);
  if (absl::IsDataLoss(blob.status())) doubt(digest);
  // One that was evicted since the look-up is no fault.
  if (absl::IsDataLoss(blob.status()) || absl::IsNotFound(blob.status()) || !is_fine(blob.status()))
    return std::nullopt;
  return std::move(*blob);
}

void SharedCache::doubt(const Digest& digest) {
  warn("gave a damaged artifact, so that was built here");
  if (const std::optional<Patience> allowed = patience()) m_connection.doubt_blob(digest, *allowed);
}

void SharedCache::send(const Digest& job, const v1::JobResult& result, std::span<const cache::Blob> blobs) {
  const std::optional<Patience> allowed = patience();
  if (!allowed) return;
  for (const cache::Blob& blob : blobs) {
    const absl::Status status = m_connection.put_blob(blob, *allowed);
    if (absl::IsOutOfRange(status)) return warn(describe(status));
    if (!is_fine(status)) return;
  }
  v1::PutResultRequest request;
  request.set_job_key(std::string(job.bytes()));
  *request.mutable_result() = result;
  const absl::Status status = m_connection.call<v1::PutResultResponse>(request, *allowed).status();
  if (absl::IsAlreadyExists(status) || absl::IsOutOfRange(status)) return warn(describe(status));
  if (!absl::IsFailedPrecondition(status)) is_fine(status);
}

void SharedCache::upload(const Digest& job, v1::JobResult result, std::vector<cache::Blob> blobs) {
  if (!m_may_write || !patience()) return;
  size_t bytes = result.ByteSizeLong() + 1;
  for (const cache::Blob& blob : blobs) bytes += blob.packed_size();
  {
    const Lock lock(m_mutex);
    while (m_queued_bytes > k_most_queued_bytes) m_changed.wait(m_mutex);
  }
  in_background(bytes, [this, job, own = std::move(result), contents = std::move(blobs)] { send(job, own, contents); });
}

void SharedCache::offer(const Digest& job, const Digest& key) {
  if (!m_may_write || !m_own.was_built_here(key) || !patience()) return;
  {
    const Lock lock(m_mutex);
    m_offers.push_back({job, key});
    if (m_offers.size() > 1) return;  // The task for the first takes them all.
  }
  in_background(1, [this] { ask_about_offers(); });
}

void SharedCache::ask_about_offers() {
  std::vector<Offer> offers;
  {
    const Lock lock(m_mutex);
    offers.swap(m_offers);
  }
  std::vector<Question> questions;
  for (const Offer& offer : offers) questions.push_back({true, offer.key});
  ask(questions);
  for (size_t i = 0; i < offers.size() && m_may_write; ++i) {
    if (questions[i].answer.empty() || !questions[i].answer[0].empty()) continue;
    in_background(1, [this, offer = offers[i]] {
      if (const auto whole = patience() ? m_own.whole_result(offer.key) : std::nullopt)
        send(offer.job, whole->result, whole->blobs);
    });
  }
}

void SharedCache::in_background(size_t bytes, std::function<void()> task) {
  {
    const Lock lock(m_mutex);
    m_queued_bytes += bytes;
  }
  m_uploaders.post([this, bytes, work = std::move(task)] {
    work();
    const Lock lock(m_mutex);
    m_queued_bytes -= bytes;
    m_changed.wake_all();
  });
}

bool SharedCache::has_caught_up() {
  const Lock lock(m_mutex);
  return m_queued_bytes == 0 && !m_has_missed_something;
}

void SharedCache::wait_for_uploads() {
  const Lock lock(m_mutex);
  while (m_queued_bytes > 0) m_changed.wait(m_mutex);
}

}  // namespace sinew::remote
