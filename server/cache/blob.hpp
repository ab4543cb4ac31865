#pragma once

#include <zstd.h>

#include <memory>
#include <string>
#include <vector>

#include "server/cache/digest.hpp"

namespace sinew::cache {

inline constexpr size_t k_chunk_size = size_t{1} << 20;  // Before compression.

// An artifact's content, compressed in chunks so that it never has to be in memory whole.
struct Blob {
  Digest digest;
  uint64_t size = 0;
  std::vector<std::string> chunks;

  void unpack(ByteSink& sink) const;

  // For one from elsewhere. False, perhaps after some was written, unless it has its digest.
  bool unpack_checked(ByteSink* sink) const;
  bool is_sound() const { return unpack_checked(nullptr); }

  size_t packed_size() const;
};

// Of a chunk's content; nothing if that is not a chunk.
std::optional<size_t> content_size(std::string_view chunk);

// It must be sound.
std::unique_ptr<ByteStream> stream_of(std::shared_ptr<const Blob> blob);

class BlobWriter final : public ByteSink {
 public:
  BlobWriter();
  void write(std::string_view bytes) override;
  Blob finish();

 private:
  void add_chunk(std::string_view piece);

  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> m_context;
  std::string m_packed;
  Hasher m_hasher;
  Blob m_blob;
};

class ChunkUnpacker {
 public:
  ChunkUnpacker();

  // False, with nothing written, if the chunk is damaged.
  bool unpack(std::string_view chunk, ByteSink& sink);

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> m_context;
  std::string m_bytes;
};

// Finds the digest of a blob's content from its chunks, and can pass the content on.
class BlobChecker final : private ByteSink {
 public:
  explicit BlobChecker(ByteSink* sink = nullptr) : m_sink(sink) {}

  bool add(std::string_view chunk) { return m_unpacker.unpack(chunk, *this); }
  uint64_t size() const { return m_size; }
  Digest finish() { return m_hasher.finish(); }

 private:
  void write(std::string_view bytes) override;

  ByteSink* m_sink;
  ChunkUnpacker m_unpacker;
  Hasher m_hasher;
  uint64_t m_size = 0;
};

}  // namespace sinew::cache
