#include "server/shared/tokens.hpp"

#include <fmt/core.h>

#include "server/cache/entries.hpp"
#include "server/os/file.hpp"
#include "server/os/process.hpp"

namespace sinew::shared {
namespace {

using cache::Database;
using cache::Digest;

std::string ready_path(const std::string& data_folder) {
  if (os::type_of(data_folder) == os::FileType::missing) os::make_private_folders(data_folder);
  return records_path(data_folder);
}

Holder holder_of(const cache::Rows& row) {
  return {std::string(row.bytes(0)), row.integer(1) != 0, row.integer(2), row.integer(3) != 0};
}

}  // namespace

std::string records_path(const std::string& data_folder) { return os::real_path(data_folder) + "/server.db"; }

Tokens::Tokens(const std::string& data_folder) : m_pool(ready_path(data_folder), cache::Schema::records, 4) {}

std::string Tokens::create(std::string name, bool may_write) {
  // The prefix lets a scanner of secrets know one.
  std::string token = "sinew_" + Digest::random().hex();
  const Digest digest = Digest::of(token);
  if (name.empty()) name = fmt::format("{}-{}", may_write ? "write" : "read", digest.hex().substr(0, 8));
  const int64_t added = m_pool.use([&](Database& database) {
    return database.changes("INSERT OR IGNORE INTO tokens VALUES (?, ?, ?, ?, 0)", digest.bytes(), name,
                            int64_t{may_write ? 1 : 0}, cache::now_in_microseconds());
  });
  if (added == 0) throw std::runtime_error(fmt::format("there is, or was, a token called `{}`", name));
  return token;
}

bool Tokens::revoke(const std::string& name) {
  return m_pool.use([&](Database& database) {
    return database.changes("UPDATE tokens SET revoked = ? WHERE name = ?", cache::now_in_microseconds(), name) > 0;
  });
}

std::vector<Holder> Tokens::list() {
  return m_pool.use([](Database& database) {
    std::vector<Holder> holders;
    for (cache::Rows rows = database.query("SELECT name, may_write, created, revoked FROM tokens ORDER BY created");
         rows.next();)
      holders.push_back(holder_of(rows));
    return holders;
  });
}

std::optional<Holder> Tokens::find(std::string_view authorization) {
  constexpr std::string_view k_scheme = "Bearer ";
  if (!authorization.starts_with(k_scheme)) return std::nullopt;
  const Digest digest = Digest::of(authorization.substr(k_scheme.size()));
  return m_pool.use([&](Database& database) {
    cache::Rows rows = database.query(
        "SELECT name, may_write, created, revoked FROM tokens WHERE digest = ? AND revoked = 0", digest.bytes());
    return rows.next() ? std::optional(holder_of(rows)) : std::nullopt;
  });
}

}  // namespace sinew::shared
