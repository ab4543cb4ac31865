#pragma once

#include <optional>

#include "server/shared/pool.hpp"

namespace sinew::shared {

struct Holder {
  std::string name;
  bool may_write = false;
  int64_t created = 0;  // Microseconds since 1970.
  bool is_revoked = false;
};

// Who may call. Nothing is kept in memory, so what another process changes holds from the next call on. Thread-safe.
// Throws DatabaseError.
class Tokens {
 public:
  // The folder is made, for its owner alone, if it is not there.
  explicit Tokens(const std::string& data_folder);

  // Returns the token, which is not stored. With no name it gets one. Throws std::runtime_error if that is taken.
  std::string create(std::string name, bool may_write);
  bool revoke(const std::string& name);
  std::vector<Holder> list();

  // From the value of an `authorization` header. Nothing for a token that is unknown or revoked.
  std::optional<Holder> find(std::string_view authorization);

 private:
  Pool m_pool;
};

std::string records_path(const std::string& data_folder);

}  // namespace sinew::shared
