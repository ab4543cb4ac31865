#include "worker/formats/unity/curve_reader.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "worker/base/text.hpp"
#include "worker/rig/bezier.hpp"

namespace sinew::unity {
namespace {

using Key = rig::BezierKey;

std::vector<Key> read_keys(const FieldReader& fields, const YamlNode& curve, size_t width, size_t component) {
  std::vector<Key> keys;
  for (const YamlNode& node : curve["m_Curve"].children) {
    const auto part = [&](std::string_view name) -> const YamlNode& {
      return width == 1 ? node[name] : node[name][std::string_view("xyzw").substr(component, 1)];
    };
    const auto slope = [&](std::string_view name) {
      const YamlNode& own = part(name);
      return own.text.ends_with("Infinity") || own.text.ends_with("NaN") ? INFINITY : fields.number(own);
    };
    const auto mode = static_cast<int64_t>(fields.number(node["weightedMode"]));
    const auto weight = [&](std::string_view name, int64_t bit) {
      return (mode & bit) != 0 ? std::clamp(fields.number(part(name)), 0.0, 1.0) : rig::k_unweighted;
    };
    const double time = fields.number(node["time"]);
    if (!keys.empty() && time < keys.back().time) fields.fail(node, "the keys' times go backwards here");
    keys.push_back({time, fields.number(part("value")), slope("inSlope"), slope("outSlope"), weight("inWeight", 1),
                    weight("outWeight", 2)});
  }
  return keys;
}

}  // namespace

rig::Channel sample_curve(const FieldReader& fields, const YamlNode& curve, size_t width, const rig::Clip& clip) {
  rig::Channel channel{.interpolation = rig::Interpolation::step};
  for (size_t c = 0; c < width; ++c) {
    const std::vector<Key> keys = read_keys(fields, curve, width, c);
    if (std::ranges::adjacent_find(keys, std::not_fn(rig::is_step)) != keys.end())
      channel.interpolation = rig::Interpolation::linear;
    for (size_t frame = 0, key = 0; frame < clip.frame_count; ++frame) {
      const double time = clip.time_of(frame);
      // Times are in single precision, so a key meant to be on a frame is only near it.
      while (key + 1 < keys.size() && keys[key + 1].time <= time * (1 + 2e-7) + 1e-6) ++key;
      const double value = key + 1 < keys.size() ? value_between(keys[key], keys[key + 1], time) : keys[key].value;
      channel.values[c].push_back(static_cast<float>(std::clamp(value, -k_largest_number, k_largest_number)));
    }
  }
  return channel;
}

}  // namespace sinew::unity
