#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

// The options of jobs. One table describes them to the manifest, the command line and the cache key.
namespace sinew::jobs {

enum class JobKind : uint8_t { controller, humanoid_clips };

using NameTable = std::map<std::string, std::string>;
using OptionValue = std::variant<bool, double, std::string, NameTable>;

struct OptionInfo {
  std::string_view name;         // The manifest's key.
  std::string_view flag;         // Of `sinew convert`, for the options of conversion.
  std::string_view placeholder;  // For the flag's value.
  JobKind kind;
  OptionValue default_value;  // Also gives the type.
  std::string_view help;
};

std::span<const OptionInfo> option_table();
const OptionInfo* find_option(std::string_view name);

// What is wrong with a value of the right type, if anything.
std::optional<std::string> check_option(const OptionInfo& option, const OptionValue& value);

// Values that passed check_option. Setting an option to its default is the same as leaving it out.
class Options {
 public:
  // A table is merged into the one that is there.
  void set(const OptionInfo& option, OptionValue value);

  template <typename Type>
  const Type& get(std::string_view name) const {
    const auto entry = m_values.find(name);
    return std::get<Type>(entry != m_values.end() ? entry->second : find_option(name)->default_value);
  }

  // Equal for equal options, and only for those.
  std::string canonical_text() const;

  bool operator==(const Options&) const = default;

 private:
  std::map<std::string_view, OptionValue> m_values;
};

}  // namespace sinew::jobs
