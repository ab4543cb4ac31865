#include "worker/formats/unity/yaml_values.hpp"

#include <algorithm>

#include "worker/base/text.hpp"

namespace sinew::unity {
namespace {

constexpr std::array k_wrap_modes = {1, 2, 4, 8};  // In the order of rig::Wrap.

}  // namespace

double FieldReader::number(const YamlNode& node, double fallback) const {
  if (node.text.empty() && node.children.empty()) return fallback;
  const std::optional<double> value = parse_number(node.text);
  if (!value) fail(node, fmt::format("`{}` must be a finite number, not `{}`", node.key, shorten(node.text, 30)));
  return *value;
}

rig::Vec3 FieldReader::vector(const YamlNode& node, double fallback) const {
  return {number(node["x"], fallback), number(node["y"], fallback), number(node["z"], fallback)};
}

rig::Quat FieldReader::rotation(const YamlNode& node) const {
  return glm::normalize(rig::Quat(number(node["w"], 1), vector(node)));
}

rig::Playback FieldReader::playback(const YamlNode& settings) const {
  const auto field = [&](std::string name) -> const YamlNode& {
    if (const YamlNode& node = settings["m_" + name]; node.line != 0) return node;
    name[0] = static_cast<char>(name[0] - 'A' + 'a');
    return settings[name];
  };
  const auto channel = [&](const std::string& name, bool keeps_original, double offset) {
    return rig::RootChannel{
        flag(field("LoopBlend" + name)),
        flag(field("KeepOriginal" + name), keeps_original) ? rig::Basis::original : rig::Basis::body, offset};
  };
  rig::Playback playback{.wrap = flag(field("LoopTime")) ? rig::Wrap::loop : rig::Wrap::once,
                         .cycle_offset = number(field("CycleOffset")),
                         .blends_loop = flag(field("LoopBlend")),
                         .is_mirrored = flag(field("Mirror")),
                         .root = {channel("Orientation", false, number(field("OrientationOffsetY"))),
                                  channel("PositionY", true, number(field("Level"))), channel("PositionXZ", false, 0)}};
  if (playback.root.y.basis == rig::Basis::body && flag(field("HeightFromFeet")))
    playback.root.y.basis = rig::Basis::feet;
  return playback;
}

std::vector<rig::Event> FieldReader::events(const YamlNode& list) const {
  std::vector<rig::Event> events;
  for (const YamlNode& event : list.children) {
    const double integer = std::clamp<double>(number(event["intParameter"]), INT32_MIN, INT32_MAX);
    events.push_back({number(event["time"]), valid_utf8(event["functionName"].text), valid_utf8(event["data"].text),
                      number(event["floatParameter"]), static_cast<int32_t>(integer),
                      number(event["messageOptions"]) == 0});
  }
  return events;
}

void FieldReader::fail(const YamlNode& node, std::string message, std::string hint) const {
  throw InputError("unity-syntax", location(node), std::move(message), std::move(hint));
}

int wrap_mode_number(rig::Wrap wrap) { return k_wrap_modes[static_cast<size_t>(wrap)]; }

rig::Wrap wrap_of_mode(double number) {
  const auto* mode = std::ranges::find(k_wrap_modes, number);
  return mode == k_wrap_modes.end() ? rig::Wrap::once : static_cast<rig::Wrap>(mode - k_wrap_modes.begin());
}

}  // namespace sinew::unity
