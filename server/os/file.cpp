#include "server/os/file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <memory>
#include <system_error>

#include "worker/base/path.hpp"

namespace sinew::os {
namespace {

constexpr int64_t k_nanoseconds_a_second = 1'000'000'000;

FileStamp to_stamp(const struct stat& status) {
  const auto nanoseconds = [](const timespec& time) {
    return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * k_nanoseconds_a_second + time.tv_nsec);
  };
  return {status.st_size, nanoseconds(status.st_mtim), nanoseconds(status.st_ctim),
          static_cast<int64_t>(status.st_ino)};
}

bool is_absent() { return errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG; }

void write_all(const Descriptor& file, std::string_view bytes, std::string_view path) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail("write in", folder_of(path));
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
}

}  // namespace

void fail(std::string_view doing, std::string_view path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), fmt::format("cannot {} {}", doing, path));
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(m_number, other.m_number);
  return *this;
}

Descriptor::~Descriptor() {
  if (m_number >= 0) ::close(m_number);
}

bool FileStamp::is_settled() const {
  // Linux's own file systems tick at least every 10 ms. Times with no fraction mean a coarse one, at worst FAT's 2 s.
  using namespace std::chrono_literals;
  const auto tick = changed % k_nanoseconds_a_second == 0 || modified % k_nanoseconds_a_second == 0 ? 2100ms : 20ms;
  return std::chrono::system_clock::now().time_since_epoch() - std::chrono::nanoseconds(changed) > tick;
}

std::optional<FileStamp> stamp_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return to_stamp(status);
}

std::optional<FileStamp> stamp_within(const Descriptor& folder, const char* name) {
  struct stat status{};
  if (::fstatat(folder.get(), name, &status, 0) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return to_stamp(status);
}

std::optional<FileStamp> folder_stamp(const std::string& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return std::nullopt;
  return to_stamp(status);
}

std::optional<int64_t> folder_identity(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return std::nullopt;
  return static_cast<int64_t>(status.st_ino);
}

FileType type_of(const std::string& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) {
    if (!is_absent()) fail("look at", path);
    return FileType::missing;
  }
  if (S_ISREG(status.st_mode)) return FileType::file;
  if (S_ISDIR(status.st_mode)) return FileType::folder;
  return S_ISLNK(status.st_mode) ? FileType::link : FileType::other;
}

std::string real_path(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> resolved(::realpath(path.c_str(), nullptr), &std::free);
  if (resolved) return resolved.get();
  std::error_code fault;
  const std::filesystem::path absolute = std::filesystem::absolute(path);
  const std::filesystem::path partly = std::filesystem::weakly_canonical(absolute, fault);
  return normal_path((fault ? absolute : partly).string());
}

std::string normal_path(const std::string& path) {
  std::string text = std::filesystem::path(path).lexically_normal().generic_string();
  if (text.size() > 1 && text.ends_with('/')) text.pop_back();
  return text;
}

std::string relative_path(const std::string& path, const std::string& from) {
  return std::filesystem::path(path).lexically_relative(from).generic_string();
}

void list_folder(const std::string& path, const std::function<void(std::string_view, FileType)>& visit) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.c_str()), &::closedir);
  if (!folder) {
    if (!is_absent()) fail("list", path);
    return;
  }
  for (;;) {
    errno = 0;
    const dirent* entry = ::readdir(folder.get());  // NOLINT(concurrency-mt-unsafe): the stream is not shared
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    const bool is_known = entry->d_type == DT_REG || entry->d_type == DT_DIR;
    visit(name,
          is_known ? (entry->d_type == DT_REG ? FileType::file : FileType::folder) : type_of(join_path(path, name)));
  }
  if (errno != 0 && !is_absent()) fail("list", path);
}

void make_folders(const std::string& path) {
  std::error_code fault;
  std::filesystem::create_directories(path, fault);
  if (fault) throw std::system_error(fault, "cannot make the folder " + path);
}

void move_file(const std::string& from, const std::string& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) fail("write", to);
}

std::string move_aside(const std::string& path) {
  std::string aside = path + ".bak";
  for (int number = 2; type_of(aside) != FileType::missing; ++number) aside = fmt::format("{}.{}.bak", path, number);
  move_file(path, aside);
  return aside;
}

void remove_file(const std::string& path) {
  if (::unlink(path.c_str()) != 0 && !is_absent()) fail("remove", path);
}

bool remove_empty_folder(const std::string& path) { return ::rmdir(path.c_str()) == 0; }

void append_to_file(const std::string& path, std::string_view bytes) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (!file) fail("write", path);
  write_all(file, bytes, path);
}

std::optional<InputFile> InputFile::open(const std::string& path) {
  InputFile file;
  file.m_file = Descriptor(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));  // A named pipe must not block.
  if (!file.m_file && is_absent()) return std::nullopt;
  struct stat status{};
  if (!file.m_file || ::fstat(file.m_file.get(), &status) != 0) fail("read", name_of(path));
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  file.m_size = static_cast<size_t>(status.st_size);
  return file;
}

size_t InputFile::read(std::span<char> buffer) {
  const ssize_t count = TEMP_FAILURE_RETRY(::read(m_file.get(), buffer.data(), buffer.size()));
  if (count < 0) fail("read", "the file");
  return static_cast<size_t>(count);
}

StagedFile::StagedFile(const std::string& folder) {
  static std::atomic<uint64_t> counter = 0;
  do {
    m_path = fmt::format("{}/{}{}-{}", folder, k_prefix, ::getpid(), counter++);
    m_file = Descriptor(::open(m_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  } while (!m_file && errno == EEXIST);
  if (!m_file) fail("write in", folder);
}

StagedFile::~StagedFile() {
  if (!m_path.empty()) ::unlink(m_path.c_str());
}

void StagedFile::reserve(uint64_t size) {
  constexpr uint64_t k_least = 256 << 10;
  constexpr uint64_t k_most = 256 << 20;
  // Only a hint: a full disk shows when it is written to.
  if (size >= k_least) ::fallocate(m_file.get(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(std::min(size, k_most)));
}

void StagedFile::write(std::string_view bytes) { write_all(m_file, bytes, m_path); }

void StagedFile::close() {
  // A network file system may report a full disk only now.
  if (m_file && ::close(m_file.release()) != 0) fail("write in", folder_of(m_path));
}

void StagedFile::commit(const std::string& path) {
  close();
  move_file(m_path, path);
  m_path.clear();
}

void StagedFile::remove_abandoned(const std::string& folder, Owner whose) {
  list_folder(folder, [&](std::string_view name, FileType /*type*/) {
    if (!name.starts_with(k_prefix)) return;
    pid_t owner = 0;
    std::from_chars(name.begin() + k_prefix.size(), name.end(), owner);
    if (whose == Owner::anyone || (owner > 0 && ::kill(owner, 0) != 0 && errno == ESRCH))
      ::unlink(join_path(folder, name).c_str());
  });
}

void write_file(const std::string& path, std::string_view bytes) {
  StagedFile file(path.find('/') == std::string::npos ? "." : std::string(folder_of(path)));
  file.write(bytes);
  file.commit(path);
}

}  // namespace sinew::os
