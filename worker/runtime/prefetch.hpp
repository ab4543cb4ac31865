#pragma once

#include <algorithm>
#include <cstddef>

namespace sinew::runtime {

// For writing. Past its first few thousand bytes, the processor sees the pattern by itself.
inline void prefetch_bytes(const void* start, size_t size) {
  constexpr size_t k_line = 64;
  constexpr size_t k_most = 4096;
  for (size_t at = 0; at < std::min(size, k_most); at += k_line)
    __builtin_prefetch(static_cast<const char*>(start) + at, 1);
}

}  // namespace sinew::runtime
