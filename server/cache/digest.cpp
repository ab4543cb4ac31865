#include "server/cache/digest.hpp"

// The EVP interface that replaces these functions takes milliseconds to load its providers, which is longer than a
// build with nothing to do. Both run the same code.
#define OPENSSL_API_COMPAT 10101

#include <absl/strings/escaping.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <stdexcept>

namespace sinew::cache {

Digest Digest::of(std::string_view bytes) {
  Hasher hasher;
  hasher.write(bytes);
  return hasher.finish();
}

Digest Digest::random() {
  Digest digest;
  if (RAND_bytes(reinterpret_cast<unsigned char*>(digest.m_bytes.data()), static_cast<int>(digest.m_bytes.size())) != 1)
    throw std::runtime_error("there are no random numbers to be had");
  return digest;
}

std::optional<Digest> Digest::from_bytes(std::string_view bytes) {
  Digest digest;
  if (bytes.size() != digest.m_bytes.size()) return std::nullopt;
  bytes.copy(digest.m_bytes.data(), bytes.size());
  return digest;
}

std::optional<Digest> Digest::from_hex(std::string_view hex) {
  if (hex.size() != 64 || hex.find_first_not_of("0123456789abcdef") != std::string_view::npos) return std::nullopt;
  return from_bytes(absl::HexStringToBytes({hex.data(), hex.size()}));
}

std::string Digest::hex() const { return absl::BytesToHexString({m_bytes.data(), m_bytes.size()}); }

Hasher::Hasher() : m_state(std::make_unique<SHA256_CTX>()) { SHA256_Init(m_state.get()); }

Hasher::~Hasher() = default;

void Hasher::write(std::string_view bytes) { SHA256_Update(m_state.get(), bytes.data(), bytes.size()); }

Hasher& Hasher::field(std::string_view bytes) {
  write(std::to_string(bytes.size()) + ":");
  write(bytes);
  return *this;
}

Digest Hasher::finish() {
  Digest digest;
  SHA256_Final(reinterpret_cast<unsigned char*>(digest.m_bytes.data()), m_state.get());
  return digest;
}

}  // namespace sinew::cache
