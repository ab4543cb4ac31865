#include "server/project/manifest.hpp"

#include <algorithm>

#include "worker/base/path.hpp"
#include "worker/jobs/formats.hpp"

namespace sinew::project {
namespace {

const Glob* first_match(const std::vector<Glob>& globs, std::string_view path) {
  const auto glob = std::ranges::find_if(globs, [&](const Glob& candidate) { return candidate.matches(path); });
  return glob == globs.end() ? nullptr : &*glob;
}

}  // namespace

const Glob* Rule::match(std::string_view path) const {
  return first_match(excluded, path) == nullptr ? first_match(sources, path) : nullptr;
}

bool Manifest::excludes(const std::string& path) const { return first_match(excluded, path) != nullptr; }

jobs::Options Manifest::defaults_for(jobs::JobKind kind) const {
  jobs::Options options;
  if (writes_defaults && kind == jobs::JobKind::controller)
    options.set(*jobs::find_option("write_defaults"), *writes_defaults);
  return options;
}

jobs::Options Manifest::options_of(const std::string& path, jobs::JobKind kind) const {
  jobs::Options options = defaults_for(kind);
  for (const Rule& rule : rules) {
    for (const auto& [option, value, origin] : rule.options) {
      if (option->kind == kind && rule.match(path) != nullptr) options.set(*option, value, origin);
    }
  }
  return options;
}

std::vector<Target> Manifest::targets_of(const std::string& path) const {
  const std::optional<jobs::JobKind> kind = jobs::kind_of_source(path);
  if (!kind || excludes(path)) return {};
  const auto asks_for_it = [&](const Rule& rule) {
    return std::ranges::any_of(rule.sources,
                               [&](const Glob& glob) { return glob.names_extension_of(path) && glob.matches(path); });
  };
  if (jobs::needs_own_pattern(path) && std::ranges::none_of(rules, asks_for_it)) return {};
  if (rules.empty() || kind == jobs::JobKind::test)
    return {{{*kind, path, defaults_for(*kind)}, std::string(folder_of(path))}};

  std::vector<Target> targets;
  std::vector<std::optional<std::string>> outs;
  for (const Rule& rule : rules) {
    const Glob* glob = rule.match(path);
    if (glob == nullptr) continue;
    if (rule.out ? std::ranges::count(outs, rule.out) == 0 : targets.empty()) {
      const std::string folder =
          rule.out ? join_path(*rule.out, glob->variable_folder(path)) : std::string(folder_of(path));
      targets.push_back({{*kind, path, defaults_for(*kind), true}, folder});
      outs.push_back(rule.out);
    }
    for (size_t i = 0; i < targets.size(); ++i) {
      for (const auto& [option, value, origin] : rule.options) {
        if (option->kind == *kind && (!rule.out || rule.out == outs[i]))
          targets[i].job.options.set(*option, value, origin);
      }
    }
  }
  return targets;
}

}  // namespace sinew::project
