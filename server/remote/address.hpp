#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sinew::remote {

inline constexpr std::string_view k_address_form = "HOST:PORT, or tls://HOST:PORT for TLS on this machine too";

struct Address {
  // Nothing unless it has the form above.
  static std::optional<Address> parse(std::string_view text);

  bool is_loopback() const;
  bool needs_tls() const { return asks_for_tls || !is_loopback(); }
  std::string target() const;  // For gRPC.
  std::string text() const;    // Equal for two ways of writing one address.

  std::string host;  // In lower case; an IPv6 address has no brackets.
  uint16_t port = 0;
  bool asks_for_tls = false;
};

}  // namespace sinew::remote
