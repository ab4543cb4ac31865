#include "worker/formats/crab/writer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

namespace sinew::crab {
namespace {

using Json = nlohmann::ordered_json;
using controller::Destination;
using controller::Index;
using controller::Link;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

// Animator As Crab's reader refuses keys that it does not know, so Sinew's own appear only when they are used.
void extend(Json& object, const char* key, Json value, const Json& usual = {}) {
  const bool is_empty = value.is_string() ? value.get_ref<const std::string&>().empty() : value.empty();
  if (value != usual && !is_empty) object[key] = std::move(value);
}

Json number(double value) { return std::isfinite(value) ? Json(value) : Json(controller::stored_number(value)); }

Json cell(const controller::Point& point) {
  const auto along = [&](size_t axis) {
    const double value = point[axis] / controller::k_cell[axis];
    return value == std::trunc(value) && std::abs(value) < 1e15 ? Json(static_cast<int64_t>(value)) : Json(value);
  };
  return {{"x", along(0)}, {"y", along(1)}};
}

Json to_json(const controller::Field& field) {
  if (field.kind == controller::Field::Kind::scalar) return field.text;
  Json json = field.kind == controller::Field::Kind::list ? Json::array() : Json::object();
  for (const controller::Field& child : field.children)
    (json.is_array() ? json.emplace_back() : json[child.key]) = to_json(child);
  return json;
}

Json to_json(const controller::Asset& asset) {
  return {{"type", "asset"}, {"guid", asset.guid}, {"file_id", asset.file_id}};
}

class Writer {
 public:
  explicit Writer(const controller::Graph& graph) : m_graph(graph) {
    for (const controller::State& state : graph.states)
      ++m_namesakes[{graph.machines[state.machine].layer, state.name}];
  }

  Json document() const {
    Json root = {{"system_name", m_graph.system_name.value}, {"asset_key", m_graph.asset_key.value},
                 {"parameters", list(m_graph.parameters)},   {"clips", list(m_graph.clips)},
                 {"blend_trees", list(m_graph.blend_trees)}, {"controller", {{"layers", list(m_graph.layers)}}}};
    extend(root, "write_defaults", or_null(m_graph.writes_defaults));
    extend(root, "masks", list(m_graph.masks));
    extend(root, "override_controllers", list(m_graph.overrides));
    extend(root, "menus", list(m_graph.menus));
    return root;
  }

 private:
  template <typename Item>
  Json list(const std::vector<Item>& items) const {
    Json array = Json::array();
    for (const Item& item : items) array.push_back(write(item));
    return array;
  }

  template <typename Item>
  Json list(const std::vector<Index>& indices, const std::vector<Item>& items) const {
    Json array = Json::array();
    for (const Index index : indices) array.push_back(write(items[index]));
    return array;
  }

  // A state is named by its path where its name would not tell it.
  std::string state_name(Index index) const {
    const controller::State& state = m_graph.states[index];
    return m_namesakes.at({m_graph.machines[state.machine].layer, state.name}) > 1 ? path_of(m_graph, state)
                                                                                   : state.name;
  }

  static Json write(const controller::Parameter& parameter) {
    const double value = parameter.default_value();
    const size_t slot = parameter.default_slot();
    Json object = {
        {"type", controller::k_type_names[static_cast<size_t>(parameter.type)]},
        {"name", parameter.name},
        {"default", slot == 0 ? Json(value) : (slot == 1 ? Json(static_cast<int32_t>(value)) : Json(value != 0))}};
    extend(object, "in_animator", parameter.is_in_animator, true);
    if (const auto& exposure = parameter.exposure) {
      object["expression"] = {{"type", controller::k_type_names[static_cast<size_t>(exposure->type)]},
                              {"saved", exposure->is_saved},
                              {"synced", exposure->is_synced}};
    }
    return object;
  }

  Json write(const controller::Key& key) const {
    Json object = {{"time", key.time},
                   {"value", number(key.value)},
                   {"in_tangent", number(key.in_slope)},
                   {"out_tangent", number(key.out_slope)}};
    extend(object, "in_weight", or_null(key.in_weight));
    extend(object, "out_weight", or_null(key.out_weight));
    extend(object, "object", write(key.object));
    return object;
  }

  Json write(const controller::Curve& curve) const {
    const bool is_own =
        curve.class_id == controller::k_game_object || curve.class_id == controller::k_skinned_mesh_renderer;
    Json object = {
        {"path", curve.path},
        {"target", is_own ? (curve.class_id == controller::k_game_object ? "game_object" : "skinned_mesh_renderer")
                          : "component"},
        {"property", curve.property},
        {"keys", list(curve.keys)}};
    if (!is_own) object["class_id"] = curve.class_id;
    extend(object, "script", write(curve.script));
    return object;
  }

  Json write(const controller::Event& event) const {
    return {{"time", event.time},    {"function", event.function}, {"string", event.text},
            {"float", event.number}, {"int", event.integer},       {"object", write(event.object)}};
  }

  Json write(const controller::Clip& clip) const {
    Json object = {{"name", clip.name}, {"looping", or_null(clip.looping)}, {"curves", list(clip.curves)}};
    extend(object, "source", clip.source);
    extend(object, "model", clip.model);
    extend(object, "options", to_json(clip.options));
    extend(object, "events", list(clip.events));
    extend(object, "additive_reference", write(clip.additive_reference));
    for (const controller::ClipSetting& setting : controller::clip_settings()) {
      if (clip.settings.contains(setting.key))
        object["settings"][std::string(setting.name)] = clip.settings.at(setting.key);
    }
    return object;
  }

  Json write(const Link& link) const {
    switch (link.kind) {
      case Link::Kind::clip: return {{"type", "clip"}, {"name", m_graph.clips[link.index].name}};
      case Link::Kind::blend_tree: return {{"type", "blend_tree"}, {"name", m_graph.blend_trees[link.index].name}};
      case Link::Kind::mask: return {{"type", "mask"}, {"name", m_graph.masks[link.index].name}};
      case Link::Kind::asset: return to_json(m_graph.assets[link.index]);
      default: return {};
    }
  }

  Json write(const controller::BlendChild& child) const {
    Json object = {{"motion", write(child.motion)},
                   {"threshold", child.axes == 2 ? child.position[0] : child.threshold},
                   {"threshold_y", child.axes == 2 ? Json(child.position[1]) : Json()},
                   {"direct_param", child.axes == 0 ? Json(child.weight) : Json()}};
    extend(object, "speed", child.speed, 1);
    extend(object, "cycle_offset", child.cycle_offset, 0);
    extend(object, "mirror", child.is_mirrored, false);
    return object;
  }

  Json write(const controller::BlendTree& tree) const {
    const auto axis = [&](size_t i) { return i < axis_count(*tree.type) ? Json(tree.parameters[i]) : Json(); };
    Json object = {{"name", tree.name},
                   {"blend_type", controller::k_blend_names[static_cast<size_t>(*tree.type)]},
                   {"param_x", axis(0)},
                   {"param_y", axis(1)},
                   {"children", list(tree.children)},
                   {"use_automatic_thresholds", tree.has_automatic_thresholds}};
    extend(object, "range", or_null(tree.range));
    extend(object, "normalized", tree.is_normalised, false);
    return object;
  }

  static Json write(const controller::Condition& condition) {
    return {{"parameter", condition.parameter},
            {"mode", controller::k_comparison_names[static_cast<size_t>(condition.comparison)]},
            {"threshold", condition.threshold}};
  }

  // Each alternative is a transition of its own.
  Json transitions(const std::vector<Index>& indices) const {
    Json array = Json::array();
    for (const Index index : indices) {
      const controller::Transition& transition = m_graph.transitions[index];
      const Destination& to = transition.destination;
      const controller::Timing timing = transition.timing.value_or(controller::Timing());
      for (const controller::Clause& clause : transition.clauses) {
        Json& object = array.emplace_back(
            Json{{"to", to.kind == Destination::Kind::state ? state_name(to.index) : describe(m_graph, to)},
                 {"conditions", list(clause)},
                 {"has_exit_time", timing.has_exit_time},
                 {"exit_time", timing.exit_time},
                 {"duration", timing.duration},
                 {"ordered_interruption", timing.has_ordered_interruption},
                 {"source_interruption", timing.interruption == controller::Interruption::source},
                 {"can_transition_to_self", timing.can_go_to_self}});
        extend(object, "to_kind", std::array{"nothing", "state", "machine", "exit"}[static_cast<size_t>(to.kind)],
               "state");
        if (timing.interruption > controller::Interruption::source)
          object["interruption"] = controller::k_interruption_names[static_cast<size_t>(timing.interruption)];
        extend(object, "fixed_duration", timing.has_fixed_duration, true);
        extend(object, "offset", timing.offset, 0);
        extend(object, "solo", transition.is_solo, false);
        extend(object, "mute", transition.is_muted, false);
      }
    }
    return array;
  }

  static Json write(const controller::Behaviour& behaviour) {
    return {{"script", to_json(behaviour.script)}, {"fields", to_json(behaviour.fields)}};
  }

  Json write(const controller::State& state) const {
    Json object = {{"name", state.name},
                   {"position", cell(state.position)},
                   {"motion", write(state.motion.value_or(Link()))},
                   {"transitions", transitions(state.transitions)}};
    extend(object, "speed", state.speed, 1);
    extend(object, "cycle_offset", state.cycle_offset, 0);
    extend(object, "mirror", state.is_mirrored, false);
    extend(object, "foot_ik", state.has_foot_ik, false);
    extend(object, "write_defaults", or_null(state.writes_defaults));
    extend(object, "tag", state.tag);
    for (size_t i = 0; i < state.parameters.size(); ++i) {
      if (state.parameters[i].is_active)
        object[std::string(controller::k_drive_names[i]) + "_parameter"] = state.parameters[i].name;
    }
    extend(object, "behaviours", list(state.behaviours, m_graph.behaviours));
    return object;
  }

  Json write(const controller::Machine& machine) const {
    Json object = {{"name", machine.parent ? Json(machine.name) : Json()},
                   {"position", cell(machine.position)},
                   {"states", list(machine.states, m_graph.states)},
                   {"sub_machines", list(machine.machines, m_graph.machines)},
                   {"any_state_transitions", transitions(machine.any_state_transitions)}};
    if (machine.chosen_default)
      object["default_state"] =
          machine.chosen_default == controller::k_none ? Json() : Json(state_name(*machine.chosen_default));
    extend(object, "entry_transitions", transitions(machine.entry_transitions));
    extend(object, "transitions", transitions(machine.transitions));
    extend(object, "behaviours", list(machine.behaviours, m_graph.behaviours));
    return object;
  }

  Json write(const controller::SyncedState& synced) const {
    return {{"state", state_name(synced.state)},
            {"motion", write(synced.motion.value_or(Link()))},
            {"behaviours", list(synced.behaviours, m_graph.behaviours)}};
  }

  Json write(const controller::Layer& layer) const {
    Json object = {{"name", layer.name}, {"state_machine", write(m_graph.machines[layer.machine])}};
    extend(object, "weight", layer.weight, 1);
    extend(object, "additive", layer.is_additive, false);
    extend(object, "ik_pass", layer.has_ik_pass, false);
    extend(object, "mask", write(layer.mask));
    extend(object, "write_defaults", or_null(layer.writes_defaults));
    if (layer.synced_to) object["synced_to"] = m_graph.layers[*layer.synced_to].name;
    extend(object, "affects_timing", layer.affects_timing, false);
    extend(object, "synced_states", list(layer.synced_states));
    return object;
  }

  static Json write(const controller::Mask& mask) {
    Json object = {{"name", mask.name},
                   {"body_parts", Json::array()},
                   {"transforms", mask.paths},
                   {"all_transforms", mask.paths.empty() && mask.passes_transforms}};
    for (size_t i = 0; i < mask.parts.size(); ++i) {
      if (mask.parts[i]) object["body_parts"].push_back(controller::k_body_parts[i]);
    }
    return object;
  }

  Json write(const controller::OverrideController& own) const {
    Json object = {{"name", own.name}, {"base", write(own.base)}, {"clips", Json::array()}};
    for (const auto& [original, replacement] : own.clips)
      object["clips"].push_back({{"original", write(original)}, {"replacement", write(replacement)}});
    return object;
  }

  Json write(const controller::Control& control) const {
    Json object = {{"name", control.name},
                   {"type", static_cast<int>(control.type)},
                   {"parameter", control.parameter},
                   {"value", control.value},
                   {"axes", control.axes}};
    extend(object, "icon", write(control.icon));
    extend(object, "sub_menu",
           control.sub_menu != controller::k_none ? Json(control.sub_menu) : write(control.foreign_sub_menu));
    return object;
  }

  Json write(const controller::Menu& menu) const {
    return {{"name", menu.name}, {"controls", list(menu.controls, m_graph.controls)}};
  }

  const controller::Graph& m_graph;
  std::map<std::pair<Index, std::string_view>, size_t> m_namesakes;
};

}  // namespace

std::string to_json(const controller::Graph& graph) {
  return Writer(graph).document().dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace sinew::crab
