#include "server/remote/credentials.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "server/os/file.hpp"
#include "server/os/process.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::remote {
namespace {

// One file an address, so that two logins at once lose nothing.
std::string login_file(const Address& address) {
  return fmt::format("{}/logins/{}@{}{}.json", os::settings_folder(), safe_file_name(address.host), address.port,
                     address.needs_tls() ? "" : "@plain");
}

}  // namespace

std::string read_secret(const std::string& path) {
  std::optional<os::InputFile> file = os::InputFile::open(path);
  if (!file) throw std::runtime_error(fmt::format("there is no file {}", path));
  std::string text(std::min(file->size_hint(), size_t{1} << 20), '\0');
  text.resize(file->read(text));
  return text;
}

std::string given_token() {
  const std::optional<std::string> file = os::environment("SINEW_TOKEN_FILE");
  return std::string(trim(os::environment("SINEW_TOKEN").value_or(file ? read_secret(*file) : "")));
}

Endpoint find_endpoint(const Address& address, NamedBy origin) {
  Endpoint endpoint{address};
  if (const std::string path = login_file(address); os::stamp_of(path)) {
    const nlohmann::json login = nlohmann::json::parse(read_secret(path), nullptr, false);
    if (!login.is_object()) throw std::runtime_error(path + " is damaged; log in again");
    endpoint = {address, login.value("token", ""), login.value("authority", "")};
  }
  if (const std::string token = origin == NamedBy::user ? given_token() : ""; !token.empty()) endpoint.token = token;
  if (const std::optional<std::string> path = os::environment("SINEW_CA")) endpoint.authority = read_secret(*path);
  return endpoint;
}

std::string remember(const Endpoint& endpoint) {
  const std::string path = login_file(endpoint.address);
  os::make_private_folders(std::string(folder_of(path)));
  os::write_file(path, nlohmann::json{{"token", endpoint.token}, {"authority", endpoint.authority}}.dump() + "\n");
  os::restrict_to_owner(path);
  return path;
}

bool forget(const Address& address) {
  const bool was_there = os::stamp_of(login_file(address)).has_value();
  os::remove_file(login_file(address));
  return was_there;
}

}  // namespace sinew::remote
