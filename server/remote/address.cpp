#include "server/remote/address.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "server/os/process.hpp"
#include "worker/base/text.hpp"

namespace sinew::remote {

std::optional<Address> Address::parse(std::string_view text) {
  constexpr std::string_view k_scheme = "tls://";
  Address address{.asks_for_tls = text.starts_with(k_scheme)};
  if (address.asks_for_tls) text.remove_prefix(k_scheme.size());
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto [end, fault] = std::from_chars(text.begin() + colon + 1, text.end(), address.port);
  std::string_view host = text.substr(0, colon);
  const bool has_brackets = host.starts_with('[') && host.ends_with(']');
  if (has_brackets) host = host.substr(1, host.size() - 2);
  address.host = ascii_lower(host);
  const char* allowed = has_brackets ? "0123456789abcdef:." : "abcdefghijklmnopqrstuvwxyz0123456789.-_";
  if (fault != std::errc() || end != text.end() || host.empty() ||
      address.host.find_first_not_of(allowed) != std::string::npos)
    return std::nullopt;
  return address;
}

bool Address::is_loopback() const { return host == "localhost" || os::is_loopback_number(host); }

std::string Address::target() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

std::string Address::text() const { return asks_for_tls && is_loopback() ? "tls://" + target() : target(); }

}  // namespace sinew::remote
