#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <stop_token>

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

 private:
  void renew_allowance();
  [[noreturn]] void fail_memory() const;

  static constinit thread_local Meter* t_current;

  Meter* m_outer;
  Limits m_limits;
  std::stop_token m_stop;
  int64_t m_allowance = 0;  // Until the next look at the stop token.
  int64_t m_operations_left;
  size_t m_memory_left;
};

template <typename T>
struct MeteredAllocator {
  using value_type = T;

  MeteredAllocator() = default;
  template <typename Other>
  explicit(false) MeteredAllocator(const MeteredAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) {
    Meter::current().take_memory(count * sizeof(T));
    return static_cast<T*>(::operator new(count * sizeof(T)));
  }
  void deallocate(T* memory, size_t count) {
    Meter::current().return_memory(count * sizeof(T));
    ::operator delete(memory);
  }
  bool operator==(const MeteredAllocator&) const = default;
};

}  // namespace sinew::script
