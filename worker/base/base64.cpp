#include "worker/base/base64.hpp"

#include <openssl/evp.h>

namespace sinew {
namespace {

int transcode(decltype(&EVP_EncodeBlock) function, std::string_view from, std::string& to) {
  return function(reinterpret_cast<unsigned char*>(to.data()), reinterpret_cast<const unsigned char*>(from.data()),
                  static_cast<int>(from.size()));
}

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  transcode(EVP_EncodeBlock, bytes, text);
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes(text.size() / 4 * 3, '\0');
  const int size = transcode(EVP_DecodeBlock, text, bytes);
  if (size < 0) return std::nullopt;
  const int padding = text.ends_with("==") ? 2 : (text.ends_with('=') ? 1 : 0);
  bytes.resize(static_cast<size_t>(std::max(size - padding, 0)));
  return bytes;
}

}  // namespace sinew
