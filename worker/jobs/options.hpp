#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "worker/base/diagnostic.hpp"

// The options of jobs. One table describes them to the manifest, the command line, models' comments and the cache key.
namespace sinew::jobs {

enum class JobKind : uint8_t { controller, conversion, test };

// Where an option may be written.
enum class Scope : uint8_t {
  rule,
  clip,   // In a rule, or in an entry of `clips`.
  cut,    // Only in an entry of `clips`.
  event,  // Only in an entry of `events`, as the rest are in those of effects.
  chain,
  collider,
  limb,   // Of `legs`, `feet` or `ik`.
  reach,  // Only of `ik`.
  waypoint,
};

class Options;

using NameTable = std::map<std::string, std::string>;
using TextList = std::vector<std::string>;
using NumberList = std::vector<double>;
using Records = std::vector<Options>;
using OptionValue = std::variant<bool, double, std::string, NameTable, TextList, NumberList, Records>;

struct OptionInfo {
  std::string_view name;         // The manifest's key.
  std::string_view placeholder;  // For its flag's value. FILE marks a path, which a job gets as a project path.
  Scope scope;
  OptionValue default_value;  // Also gives the type.
  std::string_view help;
  std::vector<std::string> choices;  // Of text.
  double least = -1e9;               // Of a number.
  double most = 1e9;
  std::string_view singular;   // The flag's name, where it adds one entry to a table or list.
  Scope entries = Scope::cut;  // Of records.
  JobKind kind = JobKind::conversion;
  std::string_view first_key;  // That a record's text may start with, without its name.

  bool is_path() const { return placeholder == "FILE"; }
  bool is_allowed_in(Scope place) const {
    return scope == place || (scope == Scope::clip && (place == Scope::rule || place == Scope::cut)) ||
           (scope == Scope::limb && place == Scope::reach);
  }
  std::string flag() const;
};

std::span<const OptionInfo> option_table();
const OptionInfo* find_option(std::string_view name, Scope place = Scope::rule);
std::vector<std::string> option_names(Scope place);

// What is wrong with a value of the right type, if anything.
std::optional<std::string> check_option(const OptionInfo& option, const OptionValue& value);

// Values that passed check_option. One that is set wins over what a model's own files say, even if it is the default.
class Options {
 public:
  // A table is merged into the one that is there, and a choice is stored in lower case.
  void set(const OptionInfo& option, OptionValue value, const Location& origin = {});
  void set_all(const Options& later);
  void erase(std::string_view name) { m_values.erase(name); }

  const std::map<std::string_view, OptionValue>& values() const { return m_values; }
  bool has(std::string_view name) const { return m_values.contains(name); }

  template <typename Type>
  const Type& get(std::string_view name) const {
    const auto entry = m_values.find(name);
    return std::get<Type>(entry != m_values.end() ? entry->second : info(name).default_value);
  }

  template <typename Type>
  std::optional<Type> find(std::string_view name) const {
    return has(name) ? std::optional(get<Type>(name)) : std::nullopt;
  }

  // The position of a choice in its option's list, which is in the order of `Enum`.
  template <typename Enum>
  std::optional<Enum> choice(std::string_view name) const {
    return has(name) ? std::optional(static_cast<Enum>(choice_number(name))) : std::nullopt;
  }

  // Where a value was written, or else one beside it; or the whole of this file. That is no part of what options mean.
  Location origin_of(std::string_view name, const std::string& file) const;

  // Visits each path, also within records.
  void for_each_path(const std::function<void(std::string&)>& visit);

  // Equal for equal options, and only for those.
  std::string canonical_text() const;

  bool operator==(const Options& other) const;

 private:
  static const OptionInfo& info(std::string_view name);
  size_t choice_number(std::string_view name) const;

  std::map<std::string_view, OptionValue> m_values;
  std::map<std::string_view, Location> m_origins;
};

// Splits text such as `Name=Walk, Start=2` into keys, in lower case, and values. A value with a comma goes in double
// quotes. Nothing unless the text has that form.
using Fields = std::vector<std::pair<std::string, std::string>>;
std::optional<Fields> split_fields(std::string_view text);

// True, yes or 1, and their opposites, in any letter case.
std::optional<bool> parse_flag(std::string_view text);

// Returns what is wrong, if anything. Keys match with or without their underscores.
std::optional<std::string> read_record(const Fields& fields, Scope place, Options& record, const Location& origin = {});

// The same for one entry of an option, from text such as `Tail:Tip, damping=0.2`.
std::optional<std::string> read_entry(const OptionInfo& option, const std::string& text, Options& record,
                                      const Location& origin = {});

}  // namespace sinew::jobs
