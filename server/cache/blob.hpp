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
};

class BlobWriter final : public ByteSink {
 public:
  BlobWriter();
  void write(std::string_view bytes) override;
  Blob finish();

 private:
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

}  // namespace sinew::cache
