#pragma once

#include "server/cache/digest.hpp"
#include "server/remote/address.hpp"

// Which token goes to which server. Everything here throws std::exception.
namespace sinew::remote {

struct Endpoint {
  Address address;
  std::string token;      // Empty if the user has none for it.
  std::string authority;  // Certificates in PEM to trust in place of the system's.

  // Tells servers and tokens apart, and reveals neither.
  cache::Digest identity() const { return cache::Hasher().field(address.text()).field(token).finish(); }
};

enum class NamedBy : uint8_t {
  user,
  manifest,  // Which may come from anyone, so it gets only a token that the user has tied to it.
};

// From SINEW_TOKEN or the file that SINEW_TOKEN_FILE names, and SINEW_CA; or else from an earlier login.
Endpoint find_endpoint(const Address& address, NamedBy origin);

// The token in the environment, if there is one.
std::string given_token();

// A small file, such as a certificate.
std::string read_secret(const std::string& path);

// In a file that only the user can read. Returns its path.
std::string remember(const Endpoint& endpoint);

// Returns whether there was a login.
bool forget(const Address& address);

}  // namespace sinew::remote
