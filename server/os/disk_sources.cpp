#include "server/os/disk_sources.hpp"

#include <algorithm>
#include <system_error>

#include "server/os/child.hpp"
#include "worker/base/path.hpp"

namespace sinew::os {
namespace {

[[noreturn]] void fail_unreadable(const std::string& path, const std::system_error& fault) {
  throw InputError("source-unreadable", {path}, "the file cannot be read: " + fault.code().message());
}

class SourceFile final : public ByteStream {
 public:
  SourceFile(InputFile file, std::string path) : m_file(std::move(file)), m_path(std::move(path)) {}

  size_t read(std::span<char> buffer) override {
    try {
      return m_file.read(buffer);
    } catch (const std::system_error& fault) {
      fail_unreadable(m_path, fault);
    }
  }
  size_t size_hint() const override { return m_file.size_hint(); }

 private:
  InputFile m_file;
  std::string m_path;
};

}  // namespace

std::unique_ptr<ByteStream> DiskSources::open(const std::string& path) {
  const std::string real = real_path(join_path(m_root, path));
  const auto holds_it = [&](const std::string& project) { return project == "/" || is_within(real, project); };
  if (std::ranges::count(m_named, path) == 0 && std::ranges::none_of(m_projects, holds_it)) {
    throw InputError("outside-project", {path}, "this is a link to a file outside the project",
                     "copy the file into the project");
  }
  try {
    std::optional<InputFile> file = InputFile::open(real);
    return file ? normalise_text(path, std::make_unique<SourceFile>(std::move(*file), path)) : nullptr;
  } catch (const std::system_error& fault) {
    fail_unreadable(path, fault);
  }
}

std::unique_ptr<Helper> DiskSources::start_helper(const std::string& program) { return os::start_helper(program); }

}  // namespace sinew::os
