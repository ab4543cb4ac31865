#include "worker/script/meter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "worker/base/cancellation.hpp"
#include "worker/script/error.hpp"

namespace sinew::script {

constinit thread_local Meter* Meter::t_current = nullptr;

Meter::Meter(const Limits& limits, std::stop_token stop)
    : m_outer(std::exchange(t_current, this)),
      m_limits(limits),
      m_stop(std::move(stop)),
      m_operations_left(limits.operations),
      m_memory_left(limits.memory) {}

Meter::~Meter() { t_current = m_outer; }

void* Meter::new_block(size_t bytes) {
  take_memory(bytes);
  if (m_chunk_left < bytes) m_chunk_left = m_chunks.emplace_back(std::make_unique_for_overwrite<Chunk>())->size();
  return m_chunks.back()->end() - std::exchange(m_chunk_left, m_chunk_left - bytes);
}

void Meter::renew_allowance() {
  constexpr int64_t k_operations_between_checks = 50'000;
  throw_if_cancelled(m_stop);
  m_operations_left += m_allowance;
  if (m_operations_left < 0) {
    throw ScriptError::limit(fmt::format("the script ran past the limit of {} operations", m_limits.operations),
                             "look for a loop that never ends");
  }
  m_allowance = std::min(k_operations_between_checks, m_operations_left);
  m_operations_left -= m_allowance;
}

void Meter::fail_memory() const {
  throw ScriptError::limit(fmt::format("the script needs more than the limit of {} MiB", m_limits.memory >> 20));
}

}  // namespace sinew::script
