#include "server/preview/curves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "worker/base/text.hpp"
#include "worker/rig/skeleton.hpp"
#include "worker/runtime/layout.hpp"

namespace sinew::preview {
namespace {

template <typename Events>
void add_events(inspector::Sheet& sheet, const Events& events) {
  for (const auto& own : events) {
    inspector::Sheet::Event& event = *sheet.add_events();
    event.set_time(own.time);
    event.set_function(valid_utf8(own.function));
  }
}

// The first word of a muscle's name, or two if that is a side: `Spine`, `Left Arm`, `RootT`, `LeftHand`.
std::string body_part_of(std::string_view muscle) {
  const bool has_side = muscle.starts_with("Left ") || muscle.starts_with("Right ");
  return std::string(muscle.substr(0, muscle.find_first_of(" .", has_side ? 6 : 0)));
}

void add_channel(inspector::Sheet& sheet, const std::string& group, const std::string& name,
                 const rig::Channel& channel) {
  for (size_t c = 0; channel.has_keys() && c < channel.width(); ++c) {
    inspector::Curve& curve = *sheet.add_curves();
    curve.set_group(group);
    curve.set_name(channel.width() > 1 ? fmt::format("{}.{}", name, "xyzw"[c]) : name);
    for (size_t key = 0; key < channel.values[c].size(); ++key) {
      curve.add_times(static_cast<float>((*channel.times)[key]));
      curve.add_values(channel.values[c][key]);
      if (channel.interpolation == rig::Interpolation::linear || !channel.varies()) continue;
      const bool is_cubic = channel.interpolation == rig::Interpolation::cubic;
      curve.add_in_slopes(is_cubic ? channel.in_tangents[c][key] : INFINITY);
      curve.add_out_slopes(is_cubic ? channel.out_tangents[c][key] : INFINITY);
    }
  }
}

}  // namespace

void add_curves(inspector::Sheet& sheet, const controller::Clip& clip) {
  for (const controller::Curve& own : clip.curves) {
    if (!runtime::has_effect(own)) continue;
    inspector::Curve& curve = *sheet.add_curves();
    curve.set_group(valid_utf8(runtime::muscle_curve(own) ? body_part_of(own.property) : own.path));
    curve.set_name(valid_utf8(own.property));
    const bool is_weighted =
        std::ranges::any_of(own.keys, [](const controller::Key& key) { return key.in_weight || key.out_weight; });
    for (const controller::Key& key : own.keys) {
      curve.add_times(static_cast<float>(key.time));
      curve.add_values(static_cast<float>(own.holds_objects ? key.object.index : key.value));
      curve.add_in_slopes(own.holds_objects ? INFINITY : static_cast<float>(key.in_slope));
      curve.add_out_slopes(own.holds_objects ? INFINITY : static_cast<float>(key.out_slope));
      if (!is_weighted) continue;
      curve.add_in_weights(static_cast<float>(key.in_weight.value_or(1.0 / 3)));
      curve.add_out_weights(static_cast<float>(key.out_weight.value_or(1.0 / 3)));
    }
  }
  add_events(sheet, clip.events);
}

void add_curves(inspector::Sheet& sheet, const rig::Skeleton& skeleton, const rig::Clip& clip) {
  const std::vector<std::string> labels = rig::joint_labels(skeleton);
  for (const auto& [joint, translation, rotation, scale] : clip.tracks) {
    add_channel(sheet, labels[joint], "Position", translation);
    add_channel(sheet, labels[joint], "Rotation", rotation);
    add_channel(sheet, labels[joint], "Scale", scale);
  }
  for (const auto& [joint, shape, weight] : clip.shapes)
    add_channel(sheet, labels[joint], skeleton[joint].blend_shapes[shape], weight);
  add_events(sheet, clip.events);
}

}  // namespace sinew::preview
