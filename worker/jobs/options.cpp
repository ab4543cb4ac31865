#include "worker/jobs/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "worker/base/text.hpp"
#include "worker/humanoid/bones.hpp"
#include "worker/lint/lint.hpp"

namespace sinew::jobs {
namespace {

std::optional<std::string> check_bones(const NameTable& bones) {
  for (const auto& [bone, joint] : bones) {
    if (humanoid::find_bone(bone)) continue;
    const std::string typo = humanoid::suggest_bone(bone);
    return fmt::format("`{}` is not one of Unity's human bones{}{}", shorten(bone), typo.empty() ? "" : "; ", typo);
  }
  return std::nullopt;
}

std::optional<std::string> check_bounds(const NumberList& box) {
  const auto is_usable = [](double value) { return std::abs(value) <= k_largest_number; };
  if (box.size() == 6 && std::ranges::all_of(box, is_usable) && box[0] <= box[3] && box[1] <= box[4] &&
      box[2] <= box[5])
    return std::nullopt;
  return "`bounds` must be six numbers: the least x, y and z, and then the greatest";
}

std::optional<std::string> check_record(const OptionInfo& option, const Options& record) {
  if (option.entries == Scope::cut && record.get<std::string>("name").empty()) return "a clip needs a `name`";
  if (!option.first_key.empty() && !record.has(option.first_key))
    return fmt::format("each of `{}` needs its `{}`", option.name, option.first_key);
  if (option.entries == Scope::collider && !record.has("radius")) return "a collider needs a `radius`";
  if (option.entries != Scope::event) return std::nullopt;
  if (record.get<std::string>("function").empty()) return "an event needs a `function`";
  if (record.has("time") == record.has("frame")) return "an event needs either a `time` or a `frame`";
  return record.get<double>("int") == std::floor(record.get<double>("int"))
             ? std::nullopt
             : std::optional("`int` must be a whole number");
}

struct Canonical {
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(double value) const { return fmt::format("{}", value); }
  std::string operator()(const NumberList& list) const { return fmt::format("{{{}}}", fmt::join(list, ",")); }
  std::string operator()(const std::string& text) const { return fmt::format("{}:{}", text.size(), text); }
  std::string operator()(const NameTable::value_type& entry) const {
    return (*this)(entry.first) + (*this)(entry.second);
  }
  std::string operator()(const Options& record) const { return (*this)(record.canonical_text()); }

  template <std::ranges::range Items>
  std::string operator()(const Items& items) const {
    std::string text = "{";
    for (const auto& item : items) text += (*this)(item);
    return text + "}";
  }
};

std::string without_underscores(std::string_view name) {
  std::string text(name);
  std::erase_if(text, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return text;
}

std::optional<OptionValue> parse_scalar(const OptionInfo& option, const std::string& text) {
  if (std::holds_alternative<std::string>(option.default_value)) return text;
  if (std::holds_alternative<double>(option.default_value)) return parse_number(text);
  if (!std::holds_alternative<NumberList>(option.default_value)) return parse_flag(text);
  NumberList numbers;
  std::string words = text;
  std::ranges::replace(words, ',', ' ');
  for (std::string_view rest = words; !rest.empty();) {
    if (const std::string_view word = take_until(rest, " "); !word.empty())
      numbers.push_back(parse_number(word).value_or(NAN));
  }
  return numbers;
}

}  // namespace

std::optional<bool> parse_flag(std::string_view text) {
  const std::string word = ascii_lower(text);
  if (word == "true" || word == "yes" || word == "1") return true;
  return word == "false" || word == "no" || word == "0" ? std::optional(false) : std::nullopt;
}

std::string OptionInfo::flag() const {
  std::string text(singular.empty() ? name : singular);
  std::ranges::replace(text, '_', '-');
  return "--" + text;
}

const OptionInfo* find_option(std::string_view name, Scope place) {
  const auto option = std::ranges::find(option_table(), name, &OptionInfo::name);
  return option == option_table().end() || !option->is_allowed_in(place) ? nullptr : &*option;
}

std::vector<std::string> option_names(Scope place) {
  std::vector<std::string> names;
  for (const OptionInfo& option : option_table()) {
    if (option.is_allowed_in(place)) names.emplace_back(option.name);
  }
  return names;
}

std::optional<std::string> check_option(const OptionInfo& option, const OptionValue& value) {
  if (const double* number = std::get_if<double>(&value);
      number != nullptr && !(*number >= option.least && *number <= option.most)) {
    return fmt::format("`{}` must be from {} to {}", option.name, option.least, option.most);
  }
  if (!option.choices.empty() && std::ranges::count(option.choices, ascii_lower(std::get<std::string>(value))) == 0) {
    return fmt::format("`{}` must be one of {}", option.name, join(option.choices, ", "));
  }
  if (const auto* numbers = std::get_if<NumberList>(&value); numbers != nullptr && option.name != "bounds") {
    if (numbers->size() != 3 || !std::ranges::all_of(*numbers, [](double own) { return std::abs(own) <= 1e9; }))
      return fmt::format("`{}` must be three numbers: x, y and z", option.name);
  }
  if (const auto* records = std::get_if<Records>(&value)) {
    constexpr size_t k_most_effects = 1000;
    if (option.entries > Scope::event && records->size() > k_most_effects)
      return fmt::format("`{}` may have {} entries", option.name, k_most_effects);
    for (const Options& record : *records) {
      if (std::optional<std::string> problem = check_record(option, record)) return problem;
    }
  }
  for (const std::string& entry : option.name == "allow" ? std::get<TextList>(value) : TextList()) {
    if (std::optional<std::string> problem = lint::check_allowance(entry)) return problem;
  }
  if (option.name == "bounds") return check_bounds(std::get<NumberList>(value));
  const auto* table = std::get_if<NameTable>(&value);
  return table != nullptr && option.name.ends_with("bones") ? check_bones(*table) : std::nullopt;
}

const OptionInfo& Options::info(std::string_view name) {
  return *std::ranges::find(option_table(), name, &OptionInfo::name);
}

size_t Options::choice_number(std::string_view name) const {
  const std::vector<std::string>& choices = info(name).choices;
  return static_cast<size_t>(std::ranges::find(choices, get<std::string>(name)) - choices.begin());
}

void Options::set(const OptionInfo& option, OptionValue value, const Location& origin) {
  if (auto* table = std::get_if<NameTable>(&value)) table->merge(NameTable(get<NameTable>(option.name)));
  if (auto* text = std::get_if<std::string>(&value))
    *text = option.choices.empty() ? valid_utf8(*text) : ascii_lower(*text);
  // These two say the same thing, so the later one wins.
  if (option.name == "loop" || option.name == "wrap") erase(option.name == "loop" ? "wrap" : "loop");
  m_values.insert_or_assign(option.name, std::move(value));
  m_origins.erase(option.name);
  if (!origin.file.empty()) m_origins[option.name] = origin;
}

Location Options::origin_of(std::string_view name, const std::string& file) const {
  const auto own = m_origins.find(name);
  return own != m_origins.end() ? own->second : (m_origins.empty() ? Location{file} : m_origins.begin()->second);
}

void Options::set_all(const Options& later) {
  for (const auto& [name, value] : later.m_values)
    set(info(name), value, later.m_origins.contains(name) ? later.m_origins.at(name) : Location());
}

void Options::for_each_path(const std::function<void(std::string&)>& visit) {
  for (auto& [name, value] : m_values) {
    if (auto* records = std::get_if<Records>(&value)) {
      for (Options& record : *records) record.for_each_path(visit);
    }
    if (!info(name).is_path()) continue;
    if (auto* path = std::get_if<std::string>(&value); path != nullptr && !path->empty()) visit(*path);
    if (auto* paths = std::get_if<TextList>(&value)) std::ranges::for_each(*paths, visit);
  }
}

std::string Options::canonical_text() const {
  std::string text;
  for (const auto& [name, value] : m_values) text += fmt::format("{}={};", name, std::visit(Canonical(), value));
  return text;
}

bool Options::operator==(const Options& other) const { return m_values == other.m_values; }

std::optional<Fields> split_fields(std::string_view text) {
  Fields fields;
  while (!(text = trim(text)).empty()) {
    if (text.find('=') >= text.find(',')) return std::nullopt;
    const std::string key = ascii_lower(trim(take_until(text, "=")));
    text = trim(text);
    const bool is_quoted = text.starts_with('"') && text.find('"', 1) != std::string_view::npos;
    if (is_quoted) text.remove_prefix(1);
    fields.emplace_back(key, is_quoted ? take_until(text, "\"") : trim(take_until(text, ",")));
    if (is_quoted && !trim(take_until(text, ",")).empty()) return std::nullopt;
  }
  return fields.empty() ? std::nullopt : std::optional(std::move(fields));
}

std::optional<std::string> read_record(const Fields& fields, Scope place, Options& record, const Location& origin) {
  for (const auto& [key, text] : fields) {
    const auto option =
        std::ranges::find_if(option_table(), [&, wanted = without_underscores(key)](const OptionInfo& known) {
          return known.is_allowed_in(place) && !std::holds_alternative<Records>(known.default_value) &&
                 without_underscores(known.name) == wanted;
        });
    if (option == option_table().end()) {
      const std::string typo = did_you_mean(key, option_names(place));
      return fmt::format("unknown key `{}`{}{}", shorten(key), typo.empty() ? "" : "; ", typo);
    }
    std::optional<OptionValue> value = parse_scalar(*option, text);
    if (!value) {
      return fmt::format("`{}` must be {}, not `{}`", option->name,
                         std::holds_alternative<bool>(option->default_value) ? "true or false" : "a number",
                         shorten(text));
    }
    if (std::optional<std::string> problem = check_option(*option, *value)) return problem;
    record.set(*option, std::move(*value), origin);
  }
  return std::nullopt;
}

std::optional<std::string> read_entry(const OptionInfo& option, const std::string& text, Options& record,
                                      const Location& origin) {
  const bool starts_bare = !option.first_key.empty() && text.find('=') >= text.find(',');
  const std::optional<Fields> fields = split_fields(starts_bare ? fmt::format("{}={}", option.first_key, text) : text);
  if (!fields) return fmt::format("the value must have the form {}", option.placeholder);
  return read_record(*fields, option.entries, record, origin);
}

}  // namespace sinew::jobs
