#include "worker/formats/crab/writer.hpp"

#include <array>
#include <nlohmann/json.hpp>

namespace sinew::crab {
namespace {

using Json = nlohmann::ordered_json;
using controller::Index;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

class Writer {
 public:
  explicit Writer(const controller::Graph& graph) : m_graph(graph) {}

  Json document() const {
    Json layers = Json::array();
    for (const Index root : m_graph.layers) {
      layers.push_back({{"name", m_graph.machines[root].name}, {"state_machine", write(m_graph.machines[root])}});
    }
    return {{"system_name", m_graph.system_name.value}, {"asset_key", m_graph.asset_key.value},
            {"parameters", list(m_graph.parameters)},   {"clips", list(m_graph.clips)},
            {"blend_trees", list(m_graph.blend_trees)}, {"controller", {{"layers", std::move(layers)}}}};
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

  Json parameter_name(std::optional<Index> index) const {
    return index ? Json(m_graph.parameters[*index].name) : Json();
  }

  static Json write(const controller::Parameter& parameter) {
    const double value = parameter.default_value;
    const auto [type, stored] = std::array<std::pair<const char*, Json>, 3>{
        {{"float", value},
         {"int", parameter.type == controller::ParameterType::integer ? static_cast<int32_t>(value) : 0},
         {"bool", value != 0}}}[static_cast<size_t>(parameter.type)];
    return {{"type", type}, {"name", parameter.name}, {"default", stored}};
  }

  static Json write(const controller::Key& key) {
    return {{"time", key.time}, {"value", key.value}, {"in_tangent", 0.0}, {"out_tangent", 0.0}};
  }

  Json write(const controller::Curve& curve) const {
    const bool is_object = controller::target_of(curve.property) == controller::CurveTarget::game_object;
    return {{"path", curve.path},
            {"target", is_object ? "game_object" : "skinned_mesh_renderer"},
            {"property", curve.property},
            {"keys", list(curve.keys)}};
  }

  Json write(const controller::Clip& clip) const {
    Json object = {{"name", clip.name}, {"looping", or_null(clip.looping)}, {"curves", list(clip.curves)}};
    if (!clip.source.empty()) object["source"] = clip.source;
    return object;
  }

  Json write(const controller::Motion& motion) const {
    const bool is_clip = motion.kind == controller::Motion::Kind::clip;
    return {{"type", is_clip ? "clip" : "blend_tree"},
            {"name", is_clip ? m_graph.clips[motion.index].name : m_graph.blend_trees[motion.index].name}};
  }

  Json write(const controller::BlendChild& child) const {
    return {{"motion", write(child.motion)},
            {"threshold", child.x.value_or(0)},
            {"threshold_y", or_null(child.y)},
            {"direct_param", parameter_name(child.weight)}};
  }

  Json write(const controller::BlendTree& tree) const {
    constexpr std::array k_types = {"simple_1d", "simple_directional_2d", "freeform_directional_2d",
                                    "freeform_cartesian_2d", "direct"};
    const auto axis = [&](size_t i) {
      return i < tree.parameters.size() ? parameter_name(tree.parameters[i]) : Json();
    };
    return {{"name", tree.name},
            {"blend_type", k_types[static_cast<size_t>(tree.type.value_or(controller::BlendType::direct))]},
            {"param_x", axis(0)},
            {"param_y", axis(1)},
            {"children", list(tree.children)},
            {"use_automatic_thresholds", tree.has_automatic_thresholds}};
  }

  Json write(const controller::Condition& condition) const {
    constexpr std::array k_modes = {"if", "if_not", "greater", "less", "equals", "not_equal"};
    return {{"parameter", parameter_name(condition.parameter)},
            {"mode", k_modes[static_cast<size_t>(condition.comparison)]},
            {"threshold", condition.threshold}};
  }

  Json write(const controller::Transition& transition) const {
    return {{"to", m_graph.states[transition.destination].name},
            {"conditions", list(transition.conditions)},
            {"has_exit_time", transition.has_exit_time},
            {"exit_time", transition.exit_time},
            {"duration", transition.duration},
            {"ordered_interruption", transition.has_ordered_interruption},
            {"source_interruption", transition.has_source_interruption},
            {"can_transition_to_self", transition.can_go_to_self}};
  }

  static Json write(const controller::GridPosition& position) { return {{"x", position.x}, {"y", position.y}}; }

  Json write(const controller::State& state) const {
    return {{"name", state.name},
            {"position", write(state.position)},
            {"motion", state.motion ? write(*state.motion) : Json()},
            {"transitions", list(state.transitions, m_graph.transitions)}};
  }

  Json write(const controller::Machine& machine) const {
    return {{"name", machine.parent ? Json(machine.name) : Json()},
            {"position", write(machine.position)},
            {"states", list(machine.states, m_graph.states)},
            {"sub_machines", list(machine.machines, m_graph.machines)},
            {"any_state_transitions", list(machine.any_state_transitions, m_graph.transitions)}};
  }

  const controller::Graph& m_graph;
};

}  // namespace

std::string to_json(const controller::Graph& graph) { return Writer(graph).document().dump(2); }

}  // namespace sinew::crab
