#pragma once

#include <functional>

#include "server/cache/blob.hpp"
#include "server/cache/database.hpp"
#include "sinew/v1/cache.pb.h"

// The cache's tables, as a project's own cache and the team server both use them. Whatever changes several rows needs
// the caller's transaction. Everything here throws DatabaseError.
namespace sinew::cache {

using Inputs = google::protobuf::RepeatedPtrField<v1::Input>;

// Gives a path's present digest, as bytes, or "" if it is absent; nothing if that cannot be told.
using DigestOf = std::function<std::optional<std::string>(const std::string& path)>;

int64_t now_in_microseconds();

Digest result_key(const Digest& job, const Inputs& inputs);

// The paths of one of a job's input lists.
std::vector<std::string> paths_in(std::string_view list);

// The key that a job's result has if it reads this list now.
std::optional<Digest> present_key(const Digest& job, std::string_view list, const DigestOf& digest_of);

// The latest first.
std::vector<std::string> input_lists(Database& database, const Digest& job);

struct Record {
  std::string bytes;  // A JobResult; empty if there is none or it is damaged.
  int64_t last_used = 0;
  bool is_damaged = false;
};
Record read_record(Database& database, const Digest& key);

// Replaces any with its key.
void insert_result(Database& database, const Digest& job, const v1::JobResult& result, std::string_view writer);

bool has_blob(Database& database, std::string_view digest);
void insert_chunk(Database& database, const Digest& digest, int64_t position, std::string_view chunk);
bool read_chunk(Database& database, const Digest& digest, int64_t position, std::string& chunk);

// With the results that use it.
void drop_blob(Database& database, const Digest& digest);

uint64_t used_bytes(Database& database);

// Drops the least recently used results and uploads until the file is within the limit. Returns how many.
uint64_t evict(Database& database, uint64_t limit);

}  // namespace sinew::cache
