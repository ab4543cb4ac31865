#include "worker/runtime/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "worker/base/path.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::runtime {
namespace {

using humanoid::k_curves_a_transform;

constexpr auto k_muscle_numbers = static_cast<Slot>(rig::padded(humanoid::k_curve_slots));

}  // namespace

Property property_of(const controller::Graph& graph, const controller::Curve& curve) {
  const controller::Asset* script =
      curve.script.kind == controller::Link::Kind::asset ? &graph.assets[curve.script.index] : nullptr;
  return {curve.path, curve.property, curve.class_id, script == nullptr ? "" : script_key(*script)};
}

bool moves_joint(const controller::Curve& curve) { return !curve.path.empty() && vector_property_of(curve) != nullptr; }

std::optional<size_t> muscle_curve(const controller::Curve& curve) {
  return curve.class_id == controller::k_animator && !curve.holds_objects ? humanoid::find_curve(curve.property)
                                                                          : std::nullopt;
}

Layout::Layout(Figure model, const controller::Graph& graph, std::span<const controller::Clip* const> clips)
    : figure(std::move(model)), model_joints(figure.skeleton.size()) {
  for (int joint = 0; joint < std::ssize(figure.skeleton); ++joint) {
    if (!figure.paths[joint].empty()) m_joints.emplace(figure.paths[joint], joint);
    for (const std::string& shape : figure.skeleton[joint].blend_shapes)
      channels[{figure.paths[joint], std::string(controller::k_blend_shape) + shape,
                controller::k_skinned_mesh_renderer}];
  }
  const auto is_humanoid = [](const controller::Clip* clip) {
    return std::ranges::any_of(clip->curves, [](const auto& curve) { return muscle_curve(curve).has_value(); });
  };
  has_muscles = std::ranges::any_of(clips, is_humanoid);
  if (has_muscles && figure.character) fit.emplace(figure.skeleton, *figure.character);
  for (const controller::Clip* clip : clips) {
    for (const controller::Curve& curve : clip->curves) add_curve(graph, curve);
  }
  for (const rig::Joint& joint : figure.skeleton) parents.push_back(joint.parent);
  m_muscles = translation_slot(rig::padded(parents.size()));
  fill_defaults(graph,
                place_channels(graph, m_muscles + (has_muscles ? k_muscle_numbers + size_of(Kind::rotation) : 0)));
}

int Layout::find_joint(const std::string& path) const {
  const auto entry = m_joints.find(path);
  return entry == m_joints.end() ? rig::k_no_joint : entry->second;
}

std::string script_key(const controller::Asset& script) { return fmt::format("{} {}", script.guid, script.file_id); }

const Channel* Layout::find_channel(std::string_view path, std::string_view name) const {
  const auto entry = channels.lower_bound({std::string(path), std::string(name), INT_MIN});
  return entry != channels.end() && entry->first.path == path && entry->first.name == name ? &entry->second : nullptr;
}

Slot Layout::curve_slot(size_t curve) const {
  const size_t component = curve % k_curves_a_transform;
  const bool is_rotation = curve < humanoid::k_first_muscle_curve && component >= 3;
  return m_muscles + static_cast<Slot>(is_rotation
                                           ? k_muscle_numbers + (component - 3) * k_block + curve / k_curves_a_transform
                                           : curve);
}

int Layout::add_joint(const std::string& path, const Location& origin) {
  if (path.empty()) return figure.root;
  if (const int known = find_joint(path); known != rig::k_no_joint) return known;
  if (figure.skeleton.size() >= rig::k_most_joints) rig::fail_too_many_joints(origin);
  if (std::ranges::count(path, '/') >= static_cast<ptrdiff_t>(rig::k_deepest_joint))
    throw InputError("limit", origin, fmt::format("objects may be nested {} deep", rig::k_deepest_joint));
  const size_t slash = path.rfind('/');
  const int parent = add_joint(slash == std::string::npos ? "" : path.substr(0, slash), origin);
  figure.skeleton.push_back({std::string(name_of(path)), parent});
  figure.paths.push_back(path);
  return m_joints[path] = static_cast<int>(figure.skeleton.size() - 1);
}

void Layout::add_curve(const controller::Graph& graph, const controller::Curve& curve) {
  if (!has_effect(curve) || muscle_curve(curve)) return;
  if (moves_joint(curve)) {
    add_joint(curve.path, curve.origin);
    return;
  }
  Channel& channel = channels[property_of(graph, curve)];
  channel.holds_objects |= curve.holds_objects;
  channel.script = curve.script;
  if (curve.holds_objects || (curve.flags & 1) != 0) channel.kind = Kind::choice;
}

Slot Layout::place_channels(const controller::Graph& graph, Slot start) {
  std::vector<Channel*> of_parameters;
  for (Index i = 0; i < graph.parameters.size(); ++i) {
    const auto entry = channels.find({"", graph.parameters[i].name, controller::k_animator});
    if (entry == channels.end() || entry->second.kind != Kind::number ||
        graph.parameters[i].type != controller::ParameterType::floating)
      continue;
    entry->second.slot = k_none;
    of_parameters.push_back(&entry->second);
    parameters.emplace_back(i, 0);
  }
  for (const Kind kind : {Kind::number, Kind::choice}) {
    for (auto& [property, channel] : channels) {
      if (channel.kind == kind && channel.slot != k_none) channel.slot = start++;
    }
    start = static_cast<Slot>(rig::padded(start));
  }
  first_parameter = start;
  for (size_t i = 0; i < parameters.size(); ++i) parameters[i].second = of_parameters[i]->slot = start++;
  return static_cast<Slot>(rig::padded(start));
}

void Layout::fill_defaults(const controller::Graph& graph, Slot size) {
  defaults.resize(size);
  neutral.resize(size);
  ones.assign(size, 1);
  for (size_t joint = 0; joint < parents.size(); ++joint) {
    const rig::Transform& rest = fit && joint < model_joints ? fit->base()[joint] : figure.skeleton[joint].rest;
    rig::set_transform(defaults.data(), joint, rest);
    rig::set_rotation(neutral.data(), rotation_slot(joint), rig::k_identity);
  }
  if (has_muscles) defaults[curve_slot(1)] = defaults[curve_slot(6)] = neutral[curve_slot(6)] = 1;
  for (const auto& [property, channel] : channels) {
    const std::string& name = property.name;
    if (name == "m_IsActive" || name == "m_Enabled" || name.starts_with("m_LocalScale.") || name == "m_LocalRotation.w")
      defaults[channel.slot] = 1;
  }
  for (const auto& [parameter, slot] : parameters)
    defaults[slot] = static_cast<float>(graph.parameters[parameter].default_value());
}

}  // namespace sinew::runtime
