#include "worker/jobs/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "worker/base/text.hpp"
#include "worker/humanoid/muscle_clip.hpp"

namespace sinew::jobs {
namespace {

std::optional<std::string> check_bones(const NameTable& bones) {
  for (const auto& [bone, joint] : bones) {
    if (humanoid::find_bone(bone)) continue;
    std::vector<std::string> names;
    for (const humanoid::Bone known : humanoid::bones_parents_first()) names.push_back(humanoid::info(known).name);
    const std::string typo = did_you_mean(bone, names);
    return fmt::format("`{}` is not one of Unity's human bones{}{}", shorten(bone), typo.empty() ? "" : "; ", typo);
  }
  return std::nullopt;
}

struct Canonical {
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(double value) const { return fmt::format("{}", value); }
  std::string operator()(const std::string& text) const { return fmt::format("{}:{}", text.size(), text); }
  std::string operator()(const NameTable& table) const {
    std::string text = "{";
    for (const auto& [key, value] : table) text += (*this)(key) + (*this)(value);
    return text + "}";
  }
};

}  // namespace

std::span<const OptionInfo> option_table() {
  constexpr JobKind k_clips = JobKind::humanoid_clips;
  static const std::vector<OptionInfo> table = {
      {"clip", "--clip", "NAME", k_clips, std::string(), "Convert only the clip of this name"},
      {"tolerance", "--tolerance", "DEGREES", k_clips, humanoid::Tolerance().degrees,
       "Largest error of key reduction, with 4 mm for each degree on positions; 0 keeps every frame"},
      {"loop", "--loop", "", k_clips, false, "Set Loop Time on the clip"},
      {"up", "--up", "AXIS", k_clips, std::string("auto"), "The file's up axis: auto, x, y, z, -x, -y or -z"},
      {"bones", "--bone", "BONE=JOINT", k_clips, NameTable(),
       "Choose the joint for a human bone, by name or path; no joint leaves the bone unmapped"},
      {"write_defaults", "", "", JobKind::controller, false, "Turn Write Defaults on in every state"},
  };
  return table;
}

const OptionInfo* find_option(std::string_view name) {
  const auto option = std::ranges::find(option_table(), name, &OptionInfo::name);
  return option == option_table().end() ? nullptr : &*option;
}

std::optional<std::string> check_option(const OptionInfo& option, const OptionValue& value) {
  if (option.name == "tolerance" && !(std::get<double>(value) >= 0 && std::get<double>(value) <= 45)) {
    return "the tolerance must be from 0 to 45 degrees";
  }
  constexpr std::array k_axes = {"auto", "x", "y", "z", "-x", "-y", "-z"};
  if (option.name == "up" && std::ranges::count(k_axes, ascii_lower(std::get<std::string>(value))) == 0) {
    return "the up axis must be auto, x, y, z, -x, -y or -z";
  }
  return option.name == "bones" ? check_bones(std::get<NameTable>(value)) : std::nullopt;
}

void Options::set(const OptionInfo& option, OptionValue value) {
  if (auto* table = std::get_if<NameTable>(&value)) table->merge(NameTable(get<NameTable>(option.name)));
  if (value == option.default_value) {
    m_values.erase(option.name);
  } else {
    m_values.insert_or_assign(option.name, std::move(value));
  }
}

std::string Options::canonical_text() const {
  std::string text;
  for (const auto& [name, value] : m_values) text += fmt::format("{}={};", name, std::visit(Canonical(), value));
  return text;
}

}  // namespace sinew::jobs
