#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <string_view>

#include "worker/base/diagnostic.hpp"

namespace sinew {

static_assert(std::endian::native == std::endian::little, "files' numbers are copied as they are");

// Walks a little-endian binary file. Every read is checked against the bytes left, and every fault has its offset.
class ByteReader {
 public:
  // Faults get the codes `format`-truncated and `format`-invalid. The views must outlive the reader.
  ByteReader(std::string_view bytes, std::string_view path, std::string_view format)
      : m_bytes(bytes), m_path(path), m_format(format) {}

  size_t offset() const { return m_offset; }
  size_t left() const { return m_bytes.size() - m_offset; }

  // `what` completes "the file ends within ...".
  std::string_view take(size_t size, std::string_view what) {
    if (size > left()) fail_short(size, what);
    m_last = m_offset;
    m_offset += size;
    return {m_bytes.data() + m_last, size};
  }

  template <typename Number>
  Number number(std::string_view what) {
    Number value{};
    const std::string_view bytes = take(sizeof(value), what);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  // The length of a list whose items take at least `item_size` bytes each, so that it is safe to allocate for.
  template <typename Number>
  size_t count(size_t item_size, std::string_view items) {
    return checked_count(number<Number>(items), item_size, items);
  }

  // These two point at the last thing read.
  Location location() const { return {.file = std::string(m_path), .offset = m_last}; }
  [[noreturn]] void fail(std::string message, std::string hint = {}) const;

 private:
  size_t checked_count(int64_t count, size_t item_size, std::string_view items) const;
  [[noreturn]] void fail_short(size_t size, std::string_view what) const;

  std::string_view m_bytes;
  std::string_view m_path;
  std::string_view m_format;
  size_t m_offset = 0;
  size_t m_last = 0;
};

template <typename Number>
void append_bytes(std::string& out, const Number& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

}  // namespace sinew
