#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

// Sources and artifacts pass through jobs in pieces, because an hour of motion is larger as text than memory allows.
namespace sinew {

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Returns how many bytes it put in `buffer`, which is 0 only at the end. Throws InputError if reading fails.
  virtual size_t read(std::span<char> buffer) = 0;

  // An upper bound on the whole stream's size, for reserving memory.
  virtual size_t size_hint() const = 0;
};

class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual void write(std::string_view bytes) = 0;
};

// The bytes must outlive it.
class MemoryStream final : public ByteStream {
 public:
  explicit MemoryStream(std::string_view bytes) : m_rest(bytes), m_size(bytes.size()) {}

  size_t read(std::span<char> buffer) override {
    const size_t count = m_rest.copy(buffer.data(), buffer.size());
    m_rest.remove_prefix(count);
    return count;
  }
  size_t size_hint() const override { return m_size; }

 private:
  std::string_view m_rest;
  size_t m_size;
};

class StringSink final : public ByteSink {
 public:
  void write(std::string_view bytes) override { m_text += bytes; }
  const std::string& text() const { return m_text; }

 private:
  std::string m_text;
};

}  // namespace sinew
