#include "server/build/claims.hpp"

#include <algorithm>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::build {
namespace {

std::string stem_key(const project::Target& target) {
  return fold_name(join_path(target.folder, target.job.output_stem()));
}

}  // namespace

void Claims::expect(const Assignment& assignment) {
  for (const project::Target& target : assignment.targets)
    m_sources_by_stem.emplace(stem_key(target), assignment.source);
}

// `hero.glb` may build to `hero.anim` or to any `hero@...anim`.
std::set<std::string> Claims::possible_rivals(const Assignment& assignment) const {
  std::set<std::string> rivals;
  const auto add = [&](auto first, auto last) {
    for (; first != last; ++first) rivals.insert(first->second);
  };
  for (const project::Target& target : assignment.targets) {
    std::string key = stem_key(target);
    add(m_sources_by_stem.lower_bound(key + '@'), m_sources_by_stem.lower_bound(key + static_cast<char>('@' + 1)));
    for (size_t end = key.size(); end != std::string::npos; end = key.rfind('@')) {
      key.resize(end);
      add(m_sources_by_stem.lower_bound(key), m_sources_by_stem.upper_bound(key));
    }
  }
  rivals.erase(assignment.source);
  return rivals;
}

std::set<std::string> Claims::claim(const std::string& source, std::vector<std::string> names) {
  std::vector<std::string>& held = m_names_by_source[source];
  std::set<std::string> affected;
  if (names != held) {
    for (const std::string& name : held) {
      const auto claims = m_claims_by_folded_name.find(fold_name(name));
      claims->second.erase(std::ranges::find(claims->second, Claim(source, name)));
      for (const auto& [other, other_name] : claims->second) affected.insert(other);
      if (claims->second.empty()) m_claims_by_folded_name.erase(claims);
    }
    for (const std::string& name : names) {
      std::vector<Claim>& claims = m_claims_by_folded_name[fold_name(name)];
      for (const auto& [other, other_name] : claims) affected.insert(other);
      claims.emplace_back(source, name);
    }
    held = std::move(names);
  }
  if (held.empty()) m_names_by_source.erase(source);
  affected.erase(source);
  return affected;
}

std::set<std::string> Claims::forget(const Assignment& assignment) {
  for (const project::Target& target : assignment.targets) {
    const auto [first, last] = m_sources_by_stem.equal_range(stem_key(target));
    m_sources_by_stem.erase(
        std::find_if(first, last, [&](const auto& entry) { return entry.second == assignment.source; }));
  }
  return claim(assignment.source, {});
}

std::vector<Claims::Conflict> Claims::conflicts(const std::string& source) const {
  std::vector<Conflict> found;
  const auto names = m_names_by_source.find(source);
  if (names == m_names_by_source.end()) return found;
  for (const std::string& name : names->second) {
    std::vector<Claim> others = m_claims_by_folded_name.at(fold_name(name));
    others.erase(std::ranges::find(others, Claim(source, name)));
    if (others.empty()) continue;
    const Claim& first = *std::ranges::min_element(others);
    found.push_back({name, first.first, first.second});
  }
  return found;
}

}  // namespace sinew::build
