#include "worker/base/byte_reader.hpp"

#include <fmt/core.h>

namespace sinew {

void ByteReader::fail(std::string message, std::string hint) const {
  throw InputError(fmt::format("{}-invalid", m_format), location(), std::move(message), std::move(hint));
}

size_t ByteReader::checked_count(int64_t count, size_t item_size, std::string_view items) const {
  if (count < 0) fail(fmt::format("the count of {} is {}", items, count));
  if (static_cast<size_t>(count) <= left() / item_size) return static_cast<size_t>(count);
  throw InputError(fmt::format("{}-truncated", m_format), location(),
                   fmt::format("the count of {} is {}, but only {} bytes are left", items, count, left()),
                   "the file is cut off or damaged");
}

void ByteReader::fail_short(size_t size, std::string_view what) const {
  throw InputError(fmt::format("{}-truncated", m_format), {.file = std::string(m_path), .offset = m_offset},
                   fmt::format("the file ends within {}: {} bytes are needed and {} are left", what, size, left()),
                   "the file is cut off or damaged");
}

}  // namespace sinew
