#include "server/cache/blob.hpp"

#include <zstd.h>

#include <stdexcept>

namespace sinew::cache {
namespace {

// Compressing a clip takes longer than converting it, even at this level. A clip is long repeated keywords between
// numbers that never repeat, so looking only for long matches in a small table is both faster and smaller.
constexpr int k_level = 1;
constexpr int k_shortest_match = 7;
constexpr int k_table_bits = 10;

std::string& scratch(size_t size) {
  thread_local std::string buffer;
  if (buffer.size() < size) buffer.resize(size);
  return buffer;
}

std::string pack_chunk(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), &ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, k_level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, k_shortest_match);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_hashLog, k_table_bits);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string& packed = scratch(ZSTD_compressBound(bytes.size()));
  const size_t size = ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  return packed.substr(0, size);
}

}  // namespace

void Blob::unpack(ByteSink& sink) const {
  for (const std::string& chunk : chunks) {
    if (!unpack_chunk(chunk, sink)) throw std::runtime_error("an artifact was damaged in memory");
  }
}

// Writers hand over large pieces, so each becomes a chunk with no copying.
void BlobWriter::write(std::string_view bytes) {
  m_hasher.write(bytes);
  m_blob.size += bytes.size();
  for (size_t start = 0; start < bytes.size(); start += k_chunk_size) {
    m_blob.chunks.push_back(pack_chunk(bytes.substr(start, k_chunk_size)));
  }
}

Blob BlobWriter::finish() {
  m_blob.digest = m_hasher.finish();
  return std::move(m_blob);
}

bool unpack_chunk(std::string_view chunk, ByteSink& sink) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), &ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  const auto size = ZSTD_getFrameContentSize(chunk.data(), chunk.size());
  if (size > k_chunk_size) return false;
  std::string& bytes = scratch(size);
  if (ZSTD_decompressDCtx(context.get(), bytes.data(), size, chunk.data(), chunk.size()) != size) return false;
  sink.write({bytes.data(), size});
  return true;
}

}  // namespace sinew::cache
