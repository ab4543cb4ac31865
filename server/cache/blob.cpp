#include "server/cache/blob.hpp"

#include <algorithm>
#include <stdexcept>

namespace sinew::cache {
namespace {

// Compressing a clip takes longer than converting it, even at this level. A clip is long repeated keywords between
// numbers that never repeat, so looking only for long matches in a small table is both faster and smaller.
constexpr int k_level = 1;
constexpr int k_shortest_match = 7;
constexpr int k_table_bits = 10;

}  // namespace

void Blob::unpack(ByteSink& sink) const {
  ChunkUnpacker unpacker;
  for (const std::string& chunk : chunks) {
    if (!unpacker.unpack(chunk, sink)) throw std::runtime_error("an artifact was damaged in memory");
  }
}

BlobWriter::BlobWriter() : m_context(ZSTD_createCCtx(), &ZSTD_freeCCtx) {
  if (!m_context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(m_context.get(), ZSTD_c_compressionLevel, k_level);
  ZSTD_CCtx_setParameter(m_context.get(), ZSTD_c_minMatch, k_shortest_match);
  ZSTD_CCtx_setParameter(m_context.get(), ZSTD_c_hashLog, k_table_bits);
  ZSTD_CCtx_setParameter(m_context.get(), ZSTD_c_checksumFlag, 1);
}

// Writers hand over large pieces, so each becomes a chunk with no copying.
void BlobWriter::write(std::string_view bytes) {
  m_hasher.write(bytes);
  m_blob.size += bytes.size();
  for (size_t start = 0; start < bytes.size(); start += k_chunk_size) {
    const std::string_view piece = bytes.substr(start, k_chunk_size);
    m_packed.resize(std::max(m_packed.size(), ZSTD_compressBound(piece.size())));
    const size_t size = ZSTD_compress2(m_context.get(), m_packed.data(), m_packed.size(), piece.data(), piece.size());
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    m_blob.chunks.push_back(m_packed.substr(0, size));
  }
}

Blob BlobWriter::finish() {
  m_blob.digest = m_hasher.finish();
  return std::move(m_blob);
}

ChunkUnpacker::ChunkUnpacker() : m_context(ZSTD_createDCtx(), &ZSTD_freeDCtx) {
  if (!m_context) throw std::bad_alloc();
}

bool ChunkUnpacker::unpack(std::string_view chunk, ByteSink& sink) {
  const auto size = ZSTD_getFrameContentSize(chunk.data(), chunk.size());
  if (size > k_chunk_size) return false;
  m_bytes.resize(size);
  if (ZSTD_decompressDCtx(m_context.get(), m_bytes.data(), size, chunk.data(), chunk.size()) != size) return false;
  sink.write(m_bytes);
  return true;
}

}  // namespace sinew::cache
