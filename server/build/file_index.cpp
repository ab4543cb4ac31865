#include "server/build/file_index.hpp"

#include <array>
#include <system_error>

#include "server/os/disk_sources.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/path.hpp"

namespace sinew::build {
namespace {

// A job that stops early has the rest of the file hashed, so that its error is cached, unless there is this much left.
constexpr size_t k_most_unread = size_t{64} << 20;

void drain(ByteStream& stream, ByteSink& sink) {
  std::array<char, 65'536> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  while (const size_t count = stream.read(buffer)) sink.write({buffer.data(), count});
}

// The stamp is taken before the bytes are read, so a write during the read shows as a change afterwards.
Observation begin_observing(const FileIndex& index, const std::string& path) {
  Observation seen{path, index.stamp_of(path)};
  seen.is_settled = !seen.stamp || seen.stamp->is_settled();
  return seen;
}

}  // namespace

void FileIndex::load(const std::vector<cache::KnownFile>& files) {
  const Lock lock(m_mutex);
  m_files.reserve(files.size());
  for (const auto& [path, stamp, digest] : files) {
    if (digest) m_files.try_emplace(path, stamp, *digest);
  }
}

std::vector<cache::KnownFile> FileIndex::take_changes() {
  const Lock lock(m_mutex);
  std::vector<cache::KnownFile> changes;
  for (const std::string& path : std::exchange(m_changed, {})) {
    const auto file = m_files.find(path);
    changes.push_back(file == m_files.end() ? cache::KnownFile{path}
                                            : cache::KnownFile{path, file->second.first, file->second.second});
  }
  return changes;
}

std::optional<os::FileStamp> FileIndex::stamp_of(const std::string& path) const {
  return os::stamp_of(path.starts_with('/') ? path : join_path(m_root, path));
}

std::unique_ptr<ByteStream> FileIndex::open(const std::string& path) const {
  return path.starts_with('/') ? os::DiskSources("/").open(path.substr(1)) : os::DiskSources(m_root).open(path);
}

Observation FileIndex::observe(const std::string& path) {
  Observation seen = begin_observing(*this, path);
  if (seen.stamp) {
    const Lock lock(m_mutex);
    if (const auto file = m_files.find(path); file != m_files.end() && file->second.first == *seen.stamp) {
      return {path, seen.stamp, file->second.second};
    }
  }
  try {
    if (const std::unique_ptr<ByteStream> stream = seen.stamp ? open(path) : nullptr) {
      cache::Hasher hasher;
      drain(*stream, hasher);
      seen.digest = hasher.finish();
    }
  } catch (const InputError&) {
    seen.digest.reset();  // Whoever needs the bytes reports why.
  }
  record(seen);
  return seen;
}

bool FileIndex::is_current(Observation& seen) {
  if (stamp_of(seen.path) != seen.stamp) return false;
  if (seen.is_settled || !seen.digest) return true;
  const Observation now = observe(seen.path);
  if (now.stamp != seen.stamp || now.digest != seen.digest) return false;
  seen.is_settled = now.is_settled;
  return true;
}

void FileIndex::record(const Observation& seen) {
  const Lock lock(m_mutex);
  if (seen.stamp && seen.digest && seen.is_settled) {
    m_files.insert_or_assign(seen.path, std::pair(*seen.stamp, *seen.digest));
    m_changed.insert(seen.path);
  } else if (m_files.erase(seen.path) > 0) {
    m_changed.insert(seen.path);
  }
}

class RecordingSources::Stream final : public ByteStream {
 public:
  Stream(RecordingSources& owner, Observation seen, std::unique_ptr<ByteStream> inner)
      : m_owner(owner), m_seen(std::move(seen)), m_inner(std::move(inner)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  ~Stream() override {
    try {
      if (m_is_sound && !m_owner.stop.stop_requested() && m_bytes_read + k_most_unread >= size_hint()) {
        drain(*m_inner, m_hasher);
        m_seen.digest = m_hasher.finish();
      }
    } catch (const InputError&) {
      m_seen.digest.reset();
    }
    m_owner.add(m_seen);
  }

  size_t read(std::span<char> buffer) override {
    throw_if_cancelled(m_owner.stop);
    m_is_sound = false;  // Stays so if the read throws.
    const size_t count = m_inner->read(buffer);
    m_is_sound = true;
    m_hasher.write({buffer.data(), count});
    m_bytes_read += count;
    return count;
  }

  size_t size_hint() const override { return m_inner->size_hint(); }

 private:
  RecordingSources& m_owner;
  Observation m_seen;
  std::unique_ptr<ByteStream> m_inner;
  cache::Hasher m_hasher;
  size_t m_bytes_read = 0;
  bool m_is_sound = true;
};

std::unique_ptr<ByteStream> RecordingSources::open(const std::string& path) {
  Observation seen = begin_observing(m_index, path);
  std::unique_ptr<ByteStream> stream;
  try {
    stream = m_index.open(path);
  } catch (const InputError&) {
    is_repeatable = false;
    add(seen);
    throw;
  }
  m_is_torn |= seen.stamp.has_value() != (stream != nullptr);
  is_repeatable &= !m_is_torn;
  if (stream) return std::make_unique<Stream>(*this, std::move(seen), std::move(stream));
  add(seen);
  return nullptr;
}

void RecordingSources::add(const Observation& seen) {
  const auto [entry, is_first] = m_inputs.try_emplace(seen.path, seen);
  const Observation& first = entry->second;
  m_is_torn |= first.stamp != seen.stamp || (first.digest && seen.digest && first.digest != seen.digest);
  is_repeatable &= !first.is_unreadable() && !m_is_torn;
  if (is_first) m_index.record(seen);
}

v1::Input to_message(const Observation& input) {
  v1::Input message;
  message.set_path(input.path);
  if (input.digest) message.set_digest(std::string(input.digest->bytes()));
  return message;
}

std::vector<v1::Input> RecordingSources::digests() const {
  std::vector<v1::Input> list;
  for (const auto& [path, seen] : m_inputs) list.push_back(to_message(seen));
  return list;
}

std::vector<Observation> RecordingSources::inputs() const {
  std::vector<Observation> list;
  for (const auto& [path, seen] : m_inputs) list.push_back(seen);
  return list;
}

}  // namespace sinew::build
