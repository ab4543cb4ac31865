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

class BlobStream final : public ByteStream, ByteSink {
 public:
  explicit BlobStream(std::shared_ptr<const Blob> blob) : m_blob(std::move(blob)) {}

  size_t read(std::span<char> buffer) override {
    while (m_rest.empty() && m_next < m_blob->chunks.size()) m_unpacker.unpack(m_blob->chunks[m_next++], *this);
    const size_t count = m_rest.copy(buffer.data(), buffer.size());
    m_rest.remove_prefix(count);
    return count;
  }
  size_t size_hint() const override { return m_blob->size; }

 private:
  void write(std::string_view bytes) override { m_rest = bytes; }  // They stay in the unpacker.

  std::shared_ptr<const Blob> m_blob;
  ChunkUnpacker m_unpacker;
  size_t m_next = 0;
  std::string_view m_rest;
};

}  // namespace

std::optional<size_t> content_size(std::string_view chunk) {
  const auto size = ZSTD_getFrameContentSize(chunk.data(), chunk.size());
  return size <= k_chunk_size && chunk.size() <= ZSTD_compressBound(size) ? std::optional<size_t>(size) : std::nullopt;
}

std::unique_ptr<ByteStream> stream_of(std::shared_ptr<const Blob> blob) {
  return std::make_unique<BlobStream>(std::move(blob));
}

bool Blob::unpack_checked(ByteSink* sink) const {
  BlobChecker checker(sink);
  return std::ranges::all_of(chunks, [&](const std::string& chunk) { return checker.add(chunk); }) &&
         checker.finish() == digest;
}

size_t Blob::packed_size() const {
  size_t bytes = 0;
  for (const std::string& chunk : chunks) bytes += chunk.size();
  return bytes;
}

void BlobChecker::write(std::string_view bytes) {
  m_hasher.write(bytes);
  m_size += bytes.size();
  if (m_sink != nullptr) m_sink->write(bytes);
}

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
  for (size_t start = 0; start < bytes.size(); start += k_chunk_size) add_chunk(bytes.substr(start, k_chunk_size));
}

void BlobWriter::add_chunk(std::string_view piece) {
  m_packed.resize(std::max(m_packed.size(), ZSTD_compressBound(piece.size())));
  const size_t size = ZSTD_compress2(m_context.get(), m_packed.data(), m_packed.size(), piece.data(), piece.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  m_blob.chunks.push_back(m_packed.substr(0, size));
}

Blob BlobWriter::finish() {
  if (m_blob.chunks.empty()) add_chunk("");  // Or it could not be told from one that is absent.
  m_blob.digest = m_hasher.finish();
  return std::move(m_blob);
}

ChunkUnpacker::ChunkUnpacker() : m_context(ZSTD_createDCtx(), &ZSTD_freeDCtx) {
  if (!m_context) throw std::bad_alloc();
}

bool ChunkUnpacker::unpack(std::string_view chunk, ByteSink& sink) {
  const std::optional<size_t> size = content_size(chunk);
  if (!size) return false;
  m_bytes.resize(std::max(m_bytes.size(), *size));
  if (ZSTD_decompressDCtx(m_context.get(), m_bytes.data(), *size, chunk.data(), chunk.size()) != *size) return false;
  sink.write({m_bytes.data(), *size});
  return true;
}

}  // namespace sinew::cache
