#include "client/cli/option_flags.hpp"

#include <fmt/core.h>

#include "worker/base/text.hpp"

namespace sinew::cli {
namespace {

jobs::OptionValue parse_entries(const jobs::OptionInfo& option, const std::vector<std::string>& entries) {
  if (std::holds_alternative<jobs::TextList>(option.default_value)) return entries;
  if (std::holds_alternative<jobs::NumberList>(option.default_value)) {
    jobs::NumberList numbers;
    for (std::string_view rest = entries.back(); !rest.empty();)
      numbers.push_back(parse_number(trim(take_until(rest, ","))).value_or(NAN));
    return numbers;
  }
  const auto refuse = [&] {
    throw CLI::ValidationError(option.flag(), fmt::format("the value must have the form {}", option.placeholder));
  };
  if (std::holds_alternative<jobs::NameTable>(option.default_value)) {
    jobs::NameTable table;
    for (const std::string& entry : entries) {
      const size_t sign = entry.find('=');
      if (sign == std::string::npos) refuse();
      table[entry.substr(0, sign)] = entry.substr(sign + 1);
    }
    return table;
  }
  jobs::Records records;
  for (const std::string& entry : entries) {
    if (const auto problem = jobs::read_entry(option, entry, records.emplace_back()))
      throw CLI::ValidationError(option.flag(), *problem);
  }
  return records;
}

}  // namespace

void add_option_flag(CLI::App& app, const jobs::OptionInfo& option, jobs::Options& options) {
  const std::string flag = option.flag();
  std::string help(option.help);
  if (!option.choices.empty()) help += ": " + join(option.choices, ", ");
  const auto set = [&option, &options](jobs::OptionValue value) {
    if (const auto problem = jobs::check_option(option, value)) throw CLI::ValidationError(option.flag(), *problem);
    options.set(option, std::move(value));
  };

  CLI::Option* added = nullptr;
  if (std::holds_alternative<bool>(option.default_value)) {
    added = app.add_flag_function(
        fmt::format("{},!--no-{}", flag, flag.substr(2)), [set](int64_t count) { set(count > 0); }, help);
  } else if (const double* number = std::get_if<double>(&option.default_value)) {
    added =
        app.add_option_function<double>(flag, set, *number == 0 ? help : fmt::format("{} (default {})", help, *number));
  } else if (std::holds_alternative<std::string>(option.default_value)) {
    added = app.add_option_function<std::string>(flag, set, help);
  } else {
    const auto set_entries = [set, &option](const std::vector<std::string>& entries) {
      set(parse_entries(option, entries));
    };
    added = app.add_option_function<std::vector<std::string>>(flag, set_entries, help)->allow_extra_args(false);
  }
  added->type_name(std::string(option.placeholder));
}

}  // namespace sinew::cli
