#include "worker/jobs/property_curves.hpp"

#include <bit>

namespace sinew::jobs {
namespace {

using controller::Key;
using controller::Link;

std::vector<bool> animated_slots(const runtime::Program& program) {
  std::vector<bool> is_animated(program.layout.size());
  for (const runtime::Clip& clip : program.clips) {
    for (size_t i = 0; i < clip.footprint.cover.size(); ++i) {
      if (clip.footprint.cover[i] > 0)
        is_animated[clip.footprint.blocks[i / runtime::k_block].slot + i % runtime::k_block] = true;
    }
  }
  return is_animated;
}

// A key wherever the slope changes by more than rounding would.
std::vector<Key> linear_keys(std::span<const float> values, double frame_rate) {
  std::vector<Key> keys = {{0, values[0]}};
  for (size_t start = 0, i = 1; i < values.size(); ++i) {
    const double slope = (double{values[i]} - values[start]) / static_cast<double>(i - start);
    if (i + 1 < values.size() && std::abs(values[i] + slope - values[i + 1]) <= 1e-6 * std::abs(values[i])) continue;
    keys.back().out_slope = slope * frame_rate;
    keys.push_back({static_cast<double>(i) / frame_rate, values[i], slope * frame_rate});
    start = i;
  }
  return keys;
}

std::vector<Key> stepped_keys(std::span<const float> values, double frame_rate, bool holds_objects) {
  std::vector<Key> keys;
  for (size_t i = 0; i < values.size(); ++i) {
    if (i > 0 && i + 1 < values.size() && values[i] == values[i - 1]) continue;
    const auto whole = static_cast<int32_t>(std::clamp(values[i], -1e9F, 1e9F));
    Key& key =
        keys.emplace_back(Key{static_cast<double>(i) / frame_rate, std::bit_cast<float>(whole), INFINITY, INFINITY});
    if (holds_objects && whole > 0) key.object = {Link::Kind::asset, static_cast<controller::Index>(whole - 1)};
  }
  return keys;
}

}  // namespace

std::vector<controller::Curve> property_curves(const runtime::Program& program, std::span<const float> poses,
                                               double frame_rate) {
  const std::vector<bool> is_animated = animated_slots(program);
  std::vector<controller::Curve> curves;
  for (const auto& [property, channel] : program.layout.channels) {
    if (!is_animated[channel.slot]) continue;
    std::vector<float> values;
    for (size_t at = channel.slot; at < poses.size(); at += program.layout.size()) values.push_back(poses[at]);
    const bool is_choice = channel.kind == runtime::Kind::choice;
    curves.push_back(
        {.path = property.path,
         .property = property.name,
         .class_id = property.class_id,
         .script = channel.script,
         .keys = is_choice ? stepped_keys(values, frame_rate, channel.holds_objects) : linear_keys(values, frame_rate),
         .holds_objects = channel.holds_objects,
         .flags = is_choice && !channel.holds_objects ? 1 : 0});
  }
  return curves;
}

}  // namespace sinew::jobs
