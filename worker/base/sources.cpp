#include "worker/base/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "worker/base/line_reader.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew {
namespace {

class TextStream final : public ByteStream {
 public:
  explicit TextStream(std::unique_ptr<ByteStream> inner) : m_inner(std::move(inner)) {}

  size_t read(std::span<char> buffer) override {
    while (const size_t count = m_inner->read(buffer)) {
      if (const size_t kept = normalise(buffer.data(), count); kept > 0) return kept;
    }
    return 0;
  }
  size_t size_hint() const override { return m_inner->size_hint(); }

 private:
  size_t normalise(char* text, size_t size) {
    constexpr std::string_view k_byte_order_mark = "\xEF\xBB\xBF";
    std::string_view rest(text, size);
    if (std::exchange(m_at_start, false)) {
      m_is_binary = rest.substr(0, 32).find('\0') != std::string_view::npos;
      if (rest.starts_with(k_byte_order_mark)) rest.remove_prefix(k_byte_order_mark.size());
    }
    if (m_is_binary) return size;
    char* out = text;
    while (!rest.empty()) {
      if (std::exchange(m_after_return, false) && rest.starts_with('\n')) rest.remove_prefix(1);
      const size_t run = std::min(rest.find('\r'), rest.size());
      if (out != rest.data()) std::memmove(out, rest.data(), run);
      out += run;
      rest.remove_prefix(run);
      if (!rest.empty()) {
        *out++ = '\n';
        rest.remove_prefix(1);
        m_after_return = true;
      }
    }
    return static_cast<size_t>(out - text);
  }

  std::unique_ptr<ByteStream> m_inner;
  bool m_at_start = true;
  bool m_is_binary = false;
  bool m_after_return = false;
};

[[noreturn]] void fail_missing(const std::string& path) {
  throw InputError("source-missing", {path}, "there is no such file");
}

void set_excerpt(Diagnostic& diagnostic, std::string_view line) {
  constexpr uint32_t k_before = 80;
  constexpr size_t k_width = 140;
  const uint32_t column = diagnostic.location.column;
  const uint32_t skipped = column > k_before && line.size() > k_width ? column - k_before : 0;
  diagnostic.excerpt = (skipped > 0 ? "..." : "") + shorten(line.substr(byte_offset(line, skipped)), k_width);
  diagnostic.excerpt_column = skipped > 0 ? k_before + 3 : column;
}

}  // namespace

std::optional<std::string> Sources::read(const std::string& path, size_t limit) {
  const std::unique_ptr<ByteStream> stream = open(path);
  if (!stream) return std::nullopt;
  const auto check_size = [&](size_t size) {
    if (size <= limit) return;
    throw InputError("limit", {path}, fmt::format("the file is larger than the limit of {} MiB", limit >> 20));
  };
  check_size(stream->size_hint());

  // Reading in slices keeps each one in the processor's cache while the stream's layers go over it.
  constexpr size_t k_slice = size_t{256} << 10;
  std::string bytes(stream->size_hint() + 16, '\0');
  size_t size = 0;
  while (const size_t count = stream->read({bytes.data() + size, std::min(k_slice, bytes.size() - size)})) {
    size += count;
    check_size(size);
    if (size == bytes.size()) bytes.resize(2 * size);
  }
  bytes.resize(size);
  return bytes;
}

std::unique_ptr<ByteStream> Sources::open_required(const std::string& path) {
  std::unique_ptr<ByteStream> stream = open(path);
  if (!stream) fail_missing(path);
  return stream;
}

std::string Sources::read_required(const std::string& path, size_t limit) {
  std::optional<std::string> bytes = read(path, limit);
  if (!bytes) fail_missing(path);
  return std::move(*bytes);
}

std::unique_ptr<ByteStream> normalise_text(std::string_view path, std::unique_ptr<ByteStream> stream) {
  static constexpr std::array k_text = {
      ".anim",        ".asset", ".bonemap", ".bvh",  ".controller",         ".dae",    ".fbx",  ".gltf",
      ".json",        ".mask",  ".meta",    ".ms3d", ".overridecontroller", ".prefab", ".rhai", ".tanim",
      ".tcontroller", ".toml",  ".txt"};
  if (std::ranges::find(k_text, extension_of(path)) == k_text.end()) return stream;
  return std::make_unique<TextStream>(std::move(stream));
}

void refuse_lfs_pointer(std::string_view start, const std::string& path, std::string code) {
  if (!start.starts_with("version https://git-lfs")) return;
  throw InputError(std::move(code), {path}, "this is a Git LFS pointer, not the file itself", "run `git lfs pull`");
}

std::unique_ptr<ByteStream> MemorySources::open(const std::string& path) {
  const auto file = m_files.find(path);
  if (file == m_files.end()) return nullptr;
  return normalise_text(path, std::make_unique<MemoryStream>(file->second));
}

void add_excerpts(Diagnostics& diagnostics, Sources& sources) {
  std::map<std::string, std::multimap<uint32_t, Diagnostic*>> by_file;
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.location.line > 0) by_file[diagnostic.location.file].emplace(diagnostic.location.line, &diagnostic);
  }
  for (const auto& [path, by_line] : by_file) {
    try {
      const std::unique_ptr<ByteStream> stream = sources.open_required(path);
      LineReader lines(*stream, path);
      std::optional<std::string_view> line;
      for (const auto& [number, diagnostic] : by_line) {
        while (lines.number() < number && (line = lines.next())) {
        }
        if (line) set_excerpt(*diagnostic, *line);
      }
    } catch (const InputError&) {
      continue;  // The diagnostics still stand, without excerpts.
    }
  }
}

}  // namespace sinew
