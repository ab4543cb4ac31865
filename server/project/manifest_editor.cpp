#include "server/project/manifest_editor.hpp"

#include <toml++/toml.h>

#include <sstream>

#include "server/os/file.hpp"
#include "server/project/layout.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::project {

void set_in_manifest(const std::string& root, const std::string& key, const std::variant<bool, std::string>& value) {
  const std::string path = os::real_path(join_path(root, k_manifest_name));
  std::string text;
  if (std::optional<os::InputFile> file = os::InputFile::open(path)) {
    text.resize(file->size_hint());
    text.resize(file->read(text));
  }
  std::ostringstream written;
  std::visit(
      [&](const auto& own) {
        written << toml::toml_formatter(toml::value(own), toml::format_flags::allow_unicode_strings);
      },
      value);

  const size_t start = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  const auto offset_of = [&](const toml::source_position& position) {
    std::string_view rest = std::string_view(text).substr(start);
    for (uint32_t line = 1; line < position.line; ++line) take_until(rest, "\n");
    return text.size() - rest.size() + byte_offset(rest, position.column - 1);
  };
  const toml::table manifest = toml::parse(text);
  if (const toml::node* old = manifest.get(key)) {
    const size_t first = offset_of(old->source().begin);
    text.replace(first, offset_of(old->source().end) - first, written.str());
  } else {
    text.insert(start, key + " = " + written.str() + (text.find("\r\n") == std::string::npos ? "\n" : "\r\n"));
  }
  os::write_file(path, text);
}

}  // namespace sinew::project
