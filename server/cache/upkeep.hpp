#pragma once

#include "server/cache/entries.hpp"
#include "sinew/v1/team.pb.h"

// What `sinew cache` does, to a project's cache or to the server's. Others can use the file meanwhile. Throws
// DatabaseError.
namespace sinew::cache {

v1::CacheStats stats_of(Database& database, uint64_t limit);
v1::TidyResponse tidy(Database& database, const v1::TidyRequest& request, uint64_t limit);

// Drops it, with its results, unless its content has its digest. Returns whether it was sound or absent.
bool check_blob(Database& database, const Digest& digest);

}  // namespace sinew::cache
