#include "worker/jobs/comments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::jobs {

std::vector<Fields> settings_in_comment(std::string_view comment) {
  std::vector<Fields> lines;
  while (!comment.empty()) {
    if (std::optional<Fields> fields = split_fields(take_until(comment, "\n"))) lines.push_back(std::move(*fields));
  }
  return lines;
}

const std::string* find_field(const Fields& fields, std::string_view key) {
  const auto field = std::ranges::find(fields, key, &Fields::value_type::first);
  return field == fields.end() ? nullptr : &field->second;
}

Records clips_in_comment(std::string_view comment, const std::string& path, Diagnostics& warnings) {
  Records clips;
  for (const Fields& fields : settings_in_comment(comment)) {
    const std::string* name = find_field(fields, "name");
    if (name == nullptr || name->empty() ||
        (find_field(fields, "start") == nullptr && find_field(fields, "end") == nullptr))
      continue;
    Options& clip = clips.emplace_back();
    for (const auto& field : fields) {
      const std::optional<std::string> problem = read_record({field}, Scope::cut, clip);
      if (!problem) continue;
      const std::string message = fmt::format("in the comment for clip `{}`: {}", shorten(*name), *problem);
      if (!problem->starts_with("unknown key")) throw InputError("comment", {path}, message);
      warnings.push_back(warning("comment", {path}, message));
    }
    clip.for_each_path([&](std::string& file) {
      const std::optional<std::string> resolved = resolve_path(folder_of(path), file);
      if (!resolved)
        throw InputError("comment", {path}, fmt::format("`{}`, in a comment, is outside the project", shorten(file)));
      file = *resolved;
    });
  }
  return clips;
}

}  // namespace sinew::jobs
