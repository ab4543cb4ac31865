#include "server/project/glob.hpp"

#include <algorithm>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::project {
namespace {

std::vector<std::string> folded_parts(std::string_view path) {
  std::vector<std::string> parts;
  while (!path.empty()) parts.push_back(fold_name(take_until(path, "/")));
  return parts;
}

// Only the last star is ever backed up to, which keeps the time to the product of the lengths.
template <typename Sequence, typename IsStar, typename Fits>
bool match_with_stars(const Sequence& pattern, const Sequence& subject, IsStar is_star, Fits fits) {
  size_t p = 0;
  std::optional<std::pair<size_t, size_t>> last_star;
  for (size_t s = 0; s < subject.size();) {
    if (p < pattern.size() && is_star(pattern[p])) {
      last_star = {++p, s};
    } else if (p < pattern.size() && fits(pattern[p], subject[s])) {
      ++p;
      ++s;
    } else if (last_star) {
      p = last_star->first;
      s = ++last_star->second;
    } else {
      return false;
    }
  }
  return std::all_of(pattern.begin() + static_cast<ptrdiff_t>(p), pattern.end(), is_star);
}

std::u32string characters(std::string_view text) {
  std::u32string decoded;
  for (size_t position = 0; position < text.size();) decoded += next_character(text, position);
  return decoded;
}

bool name_matches(const std::string& pattern, const std::string& name) {
  return match_with_stars(
      characters(pattern), characters(name), [](char32_t c) { return c == '*'; },
      [](char32_t wanted, char32_t c) { return wanted == c || wanted == '?'; });
}

}  // namespace

std::optional<Glob> Glob::parse(std::string_view pattern) {
  const std::optional<std::string> path = resolve_path("", pattern);
  if (!path) return std::nullopt;
  Glob glob;
  glob.m_parts = folded_parts(*path);
  glob.m_parts.emplace_back("**");
  return glob;
}

bool Glob::matches(std::string_view path) const {
  return match_with_stars(
      m_parts, folded_parts(path), [](const std::string& part) { return part == "**"; }, name_matches);
}

bool Glob::names_extension_of(std::string_view path) const {
  return m_parts.size() > 1 && m_parts[m_parts.size() - 2].ends_with(extension_of(path));
}

std::string_view Glob::variable_folder(std::string_view path) const {
  std::string_view folder = folder_of(path);
  for (const std::string& part : m_parts) {
    if (part.find_first_of("*?") != std::string::npos) break;
    folder.remove_prefix(std::min(folder.size(), std::min(folder.find('/'), folder.size()) + 1));
  }
  return folder;
}

}  // namespace sinew::project
