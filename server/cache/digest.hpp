#pragma once

#include <array>
#include <compare>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "worker/base/stream.hpp"

struct SHA256state_st;  // NOLINT(readability-identifier-naming): OpenSSL's

namespace sinew::cache {

// SHA-256.
class Digest {
 public:
  static Digest of(std::string_view bytes);

  // Fit to be a secret. Throws std::runtime_error if the system has no randomness to give.
  static Digest random();

  // Nothing unless the text has a digest's form.
  static std::optional<Digest> from_bytes(std::string_view bytes);
  static std::optional<Digest> from_hex(std::string_view hex);

  std::string_view bytes() const { return {m_bytes.data(), m_bytes.size()}; }
  std::string hex() const;

  auto operator<=>(const Digest&) const = default;

 private:
  friend class Hasher;
  std::array<char, 32> m_bytes{};
};

class Hasher final : public ByteSink {
 public:
  Hasher();
  ~Hasher() override;
  Hasher(const Hasher&) = delete;
  Hasher& operator=(const Hasher&) = delete;

  void write(std::string_view bytes) override;

  // With its length, so that fields cannot run into each other.
  Hasher& field(std::string_view bytes);

  // Ends the hasher's use.
  Digest finish();

 private:
  std::unique_ptr<SHA256state_st> m_state;
};

}  // namespace sinew::cache
