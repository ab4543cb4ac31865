#include "worker/formats/fbx/baking.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

#include "worker/base/text.hpp"
#include "worker/formats/fbx/curve_reader.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/sampling.hpp"
#include "worker/rig/simd.hpp"

namespace sinew::fbx {
namespace {

using rig::Quat;
using rig::Vec3;

enum class Meaning : uint8_t { translation, rotation, scale, weight };

// A property over a take. Each component has one value a frame, or just one.
struct Motion {
  std::array<std::vector<float>, 3> components;
  bool is_keyed = false;
  bool is_stepped = true;

  explicit Motion(const Vec3& rest) {
    for (int c = 0; c < 3; ++c) components[c] = {static_cast<float>(rest[c])};
  }

  size_t length() const { return std::max({components[0].size(), components[1].size(), components[2].size()}); }

  Vec3 at(size_t frame) const {
    const auto value = [&](int c) { return components[c][std::min(frame, components[c].size() - 1)]; };
    return {value(0), value(1), value(2)};
  }

  void stretch(size_t size) {
    for (std::vector<float>& values : components) values.resize(size, float{values.back()});
  }

  rig::Channel take_channel() {
    stretch(length());
    return {.interpolation = is_stepped ? rig::Interpolation::step : rig::Interpolation::linear,
            .values = {std::move(components[0]), std::move(components[1]), std::move(components[2])}};
  }
};

Vec3 combine(const Layer& layer, double weight, Meaning meaning, const rig::AxisOrder& order, const Vec3& below,
             const Vec3& own) {
  if (meaning == Meaning::rotation && layer.turns_as_a_whole) {
    const Quat from = rig::from_euler(below, order);
    const Quat to = rig::from_euler(own, order);
    return rig::to_euler(
        layer.is_additive ? from * glm::slerp(rig::k_identity, to, weight) : glm::slerp(from, to, weight), order,
        below);
  }
  if (meaning == Meaning::scale && layer.multiplies_scales) {
    const auto power = [](const Vec3& v, double exponent) {
      return glm::sign(v) * glm::pow(glm::abs(v), Vec3(exponent));
    };
    if (layer.is_additive) return weight > 0 ? below * power(own, weight) : below;
    return glm::sign(weight < 0.5 ? below : own) * glm::pow(glm::abs(below), Vec3(1 - weight)) *
           glm::pow(glm::abs(own), Vec3(weight));
  }
  return layer.is_additive ? below + own * weight : glm::mix(below, own, weight);
}

class Baker {
 public:
  Baker(const Scene& scene, const Take& take, rig::ValueBudget& budget)
      : m_scene(scene), m_take(take), m_budget(budget), m_reader(scene, budget) {}

  rig::Clip time_clip(double least_frame_rate) {
    const auto [start, stop] = span();
    const double file_rate = m_scene.frame_rate();
    const double rate = file_rate * std::max(1.0, std::ceil(least_frame_rate / file_rate - 1e-6));
    // A take can end between two frames. The steps stay on the frames, and run on to the next.
    const double duration = std::max(std::ceil((stop - start) * rate - 0.01), 0.0) / rate;
    rig::Clip clip{m_take.name, duration, rig::count_frames(duration, rate, m_take.name, m_take.origin.location()),
                   rate};
    clip.timeline = {file_rate, std::round(start * file_rate * 1e4) / 1e4};
    if ((duration - (stop - start)) * rate > 0.01) clip.timeline->last_frame = stop * file_rate;
    m_budget.spend(clip.frame_count * (m_take.layers.size() + 1));

    std::vector<double> times(clip.frame_count);
    for (size_t frame = 0; frame < times.size(); ++frame) times[frame] = start + clip.time_of(frame);
    m_reader.set_frames(std::move(times));
    for (const Layer& layer : m_take.layers) {
      Motion& percent = m_percents.emplace_back(Vec3(layer.percent));
      if (layer.percent_curve) read_curves({.curves = {layer.percent_curve}}, percent);
    }
    return clip;
  }

  void add_node(const Node& node, int joint, bool is_top, rig::Clip& clip) {
    for (size_t shape = 0; shape < node.shapes.size(); ++shape) {
      const ShapeSource& source = node.shapes[shape];
      Motion percent = follow(source.owner, source.property, Meaning::weight, Vec3(source.rest_percent), node);
      if (!percent.is_keyed) continue;
      rig::Channel weight = percent.take_channel();
      weight.values = {std::move(weight.values[0])};
      for (float& value : weight.values[0]) value /= 100;
      clip.shapes.push_back({joint, shape, std::move(weight)});
    }
    if (!m_take.curves.contains(node.object)) return;
    const auto property = [&](Meaning meaning) {
      const auto index = static_cast<size_t>(meaning);
      return follow(node.object, k_transform_properties[index], meaning, node.rest[index], node);
    };
    Motion translation = property(Meaning::translation);
    Motion angles = property(Meaning::rotation);
    Motion scale = property(Meaning::scale);
    if (!translation.is_keyed && !angles.is_keyed && !scale.is_keyed) return;

    rig::Track track{.joint = joint, .rotation = to_rotations(angles, node)};
    if (node.has_pivots()) {
      translation.stretch(std::max({translation.length(), angles.length(), scale.length()}));
      translation.is_keyed = true;
      translation.is_stepped &= angles.is_stepped && scale.is_stepped;
    }
    if (translation.is_keyed) track.translation = to_positions(translation, track.rotation, scale, node);
    if (scale.is_keyed) track.scale = scale.take_channel();
    if (!angles.is_keyed) track.rotation = {};
    if (is_top) turn_track(track);
    clip.tracks.push_back(std::move(track));
  }

 private:
  std::pair<double, double> span() {
    if (m_take.stop > m_take.start) return {m_take.start, m_take.stop};
    double start = INFINITY;
    double stop = -INFINITY;
    for (const auto& [owner, sets] : m_take.curves) {
      for (const CurveSet& set : sets) {
        for (const Record& curve : set.curves) {
          if (!curve || m_reader.key_times(curve).empty()) continue;
          start = std::min(start, m_reader.key_times(curve).front());
          stop = std::max(stop, m_reader.key_times(curve).back());
        }
      }
    }
    return start <= stop ? std::pair(start, stop) : std::pair(m_take.start, m_take.start);
  }

  void read_curves(const CurveSet& set, Motion& motion) {
    constexpr std::array<std::string_view, 3> k_defaults = {"d|X", "d|Y", "d|Z"};
    for (size_t c = 0; c < 3; ++c) {
      Samples samples = set.curves[c] ? m_reader.sample(set.curves[c]) : Samples();
      float& still = motion.components[c][0];
      if (samples.values.empty()) {
        const double value = set.defaults ? Properties(set.defaults).number(k_defaults[c], still)
                                          : set.curves[c]["Default"].number_or(still);
        motion.is_keyed |= static_cast<float>(value) != still;
        still = static_cast<float>(std::clamp(value, -k_largest_number, k_largest_number));
        continue;
      }
      motion.is_keyed = true;
      motion.is_stepped &= samples.is_stepped || samples.values.size() == 1;
      motion.components[c] = std::move(samples.values);
    }
  }

  // The lowest layer replaces the property's own value, and each one above combines with what is below.
  Motion follow(const Object* owner, std::string_view property, Meaning meaning, const Vec3& rest, const Node& node) {
    Motion result(rest);
    const auto sets = m_take.curves.find(owner);
    if (sets == m_take.curves.end()) return result;
    m_budget.spend(sets->second.size());
    for (const CurveSet& set : sets->second) {
      if (set.property != property) continue;
      if (set.layer == 0 && !result.is_keyed) read_curves(set, result);
      if (set.layer == 0) continue;
      const Layer& layer = m_take.layers[set.layer];
      const Motion& percent = m_percents[set.layer];
      Motion own(layer.is_additive ? Vec3(meaning == Meaning::scale && layer.multiplies_scales ? 1 : 0) : rest);
      read_curves(set, own);
      result.stretch(std::max({result.length(), own.length(), percent.length()}));
      m_budget.spend(3 * result.length());
      for (size_t frame = 0; frame < result.length(); ++frame) {
        const double weight = std::clamp(percent.at(frame).x / 100, 0.0, 1.0);
        const Vec3 value = combine(layer, weight, meaning, node.order, result.at(frame), own.at(frame));
        for (int c = 0; c < 3; ++c)
          result.components[c][frame] = static_cast<float>(std::clamp(value[c], -k_largest_number, k_largest_number));
      }
      result.is_keyed = true;
      result.is_stepped &= own.is_stepped && percent.is_stepped;
    }
    m_budget.spend(4 * result.length());
    return result;
  }

  static rig::Channel to_rotations(Motion angles, const Node& node) {
    const size_t count = angles.length();
    angles.stretch(rig::padded(count));
    rig::Channel channel{.interpolation = angles.is_stepped ? rig::Interpolation::step : rig::Interpolation::linear};
    for (std::vector<float>& plane : channel.values) plane.resize(rig::padded(count));
    const std::array out = {channel.values[0].data(), channel.values[1].data(), channel.values[2].data(),
                            channel.values[3].data()};
    std::array<rig::EulerAngles, 3> factors{};
    for (size_t i = 0; i < 3; ++i) factors[2 - i] = {node.order[i], angles.components[node.order[i]].data()};
    rig::euler_to_quaternions(factors, count, out);
    if (node.pre != rig::k_identity || node.post != rig::k_identity) rig::surround(node.pre, node.post, count, out);
    for (std::vector<float>& plane : channel.values) plane.resize(count);
    return channel;
  }

  rig::Channel to_positions(Motion& translation, const rig::Channel& rotation, const Motion& scale,
                            const Node& node) const {
    rig::Channel channel = translation.take_channel();
    const bool has_pivots = node.has_pivots();
    for (size_t frame = 0; frame < channel.values[0].size(); ++frame) {
      const Vec3 stored = rig::vector_key(channel.values, frame);
      const Vec3 position =
          has_pivots ? node.position(stored, rig::rotation_key(rotation.values, rotation.varies() ? frame : 0),
                                     scale.at(frame))
                     : stored + node.before_turn;
      for (int c = 0; c < 3; ++c) channel.values[c][frame] = static_cast<float>(position[c] * m_scene.frame().unit);
    }
    return channel;
  }

  void turn_track(rig::Track& track) const {
    const Frame& frame = m_scene.frame();
    if (frame.turn == rig::k_identity && !frame.is_mirrored) return;
    rig::map_keys<Vec3>(track.translation.values,
                        [&](const Vec3& v) { return turn_top(frame, {.translation = v}).translation; });
    rig::map_keys<Quat>(track.rotation.values,
                        [&](const Quat& q) { return turn_top(frame, {.rotation = q}).rotation; });
    rig::map_keys<Vec3>(track.scale.values, [&](const Vec3& v) { return turn_top(frame, {.scale = v}).scale; });
  }

  const Scene& m_scene;
  const Take& m_take;
  rig::ValueBudget& m_budget;
  CurveReader m_reader;
  std::vector<Motion> m_percents;  // Each layer's weight.
};

}  // namespace

rig::Clip bake_take(const Scene& scene, const Hierarchy& hierarchy, const rig::Skeleton& skeleton, const Take& take,
                    double least_frame_rate, rig::ValueBudget& budget) {
  Baker baker(scene, take, budget);
  rig::Clip clip = baker.time_clip(least_frame_rate);
  budget.spend(skeleton.size());
  for (int joint = 0; joint < std::ssize(skeleton); ++joint) {
    baker.add_node(hierarchy.nodes[joint], joint, skeleton[joint].parent == rig::k_no_joint, clip);
  }
  rig::finish_baking(clip);
  return clip;
}

}  // namespace sinew::fbx
