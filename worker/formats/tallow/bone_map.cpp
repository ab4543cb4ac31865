#include "worker/formats/tallow/bone_map.hpp"

#include <fmt/core.h>

#include "worker/base/text.hpp"

namespace sinew::tallow {
namespace {

// Tallow numbers a finger's bones.
std::string as_in_unity(std::string_view name) {
  constexpr std::array k_segments = {"Proximal", "Intermediate", "Distal"};
  if (name.empty() || name.back() < '1' || name.back() > '3') return std::string(name);
  return std::string(name.substr(0, name.size() - 1)) + k_segments[name.back() - '1'];
}

}  // namespace

humanoid::BoneChoices read_bone_map(std::string_view text, const std::string& path, const rig::Skeleton& skeleton) {
  humanoid::BoneChoices choices;
  for (uint32_t number = 1; !text.empty(); ++number) {
    std::string_view line = trim(take_until(text, "\n"));
    if (line.starts_with('#') || line.starts_with("//") || line.empty()) continue;
    if (line.find('=') == std::string_view::npos) {
      throw InputError("tallow-invalid", {path, number}, "expected a line such as `LeftUpperArm = UpperArm_L`");
    }
    const std::string_view name = trim(take_until(line, "="));
    const std::optional<humanoid::Bone> bone = humanoid::find_bone(as_in_unity(name));
    if (!bone) {
      throw InputError("tallow-invalid", {path, number}, fmt::format("`{}` is not a human bone", shorten(name)),
                       humanoid::suggest_bone(name));
    }
    line = trim(line);
    if (line.size() >= 2 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
    choices[*bone] = humanoid::choose_joint(skeleton, *bone, valid_utf8(line), "the .bonemap file", {path, number});
  }
  return choices;
}

}  // namespace sinew::tallow
