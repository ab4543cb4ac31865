#include "worker/jobs/requirement.hpp"

#include <fmt/core.h>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::jobs {
namespace {

using controller::Field;

class OptionReader {
 public:
  explicit OptionReader(const Location& origin) : m_origin(origin) {}

  Options read(const Field& map, Scope place) const {
    Options options;
    for (const Field& entry : map.children) {
      const OptionInfo* option = find_option(entry.key, place);
      if (option == nullptr || option->kind != JobKind::conversion)
        fail(fmt::format("`{}` is not an option of a conversion", shorten(entry.key)),
             did_you_mean(entry.key, option_names(place)));
      OptionValue value = option->default_value;
      std::visit([&](auto& typed) { read(*option, entry, typed); }, value);
      if (const std::optional<std::string> problem = check_option(*option, value)) fail(*problem);
      options.set(*option, std::move(value), m_origin);
    }
    return options;
  }

 private:
  [[noreturn]] void fail(std::string message, std::string hint = {}) const {
    throw InputError("clip-option", m_origin, std::move(message), std::move(hint));
  }

  template <typename Value>
  Value expect(const OptionInfo& option, std::optional<Value> value, std::string_view wanted) const {
    if (!value) fail(fmt::format("`{}` must be {}", option.name, wanted));
    return std::move(*value);
  }

  const Field& of_kind(const OptionInfo& option, const Field& field, Field::Kind kind, std::string_view wanted) const {
    return *expect(option, field.kind == kind ? std::optional(&field) : std::nullopt, wanted);
  }

  void read(const OptionInfo& option, const Field& field, bool& value) const {
    value = expect(option, parse_flag(field.text), "true or false");
  }
  void read(const OptionInfo& option, const Field& field, double& value) const {
    value = expect(option, parse_number(field.text), "a number");
  }

  void read(const OptionInfo& option, const Field& field, std::string& value) const {
    value = of_kind(option, field, Field::Kind::scalar, "a string").text;
    if (option.is_path()) value = expect(option, resolve_path("", value), "a path within the project");
  }

  void read(const OptionInfo& option, const Field& field, NameTable& table) const {
    for (const Field& entry : of_kind(option, field, Field::Kind::map, "a map").children)
      read(option, entry, table[entry.key]);
  }

  void read(const OptionInfo& option, const Field& field, Options& record) const {
    if (field.kind == Field::Kind::scalar && !option.first_key.empty()) {
      if (const std::optional<std::string> problem = read_entry(option, field.text, record, m_origin)) fail(*problem);
      return;
    }
    record = read(of_kind(option, field, Field::Kind::map, "an array of maps"), option.entries);
  }

  template <typename Item>
  void read(const OptionInfo& option, const Field& field, std::vector<Item>& items) const {
    for (const Field& item : field.kind == Field::Kind::list ? std::span(field.children) : std::span(&field, 1))
      read(option, item, items.emplace_back());
  }

  const Location& m_origin;
};

}  // namespace

Options read_options(const Requirement& requirement) {
  return OptionReader(requirement.origin).read(requirement.options, Scope::rule);
}

}  // namespace sinew::jobs
