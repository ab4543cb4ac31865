#include "worker/formats/assimp/protocol.hpp"

#include <cstring>

#include "worker/base/byte_reader.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::assimp {
namespace {

bool fill(ByteStream& stream, std::span<char> buffer) {
  for (size_t count = 0; !buffer.empty(); buffer = buffer.subspan(count)) {
    count = stream.read(buffer);
    if (count == 0) return false;
  }
  return true;
}

}  // namespace

void send(ByteSink& sink, Message message, std::string_view bytes) {
  std::string header(1, static_cast<char>(message));
  append_bytes(header, static_cast<uint32_t>(bytes.size()));
  sink.write(header);
  sink.write(bytes);
}

std::optional<Received> receive(ByteStream& stream) {
  std::array<char, 5> header{};
  if (!fill(stream, header)) return std::nullopt;
  uint32_t size = 0;
  std::memcpy(&size, &header[1], sizeof(size));
  if (size > rig::k_largest_file) return std::nullopt;
  Received received{static_cast<Message>(header[0]), std::string(size, '\0')};
  return fill(stream, received.bytes) ? std::optional(std::move(received)) : std::nullopt;
}

}  // namespace sinew::assimp
