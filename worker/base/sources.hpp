#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "worker/base/diagnostic.hpp"
#include "worker/base/stream.hpp"

namespace sinew {

// A running program of Sinew's own, which a job talks to through its standard input and output. Its output ends early
// if it dies, and it is killed when this goes.
class Helper : public ByteStream, public ByteSink {};

// A job's only way to the outside: a read-only view of the project's files. Used by one thread at a time.
class Sources {
 public:
  virtual ~Sources() = default;

  // Takes a project path, and returns null if there is no such file. Text comes through `normalise_text`.
  // Throws InputError if the file is there but cannot be read.
  virtual std::unique_ptr<ByteStream> open(const std::string& path) = 0;

  // For work that could crash. Its answers must follow from what it is told. Null if it cannot be started.
  virtual std::unique_ptr<Helper> start_helper(const std::string& /*program*/) { return nullptr; }

  // The whole file. Throws InputError if it is larger than `limit` bytes.
  std::optional<std::string> read(const std::string& path, size_t limit);

  // As above, but a missing file is an InputError too.
  std::unique_ptr<ByteStream> open_required(const std::string& path);
  std::string read_required(const std::string& path, size_t limit);
};

// Drops a byte order mark and turns CRLF and CR into LF if the path's extension is that of a text format, so that
// every checkout of a project gives jobs the same bytes and shares cache keys. Some formats have a binary form too,
// which is known by a zero byte near its start and left alone.
std::unique_ptr<ByteStream> normalise_text(std::string_view path, std::unique_ptr<ByteStream> stream);

// Throws InputError with `code` if these are the first bytes of what Git LFS leaves in a file's place.
void refuse_lfs_pointer(std::string_view start, const std::string& path, std::string code);

class MemorySources final : public Sources {
 public:
  explicit MemorySources(std::map<std::string, std::string> files = {}) : m_files(std::move(files)) {}
  std::unique_ptr<ByteStream> open(const std::string& path) override;

 private:
  std::map<std::string, std::string> m_files;
};

// Fills in the excerpt of each diagnostic that has a line, reading each file once.
void add_excerpts(Diagnostics& diagnostics, Sources& sources);

}  // namespace sinew
