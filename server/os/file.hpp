#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "worker/base/stream.hpp"

// Every call to the operating system is in this folder, so that a port replaces only these files.
// Failures are std::system_error, whose message starts with what was being done and to which path.
namespace sinew::os {

[[noreturn]] void fail(std::string_view doing, std::string_view path);

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : m_number(number) {}
  Descriptor(Descriptor&& other) noexcept : m_number(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return m_number; }
  int release() { return std::exchange(m_number, -1); }
  explicit operator bool() const { return m_number >= 0; }

 private:
  int m_number;
};

// Changes whenever a file's content does, except within one tick of the file system's clock.
struct FileStamp {
  int64_t size = 0;
  int64_t modified = 0;  // Nanoseconds since 1970.
  int64_t changed = 0;   // Likewise; programs cannot set this one.
  int64_t inode = 0;

  bool operator==(const FileStamp&) const = default;

  // Whether that tick is over, so that any write from now on gives another stamp.
  bool is_settled() const;
};

enum class FileType : uint8_t { missing, file, folder, link, other };

// Nothing unless `path` leads to a regular file.
std::optional<FileStamp> stamp_of(const std::string& path);
std::optional<FileStamp> stamp_within(const Descriptor& folder, const char* name);

// Nothing unless `path` is itself a folder.
std::optional<FileStamp> folder_stamp(const std::string& path);

// Differs between two folders that had the same path. Nothing unless `path` leads to a folder.
std::optional<int64_t> folder_identity(const std::string& path);

// Of `path` itself, even if it is a link.
FileType type_of(const std::string& path);

// Absolute, with links resolved as far as the path exists.
std::string real_path(const std::string& path);

// These two look only at the text.
std::string normal_path(const std::string& path);
std::string relative_path(const std::string& path, const std::string& from);

// Does nothing if the folder is not there.
void list_folder(const std::string& path, const std::function<void(std::string_view name, FileType type)>& visit);
void make_folders(const std::string& path);
void move_file(const std::string& from, const std::string& to);

// To NAME.bak, or a numbered name if that is taken. Returns the new path.
std::string move_aside(const std::string& path);
void remove_file(const std::string& path);

// False if it is not empty or cannot be removed.
bool remove_empty_folder(const std::string& path);

// Refuses to follow a link.
void append_to_file(const std::string& path, std::string_view bytes);

class InputFile final : public ByteStream {
 public:
  // Nothing unless `path` leads to a regular file.
  static std::optional<InputFile> open(const std::string& path);

  size_t read(std::span<char> buffer) override;
  size_t size_hint() const override { return m_size; }

 private:
  Descriptor m_file;
  size_t m_size = 0;
};

// A file that appears whole under its real name, or not at all. Until then it is hidden, and is removed if abandoned.
class StagedFile final : public ByteSink {
 public:
  static constexpr std::string_view k_prefix = ".sinew-staged-";

  // `folder` must be on the same file system as the final path.
  explicit StagedFile(const std::string& folder);
  ~StagedFile() override;
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  // Spares the file system from finding room page by page.
  void reserve(uint64_t size);
  void write(std::string_view bytes) override;

  // Frees the descriptor, for a file that waits to be committed.
  void close();
  void commit(const std::string& path);

  const std::string& path() const { return m_path; }

  // Removes what processes that were killed left in `folder`. One who has the folder to itself need not ask whose.
  enum class Owner : uint8_t { dead, anyone };
  static void remove_abandoned(const std::string& folder, Owner whose = Owner::dead);

 private:
  std::string m_path;
  Descriptor m_file;
};

void write_file(const std::string& path, std::string_view bytes);

}  // namespace sinew::os
