#pragma once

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
  void write(std::string_view bytes) override;
  Blob finish();

 private:
  Hasher m_hasher;
  Blob m_blob;
};

// False, with nothing written, if the chunk is damaged.
bool unpack_chunk(std::string_view chunk, ByteSink& sink);

}  // namespace sinew::cache
