#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

#include "server/project/layout.hpp"
#include "server/project/manifest.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::project {
namespace {

constexpr size_t k_largest_manifest = size_t{1} << 20;
constexpr size_t k_most_dots = 5000;

Location locate(const toml::source_region& region) {
  return {std::string(k_manifest_name), region.begin.line, region.begin.column};
}

class ManifestReader {
 public:
  explicit ManifestReader(Diagnostics& diagnostics) : m_diagnostics(diagnostics) {}

  Manifest read(const toml::table& root) {
    Manifest manifest;
    for (const auto& [key, node] : root) {
      if (key == "name") {
        manifest.name = text(node, key).value_or("");
      } else if (key == "out") {
        manifest.out = text(node, key).value_or(manifest.out);
        std::ranges::replace(manifest.out, '\\', '/');
      } else if (key == "exclude") {
        manifest.excluded = globs(node, key);
      } else if (key == "write_defaults") {
        read_value(*jobs::find_option(key.str()), node, manifest.writes_defaults.emplace());
      } else if (key == "cache_megabytes") {
        manifest.cache_limit = megabytes(node);
      } else if (key == "remote") {
        manifest.remote = text(node, key).value_or("");
        manifest.remote_origin = locate(node.source());
      } else if (key == "rule") {
        read_rules(node, manifest.rules);
      } else {
        report_unknown(key, {"name", "out", "exclude", "write_defaults", "cache_megabytes", "remote", "rule"});
      }
    }
    return manifest;
  }

 private:
  void report(const toml::node& node, std::string message, std::string hint = {}) {
    m_diagnostics.push_back(error("manifest-value", locate(node.source()), std::move(message), std::move(hint)));
  }

  void report_unknown(const toml::key& key, const std::vector<std::string>& known) {
    std::string hint = did_you_mean(key.str(), known);
    if (hint.empty() && (jobs::find_option(key.str()) != nullptr || key == "sources"))
      hint = "it belongs under a [[rule]]";
    if (hint.empty()) hint = "the keys here are " + join(known, ", ");
    m_diagnostics.push_back(
        error("manifest-key", locate(key.source()), fmt::format("unknown key `{}`", shorten(key.str())), hint));
  }

  std::optional<std::string> text(const toml::node& node, std::string_view key) {
    std::optional<std::string> value = node.value_exact<std::string>();
    if (!value) report(node, fmt::format("`{}` must be text in quotes", key));
    if (value && *value != printable(*value)) {
      report(node, fmt::format("`{}` holds a control character", key), "write paths with / instead of \\");
    }
    return value;
  }

  std::optional<uint64_t> megabytes(const toml::node& node) {
    const int64_t value = node.value_exact<int64_t>().value_or(0);
    if (value >= 1 && value <= 100'000'000) return static_cast<uint64_t>(value) << 20;
    report(node, "`cache_megabytes` must be a whole number from 1 to 100000000");
    return std::nullopt;
  }

  std::vector<Glob> globs(const toml::node& node, std::string_view key) {
    std::vector<Glob> list;
    const auto add = [&](const toml::node& item) {
      const std::optional<std::string> pattern = text(item, key);
      if (!pattern) return;
      if (std::optional<Glob> glob = Glob::parse(*pattern)) return list.push_back(std::move(*glob));
      report(item, fmt::format("`{}` is outside the project", shorten(*pattern)),
             "patterns are relative to sinew.toml");
    };
    if (const toml::array* array = node.as_array()) {
      std::ranges::for_each(*array, add);
    } else {
      add(node);
    }
    return list;
  }

  void read_rules(const toml::node& node, std::vector<Rule>& rules) {
    if (!node.is_array_of_tables()) return report(node, "a rule starts with [[rule]], in double brackets");
    for (const toml::node& table : *node.as_array()) {
      const size_t faults_before = m_diagnostics.size();
      rules.push_back(read_rule(*table.as_table()));
      if (rules.back().sources.empty() && m_diagnostics.size() == faults_before) {
        report(table, "this rule has no `sources`", "add a line such as sources = \"mocap/**/*.bvh\"");
      }
    }
  }

  Rule read_rule(const toml::table& table) {
    Rule rule{.origin = locate(table.source())};
    for (const auto& [key, node] : table) {
      if (key == "sources") {
        rule.sources = globs(node, key);
      } else if (key == "exclude") {
        rule.excluded = globs(node, key);
      } else if (key == "out") {
        rule.out = resolve_path("", text(node, key).value_or(""));
        if (!rule.out) report(node, "a rule's `out` must be a folder within the output folder");
      } else if (const jobs::OptionInfo* option = jobs::find_option(key.str())) {
        if (std::optional<jobs::OptionValue> value = read_option(*option, node))
          rule.options.push_back({option, std::move(*value), locate(node.source())});
      } else {
        std::vector<std::string> known = jobs::option_names(jobs::Scope::rule);
        known.insert(known.begin(), {"sources", "exclude", "out"});
        report_unknown(key, known);
      }
    }
    return rule;
  }

  std::optional<jobs::OptionValue> read_option(const jobs::OptionInfo& option, const toml::node& node) {
    const size_t faults_before = m_diagnostics.size();
    jobs::OptionValue value = option.default_value;
    std::visit([&](auto& typed) { read_value(option, node, typed); }, value);
    if (m_diagnostics.size() == faults_before) check(option, value, node);
    return m_diagnostics.size() == faults_before ? std::optional(std::move(value)) : std::nullopt;
  }

  void check(const jobs::OptionInfo& option, const jobs::OptionValue& value, const toml::node& place) {
    if (const std::optional<std::string> problem = jobs::check_option(option, value)) report(place, *problem);
  }

  void refuse(const jobs::OptionInfo& option, const toml::node& node, std::string_view wanted) {
    report(node, fmt::format("`{}` must be {}", option.name, wanted));
  }

  void read_value(const jobs::OptionInfo& option, const toml::node& node, bool& value) {
    if (!node.is_boolean()) return refuse(option, node, "true or false");
    value = node.value_or(false);
  }

  void read_value(const jobs::OptionInfo& option, const toml::node& node, double& value) {
    if (!node.is_number()) return refuse(option, node, "a number");
    value = node.value_or(0.0);
  }

  void read_value(const jobs::OptionInfo& option, const toml::node& node, std::string& value) {
    value = text(node, option.name).value_or("");
    if (!option.is_path()) return;
    const std::optional<std::string> path = resolve_path("", value);
    if (!path)
      return report(node, fmt::format("`{}` is outside the project", shorten(value)),
                    "paths are relative to sinew.toml");
    value = *path;
  }

  void read_value(const jobs::OptionInfo& option, const toml::node& node, jobs::NameTable& table) {
    if (!node.is_table())
      return refuse(option, node,
                    option.name == "chunks" ? "a table, such as { helmet = \"Armour\" }"
                                            : "a table, such as { Hips = \"pelvis\" }");
    for (const auto& [key, entry] : *node.as_table()) {
      const std::optional<std::string> value = text(entry, key);
      if (value) check(option, jobs::NameTable{*table.emplace(key.str(), *value).first}, entry);
    }
  }

  void read_value(const jobs::OptionInfo& option, const toml::node& node, jobs::Options& record) {
    if (node.is_string() && !option.first_key.empty()) {
      if (const auto problem = jobs::read_entry(option, *text(node, option.name), record, locate(node.source())))
        report(node, *problem);
      return;
    }
    if (!node.is_table())
      return refuse(option, node, fmt::format("a list of tables, each such as [[rule.{}]] starts", option.name));
    const size_t faults_before = m_diagnostics.size();
    for (const auto& [key, entry] : *node.as_table()) {
      const jobs::OptionInfo* field = jobs::find_option(key.str(), option.entries);
      if (field == nullptr) {
        report_unknown(key, jobs::option_names(option.entries));
      } else if (std::optional<jobs::OptionValue> value = read_option(*field, entry)) {
        record.set(*field, std::move(*value), locate(entry.source()));
      }
    }
    if (m_diagnostics.size() == faults_before) check(option, jobs::Records{record}, node);
  }

  // One item needs no brackets.
  template <typename Item>
  void read_value(const jobs::OptionInfo& option, const toml::node& node, std::vector<Item>& items) {
    if (!node.is_array()) return read_value(option, node, items.emplace_back());
    for (const toml::node& item : *node.as_array()) read_value(option, item, items.emplace_back());
  }

  Diagnostics& m_diagnostics;
};

// toml++ limits how deeply values nest, but recurses once for each part of a dotted key. Keys lie before an equals
// sign or in a table's header.
void check_key_depth(std::string_view text) {
  size_t dots = 0;
  for (uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_until(text, "\n");
    const bool is_header = line.substr(std::min(line.find_first_not_of(" \t"), line.size())).starts_with('[');
    dots += std::ranges::count(is_header ? line : line.substr(0, line.rfind('=') + 1), '.');
    if (dots > k_most_dots) {
      throw InputError("limit", {std::string(k_manifest_name), number},
                       fmt::format("the manifest's keys may have {} dots in all", k_most_dots));
    }
  }
}

}  // namespace

std::optional<Manifest> read_manifest(Sources& sources, Diagnostics& diagnostics) {
  Diagnostics found;
  Manifest manifest;
  try {
    if (const std::optional<std::string> text = sources.read(std::string(k_manifest_name), k_largest_manifest)) {
      check_key_depth(*text);
      manifest = ManifestReader(found).read(toml::parse(*text));
    }
  } catch (const toml::parse_error& fault) {
    found.push_back(error("manifest-syntax", locate(fault.source()), std::string(fault.description())));
  } catch (const InputError& fault) {
    found.push_back(fault.diagnostic());
  }
  std::ranges::stable_sort(found, {}, [](const Diagnostic& diagnostic) { return diagnostic.location.line; });
  add_excerpts(found, sources);
  diagnostics.insert(diagnostics.end(), found.begin(), found.end());
  return has_errors(found) ? std::nullopt : std::optional(std::move(manifest));
}

}  // namespace sinew::project
