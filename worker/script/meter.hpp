#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <stop_token>
#include <utility>
#include <vector>

namespace sinew::script {

struct Limits {
  int64_t operations = 500'000'000;  // A second or two.
  size_t memory = size_t{256} << 20;
  size_t call_depth = 256;
};

// Counts one run's operations and memory. Values find it through the thread, so that they need not carry a pointer;
// they must not outlive it or move to another thread. Both counts are the same on every run, and so is a failure.
class Meter {
 public:
  Meter(const Limits& limits, std::stop_token stop);
  ~Meter();
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;

  static Meter& current() { return *t_current; }

  // Throws ScriptError past the limit, and Cancelled.
  void spend(size_t operations) {
    owe(operations);
    if (m_allowance < 0) renew_allowance();
  }

  // Counts towards the next `spend`, for places that must not throw.
  void owe(size_t operations) { m_allowance -= static_cast<int64_t>(operations); }

  // Throws ScriptError past the limit. Also costs operations, because the memory is about to be filled.
  void take_memory(size_t bytes) {
    if (bytes > m_memory_left) fail_memory();
    m_memory_left -= bytes;
    owe(4 + bytes / 16);
  }
  void return_memory(size_t bytes) { m_memory_left += bytes; }

  // Small blocks are recycled within the run, which is several times as fast as the general allocator. They count
  // towards the limit from their first use to the run's end.
  void* allocate(size_t bytes) {
    if (bytes > k_largest_block) {
      take_memory(bytes);
      return ::operator new(bytes);
    }
    owe(4);
    void*& head = m_free_blocks[size_class(bytes)];
    return head != nullptr ? std::exchange(head, *static_cast<void**>(head)) : new_block(size_class(bytes) * k_grain);
  }

  void release(void* memory, size_t bytes) {
    if (bytes > k_largest_block) {
      return_memory(bytes);
      return ::operator delete(memory);
    }
    *static_cast<void**>(memory) = std::exchange(m_free_blocks[size_class(bytes)], memory);
  }

 private:
  static constexpr size_t k_grain = 8;
#ifdef __SANITIZE_ADDRESS__
  static constexpr size_t k_largest_block = 0;  // Recycling would hide a use after release.
#else
  static constexpr size_t k_largest_block = 128;
#endif

  static size_t size_class(size_t bytes) { return bytes == 0 ? 1 : (bytes + k_grain - 1) / k_grain; }
  void* new_block(size_t bytes);
  void renew_allowance();
  [[noreturn]] void fail_memory() const;

  static constinit thread_local Meter* t_current;

  Meter* m_outer;
  Limits m_limits;
  std::stop_token m_stop;
  int64_t m_allowance = 0;  // Until the next look at the stop token.
  int64_t m_operations_left;
  size_t m_memory_left;
  using Chunk = std::array<std::byte, size_t{64} << 10>;
  std::array<void*, k_largest_block / k_grain + 2> m_free_blocks{};  // Each block starts with a pointer to the next.
  std::vector<std::unique_ptr<Chunk>> m_chunks;
  size_t m_chunk_left = 0;
};

template <typename T>
struct MeteredAllocator {
  using value_type = T;

  MeteredAllocator() = default;
  template <typename Other>
  explicit(false) MeteredAllocator(const MeteredAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(Meter::current().allocate(count * sizeof(T))); }
  void deallocate(T* memory, size_t count) { Meter::current().release(memory, count * sizeof(T)); }
  bool operator==(const MeteredAllocator&) const = default;
};

}  // namespace sinew::script
