#include "worker/runtime/unity_curves.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "worker/humanoid/muscle_edits.hpp"
#include "worker/rig/euler.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::runtime {
namespace {

using controller::Link;
using humanoid::k_curves_a_transform;
using rig::Spline;
using rig::Vec4;

double setting_of(const controller::Clip& clip, std::string_view key) {
  const auto entry = clip.settings.find(key);
  return entry != clip.settings.end()
             ? entry->second
             : std::ranges::find(controller::clip_settings(), key, &controller::ClipSetting::key)->default_value;
}

// Unity stores single precision, and transitions' timing depends on the last bit.
double stored(double value) { return static_cast<float>(value); }

class ClipReader {
 public:
  ClipReader(const Layout& layout, const controller::Graph& graph, const controller::Clip& clip)
      : m_layout(layout), m_graph(graph), m_clip(clip), m_start(stored(setting_of(clip, "m_StartTime"))) {}

  Curves read(Variant variant) {
    Timeline& timeline = m_result.timeline;
    const double stop =
        m_clip.settings.contains("m_StopTime") ? setting_of(m_clip, "m_StopTime") : natural_length(m_clip);
    timeline = {std::max(0.0, stored(stop) - m_start), m_clip.looping.value_or(false),
                setting_of(m_clip, "m_CycleOffset")};
    for (const controller::Event& event : m_clip.events) {
      if (stored(event.time) < m_start - 1e-4 || event.time > stop + 1e-4) continue;
      timeline.events.push_back(
          {stored(event.time) - m_start, event.function, event.text, event.number, event.integer});
    }

    for (const controller::Curve& curve : m_clip.curves) read_number(curve);
    for (const controller::VectorCurve& vector : vector_curves(m_clip)) read_vector(vector);
    if (!m_muscles.empty()) {
      read_humanoid(variant);
    } else if (!m_object.tracks.empty()) {
      read_object_motion();
    }
    if (timeline.loops && is_set("m_LoopBlend")) blend_loop(m_result);
    return std::move(m_result);
  }

 private:
  bool is_set(std::string_view key) const { return setting_of(m_clip, key) != 0; }

  void read_number(const controller::Curve& curve) {
    if (!has_effect(curve) || moves_joint(curve)) return;
    if (const std::optional<size_t> muscle = muscle_curve(curve)) {
      m_muscles[*muscle] = spline_of(curve, m_start);
    } else {
      const Channel& channel = m_layout.channels.at(property_of(m_graph, curve));
      m_result.tracks[{channel.slot, channel.kind}] = {spline_of(curve, m_start)};
    }
  }

  void read_vector(const controller::VectorCurve& vector) {
    const std::string_view name = vector.property->name;
    rig::Splines parts;
    for (const Index index : std::span(vector.components).first(vector.property->width)) {
      if (index == k_none || !has_effect(m_clip.curves[index])) return;
      parts.push_back(spline_of(m_clip.curves[index], m_start));
    }
    const controller::Curve& first = m_clip.curves[vector.first];
    Curves& into = first.path.empty() ? m_object : m_result;
    const size_t joint = first.path.empty() ? 0 : m_layout.find_joint(first.path);
    if (name == "m_LocalScale") return into.set_vector(scale_slot(joint), std::move(parts));
    if (name == "m_LocalPosition") {
      for (size_t c = 0; c < 3; ++c) parts[c] = parts[c].scaled((c == 0 ? -1 : 1) / m_layout.figure.scale);
      return into.set_vector(translation_slot(joint), std::move(parts));
    }
    if (parts.size() == 3) parts = from_euler(parts, first.rotation_order);
    for (const size_t c : {1, 2}) parts[c] = parts[c].scaled(-1);
    into.tracks[{rotation_slot(joint), Kind::rotation}] = std::move(parts);
  }

  static rig::Splines from_euler(const rig::Splines& angles, int order) {
    std::vector<double> breaks;
    merge_breaks(angles, breaks);
    return rig::fit(breaks, 4, [&](double time) {
      return to_components(rig::from_euler(values_at(angles, time), rig::k_axis_orders[std::clamp(order, 0, 5)]));
    });
  }

  std::vector<double> frame_times() const {
    const double rate = std::clamp(setting_of(m_clip, "m_SampleRate"), 1.0, 1000.0);
    const rig::Clip frames{
        .duration = m_result.timeline.length,
        .frame_count = rig::count_frames(m_result.timeline.length, rate, m_clip.name, m_clip.origin)};
    std::vector<double> times;
    for (size_t frame = 0; frame < frames.frame_count; ++frame) times.push_back(frames.time_of(frame));
    return times;
  }

  // Curves with an empty path move the Animator's own object.
  void read_object_motion() {
    const auto rotation = m_object.tracks.find({rotation_slot(0), Kind::rotation});
    for (const double time : frame_times()) {
      rig::Transform& root = m_result.timeline.root_path.emplace_back();
      if (rotation != m_object.tracks.end()) root.rotation = to_rotation(values_at(rotation->second, time));
      for (int c = 0; c < 3; ++c) {
        const auto part = m_object.tracks.find({translation_slot(0) + c * k_block, Kind::number});
        if (part != m_object.tracks.end()) root.translation[c] = part->second[0].at(time);
      }
    }
  }

  rig::RootSettings root_settings() const {
    const auto channel = [&](const std::string& name, double offset) {
      return rig::RootChannel{is_set("m_LoopBlend" + name),
                              is_set("m_KeepOriginal" + name) ? rig::Basis::original : rig::Basis::body, offset};
    };
    rig::RootSettings settings{channel("Orientation", setting_of(m_clip, "m_OrientationOffsetY")),
                               channel("PositionY", setting_of(m_clip, "m_Level")), channel("PositionXZ", 0)};
    if (settings.y.basis == rig::Basis::body && is_set("m_HeightFromFeet")) settings.y.basis = rig::Basis::feet;
    return settings;
  }

  // Leaves the body where it is relative to the path that this returns.
  std::vector<rig::Transform> extract_root_motion() {
    rig::Splines position;
    rig::Splines rotation;
    for (size_t c = 0; c < k_curves_a_transform; ++c)
      (c < 3 ? position : rotation).push_back(m_muscles.try_emplace(c, Spline::constant(c == 1 ? 1 : 0)).first->second);
    std::vector<double> breaks = frame_times();
    humanoid::MuscleClip frames{.frame_count = breaks.size()};
    for (const auto& [curve, spline] : m_muscles) {
      for (size_t i = 0; curve < 3 * k_curves_a_transform && i < breaks.size(); ++i)
        frames.curves[curve].push_back(static_cast<float>(spline.at(breaks[i])));
    }
    std::vector<rig::Transform> path = humanoid::root_path_of(frames, root_settings());
    if (std::ranges::all_of(path, [&](const rig::Transform& root) {
          return root.translation == path[0].translation && root.rotation == path[0].rotation;
        })) {
      path.resize(1);
      breaks.resize(1);
    }
    merge_breaks(position, breaks);
    merge_breaks(rotation, breaks);
    const auto body = [&](double time) {
      return rig::relative(point_on(path, time / m_result.timeline.duration()),
                           {values_at(position, time), to_rotation(values_at(rotation, time))});
    };
    const rig::Splines moved = rig::fit(breaks, 3, [&](double time) { return Vec4(body(time).translation, 0); });
    const rig::Splines turned = rig::fit(breaks, 4, [&](double time) { return to_components(body(time).rotation); });
    for (size_t c = 0; c < k_curves_a_transform; ++c) m_muscles[c] = c < 3 ? moved[c] : turned[c - 3];
    return path;
  }

  void read_humanoid(Variant variant) {
    std::vector<rig::Transform> path = extract_root_motion();
    if (variant.is_mirrored != is_set("m_Mirror")) {
      const std::optional<humanoid::Character>& character = m_layout.figure.character;
      const humanoid::MirrorMap map = mirror_map(character ? character->avatar : humanoid::Avatar());
      const MuscleSplines original = std::exchange(m_muscles, {});
      for (size_t curve = 0; curve < map.size(); ++curve) {
        if (const auto source = original.find(map[curve].source); source != original.end())
          m_muscles[curve] = source->second.scaled(map[curve].is_negated ? -1 : 1);
      }
      for (rig::Transform& root : path) root = {rig::mirror_x(root.translation), rig::mirror_x(root.rotation)};
    }
    set_muscles(m_layout, m_muscles, variant.has_foot_ik, m_result);
    m_result.timeline.root_path = to_figure_space(m_layout.figure, std::move(path));
  }

  const Layout& m_layout;
  const controller::Graph& m_graph;
  const controller::Clip& m_clip;
  double m_start;
  MuscleSplines m_muscles;
  Curves m_object;  // The Animator's own transform, as joint 0.
  Curves m_result;
};

}  // namespace

Spline spline_of(const controller::Curve& curve, double start) {
  const bool is_choice = curve.holds_objects || (curve.flags & 1) != 0;
  const auto weight = [](const std::optional<double>& own) {
    return own && std::isfinite(*own) ? std::clamp(*own, 0.0, 1.0) : rig::k_unweighted;
  };
  std::vector<rig::BezierKey> keys;
  for (const controller::Key& key : curve.keys) {
    double value = key.value;
    if (curve.holds_objects) {
      value = key.object.kind == Link::Kind::asset ? key.object.index + 1 : 0;
    } else if (is_choice && std::fpclassify(static_cast<float>(value)) == FP_SUBNORMAL) {
      value = std::bit_cast<int32_t>(static_cast<float>(value));
    }
    keys.push_back({stored(key.time) - start, value, key.in_slope, is_choice ? INFINITY : key.out_slope,
                    weight(key.in_weight), weight(key.out_weight)});
  }
  return Spline::of_keys(keys);
}

Curves curves_of(const Layout& layout, const controller::Graph& graph, const controller::Clip& clip, Variant variant) {
  Curves curves = ClipReader(layout, graph, clip).read(variant);
  if (!variant.is_additive) return curves;
  const bool has_reference = setting_of(clip, "m_HasAdditiveReferencePose") != 0;
  const Link other = has_reference ? clip.additive_reference : Link();
  subtract(layout,
           other.kind == Link::Kind::clip ? ClipReader(layout, graph, graph.clips[other.index]).read(variant)
                                          : Curves(curves),
           has_reference ? setting_of(clip, "m_AdditiveReferencePoseTime") : 0, curves);
  return curves;
}

}  // namespace sinew::runtime
