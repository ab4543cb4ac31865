#include "worker/formats/unity/controller_reader.hpp"

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/controller/lowering.hpp"
#include "worker/controller/vrchat.hpp"
#include "worker/formats/unity/motion_reader.hpp"
#include "worker/formats/unity/references.hpp"

namespace sinew::unity {
namespace {

using controller::append;
using controller::Destination;
using controller::Index;
using controller::k_none;
using controller::Link;

class ControllerReader {
 public:
  ControllerReader(const AssetFile& file, const MergeSettings& settings, controller::Graph& graph,
                   Diagnostics& warnings)
      : m_file(file), m_settings(settings), m_graph(graph), m_warnings(warnings), m_motions(file, graph, warnings) {}

  std::vector<std::string> read(const YamlNode& fields) {
    read_parameters(fields["m_AnimatorParameters"]);
    const std::vector<YamlNode>& layers = fields["m_AnimatorLayers"].children;
    std::vector<std::string> names;
    Namer namer(m_graph.layers);
    const bool is_beside_others = !m_graph.layers.empty();
    for (const YamlNode& layer : layers) {
      const std::string& name = names.emplace_back(layer["m_Name"].text);
      const bool is_taken = !m_settings.takes_layer || m_settings.takes_layer(name);
      m_layers.push_back(is_taken ? add_layer(m_graph, namer.name(name, "Layer", m_file.location(layer))) : k_none);
      if (is_taken && is_beside_others) m_graph.layers.back().shown_as.reset();  // So that Unity sees its number too.
    }
    m_nodes.resize(m_graph.layers.size());
    for (const auto step : {&ControllerReader::read_layer, &ControllerReader::read_syncing}) {
      for (size_t i = 0; i < layers.size(); ++i) {
        if (m_layers[i] != k_none) (this->*step)(layers[i], m_layers[i]);
      }
    }
    // Unity plays its first layer in full, whatever the file says.
    if (!m_layers.empty() && m_layers[0] != k_none && m_layers[0] != 0) {
      m_graph.layers[m_layers[0]].weight = 1;
      m_graph.layers[m_layers[0]].is_additive = false;
    }
    m_motions.finish();
    m_graph.has_controller = true;
    return names;
  }

 private:
  void warn(const YamlNode& node, std::string message) {
    m_warnings.push_back(warning("not-kept", m_file.location(node), std::move(message)));
  }

  // Shared objects are read once for each use, so a small file could ask for any amount.
  void count_part(const YamlNode& node) {
    if (++m_parts <= 2 * controller::k_most_transitions) return;
    throw InputError("limit", m_file.location(node),
                     fmt::format("a controller may have {} parts", 2 * controller::k_most_transitions));
  }

  void read_parameters(const YamlNode& list) {
    std::unordered_map<std::string, Index> known;
    for (Index i = 0; i < m_graph.parameters.size(); ++i) known.emplace(m_graph.parameters[i].name, i);
    const size_t earlier = m_graph.parameters.size();
    for (const YamlNode& entry : list.children) {
      const std::string& name = entry["m_Name"].text;
      const auto type = static_cast<controller::ParameterType>(m_file.choice(entry["m_Type"], {1, 3, 4, 9}));
      if (const auto [first, is_new] = known.try_emplace(name, m_graph.parameters.size());
          !is_new && first->second < earlier) {
        const controller::Parameter& own = m_graph.parameters[first->second];
        if (own.type == type) continue;
        throw InputError("parameter-type", m_file.location(entry),
                         fmt::format("the parameter `{}` has another type here", shorten(name)),
                         fmt::format("it is declared at {}", to_string(own.origin)));
      } else if (!is_new || name.empty()) {  // NOLINT(readability-else-after-return): it needs the declarations
        warn(entry, fmt::format("the parameter `{}` is left out, because its name is empty or taken", shorten(name)));
        continue;
      }
      m_graph.parameters.push_back(
          {{name, m_file.location(entry)},
           type,
           {m_file.number(entry["m_DefaultFloat"]), static_cast<double>(m_file.integer(entry["m_DefaultInt"])),
            m_file.flag(entry["m_DefaultBool"]) ? 1.0 : 0.0}});
    }
  }

  Link read_motion(const YamlNode& reference) {
    const Link motion = m_motions.link(reference);
    if (motion.kind == Link::Kind::mask) m_file.fail(reference, "this motion is a mask");
    return motion;
  }

  void read_layer(const YamlNode& fields, Index index) {
    controller::Layer& layer = m_graph.layers[index];
    layer.weight = m_file.number(fields["m_DefaultWeight"]);
    layer.is_additive = m_file.flag(fields["m_BlendingMode"]);
    layer.has_ik_pass = m_file.flag(fields["m_IKPass"]);
    layer.affects_timing = m_file.flag(fields["m_SyncedLayerAffectsTiming"]);
    layer.mask = m_motions.link(fields["m_Mask"]);
    if (layer.mask.kind == Link::Kind::clip || layer.mask.kind == Link::Kind::blend_tree)
      m_file.fail(fields["m_Mask"], "this mask is a motion");
    const YamlNode* root = m_file.follow(fields["m_StateMachine"], ClassId::state_machine, "m_DefaultState");
    if (root == nullptr) return;
    m_graph.machines[layer.machine].shown_as = (*root)["m_Name"].text;

    // Transitions can lead anywhere in the layer, so its nodes come first.
    m_found.clear();
    read_nodes(fields["m_StateMachine"], *root, layer.machine, 0);
    for (const auto& [node, object] : m_found) {
      if (node.kind == Destination::Kind::machine) {
        read_routes(*object, node.index);
      } else {
        m_graph.states[node.index].transitions =
            read_transitions((*object)["m_Transitions"], index, ClassId::state_transition);
      }
    }
  }

  void note(const YamlNode& reference, const YamlNode& object, Destination node, Index layer) {
    count_part(reference);
    if (!m_nodes[layer].emplace(reference["fileID"].text, node).second)
      m_file.fail(reference, fmt::format("`{}` is in its layer twice", shorten(object["m_Name"].text)));
    m_found.emplace_back(node, &object);
  }

  // Nothing unless it is a node of this kind in the layer.
  std::optional<Index> find_node(const YamlNode& reference, Destination::Kind kind, Index layer) const {
    if (m_file.follow(reference) == nullptr) return std::nullopt;
    const auto entry = m_nodes[layer].find(reference["fileID"].text);
    return entry != m_nodes[layer].end() && entry->second.kind == kind ? std::optional(entry->second.index)
                                                                       : std::nullopt;
  }

  controller::Part name_node(const YamlNode& fields, Namer& names, std::string_view fallback) const {
    controller::Part part =
        names.name(controller::unity_name({fields["m_Name"].text}), fallback, m_file.location(fields));
    part.shown_as = fields["m_Name"].text;
    return part;
  }

  void read_nodes(const YamlNode& reference, const YamlNode& fields, Index index, size_t depth) {
    if (depth > controller::k_deepest_machine)
      throw InputError("limit", m_file.location(fields),
                       fmt::format("sub-machines may be nested {} deep", controller::k_deepest_machine));
    const Index layer = m_graph.machines[index].layer;
    note(reference, fields, {Destination::Kind::machine, index}, layer);
    Namer state_names;
    for (const YamlNode& child : fields["m_ChildStates"].children) {
      const YamlNode* object = m_file.follow(child["m_State"], ClassId::state, "m_CycleOffsetParameter");
      if (object == nullptr) continue;
      const Index state = append(m_graph.states, read_state(*object, {name_node(*object, state_names, "State"), index,
                                                                      m_file.point(child["m_Position"])}));
      note(child["m_State"], *object, {Destination::Kind::state, state}, layer);
      m_graph.machines[index].states.push_back(state);
    }
    Namer machine_names;
    for (const YamlNode& child : fields["m_ChildStateMachines"].children) {
      const YamlNode* object = m_file.follow(child["m_StateMachine"], ClassId::state_machine, "m_DefaultState");
      if (object == nullptr) continue;
      const Index machine = append(m_graph.machines, {name_node(*object, machine_names, "Machine"), layer, index,
                                                      m_file.point(child["m_Position"])});
      m_graph.machines[index].machines.push_back(machine);
      read_nodes(child["m_StateMachine"], *object, machine, depth + 1);
    }
  }

  controller::State read_state(const YamlNode& fields, controller::State state) {
    state.motion = read_motion(fields["m_Motion"]);
    state.behaviours = read_behaviours(fields["m_StateMachineBehaviours"]);
    state.speed = m_file.number(fields["m_Speed"], 1);
    state.cycle_offset = m_file.number(fields["m_CycleOffset"]);
    state.is_mirrored = m_file.flag(fields["m_Mirror"]);
    state.has_foot_ik = m_file.flag(fields["m_IKOnFeet"]);
    state.writes_defaults = m_file.flag(fields["m_WriteDefaultValues"], true);
    state.tag = fields["m_Tag"].text;
    state.unused_position = m_file.point(fields["m_Position"]);
    for (size_t i = 0; i < k_drive_keys.size(); ++i) {
      state.parameters[i] = {fields[k_drive_keys[i]].text,
                             m_file.flag(fields[fmt::format("{}Active", k_drive_keys[i])])};
    }
    return state;
  }

  void read_routes(const YamlNode& fields, Index index) {
    controller::Machine& machine = m_graph.machines[index];
    for (size_t i = 0; i < k_node_keys.size(); ++i) machine.node_positions[i] = m_file.point(fields[k_node_keys[i]]);
    machine.chosen_default =
        find_node(fields["m_DefaultState"], Destination::Kind::state, machine.layer).value_or(k_none);
    machine.behaviours = read_behaviours(fields["m_StateMachineBehaviours"]);
    machine.entry_transitions = read_transitions(fields["m_EntryTransitions"], machine.layer, ClassId::transition);
    if (const YamlNode& list = fields["m_AnyStateTransitions"]; !machine.parent) {
      machine.any_state_transitions = read_transitions(list, machine.layer, ClassId::state_transition);
    } else if (!list.children.empty()) {
      warn(list, "these Any State transitions are left out, because Unity ignores those of a sub-machine");
    }
    for (const YamlNode& entry : fields["m_StateMachineTransitions"].children) {
      const std::optional<Index> child = find_node(entry["first"], Destination::Kind::machine, machine.layer);
      if (child && m_graph.machines[*child].parent == index) {
        m_graph.machines[*child].transitions = read_transitions(entry["second"], machine.layer, ClassId::transition);
      } else if (!entry["second"].children.empty()) {
        warn(entry, "these transitions are left out, because they are from a machine that is no longer here");
      }
    }
  }

  Destination read_destination(const YamlNode& fields, Index layer) const {
    if (const auto state = find_node(fields["m_DstState"], Destination::Kind::state, layer))
      return {Destination::Kind::state, *state};
    if (const auto machine = find_node(fields["m_DstStateMachine"], Destination::Kind::machine, layer))
      return {Destination::Kind::machine, *machine};
    return {m_file.flag(fields["m_IsExit"]) ? Destination::Kind::exit : Destination::Kind::nothing};
  }

  std::vector<Index> read_transitions(const YamlNode& list, Index layer, ClassId type) {
    std::vector<Index> indices;
    for (const YamlNode& reference : list.children) {
      const YamlNode* object =
          m_file.follow(reference, type, type == ClassId::transition ? "m_IsExit" : "m_CanTransitionToSelf");
      if (object == nullptr) continue;
      const YamlNode& fields = *object;
      count_part(reference);
      controller::Transition transition{
          {fields["m_Name"].text, m_file.location(fields)}, layer, read_destination(fields, layer)};
      for (const YamlNode& condition : fields["m_Conditions"].children) {
        const auto comparison =
            static_cast<controller::Comparison>(m_file.choice(condition["m_ConditionMode"], {1, 2, 3, 4, 6, 7}));
        transition.clauses[0].push_back(
            {condition["m_ConditionEvent"].text, comparison, m_file.number(condition["m_EventTreshold"]), true});
      }
      transition.is_solo = m_file.flag(fields["m_Solo"]);
      transition.is_muted = m_file.flag(fields["m_Mute"]);
      if (type == ClassId::state_transition) {
        transition.timing = {
            m_file.flag(fields["m_HasExitTime"]),
            m_file.number(fields["m_ExitTime"]),
            m_file.flag(fields["m_HasFixedDuration"]),
            m_file.number(fields["m_TransitionDuration"]),
            m_file.number(fields["m_TransitionOffset"]),
            static_cast<controller::Interruption>(m_file.choice(fields["m_InterruptionSource"], {0, 1, 2, 3, 4})),
            m_file.flag(fields["m_OrderedInterruption"]),
            m_file.flag(fields["m_CanTransitionToSelf"])};
      }
      indices.push_back(append(m_graph.transitions, std::move(transition)));
    }
    return indices;
  }

  // What else the file holds gets new ids.
  void drop_local_references(YamlNode& node) {
    const std::string& id = node["fileID"].text;
    if (node.children.size() == 1 && !id.empty() && id != "0" &&
        id != std::to_string(main_file_id(ClassId::animator_controller))) {
      warn(node, "this behaviour's reference to another object in its file is left empty");
      node.set("fileID", "0");
    }
    for (YamlNode& child : node.children) drop_local_references(child);
  }

  std::vector<Index> read_behaviours(const YamlNode& list) {
    const YamlNode head = behaviour_head({}, "");
    std::vector<Index> indices;
    for (const YamlNode& reference : list.children) {
      const YamlNode* object = m_file.follow(reference, ClassId::script, "m_Script");
      if (object == nullptr) continue;
      count_part(reference);
      controller::Behaviour behaviour{.script = read_reference((*object)["m_Script"]).value_or(controller::Asset()),
                                      .origin = m_file.location(*object)};
      for (const YamlNode& field : object->children) {
        const bool is_header =
            field.key.starts_with("m_Prefab") || field.key == "m_ObjectHideFlags" || field.key == "m_Script";
        if (!is_header && !(head.has(field.key) && head[field.key] == field))
          behaviour.fields.children.push_back(field);
      }
      drop_local_references(behaviour.fields);
      controller::vrchat::upgrade(behaviour);
      follow_layer(behaviour);
      indices.push_back(append(m_graph.behaviours, std::move(behaviour)));
    }
    return indices;
  }

  // A layer control names its layer by number.
  void follow_layer(controller::Behaviour& behaviour) const {
    const controller::vrchat::BehaviourType* type = controller::vrchat::type_of(behaviour);
    if (type == nullptr || type->name != "layer_control") return;
    const auto layer = static_cast<size_t>(m_file.integer(behaviour.fields["layer"]));
    if (layer >= m_layers.size() || m_layers[layer] == layer) return;
    if (!m_settings.playable) {
      throw InputError("merge", behaviour.origin,
                       fmt::format("this controls layer {}, which moves if it is one of this controller's", layer),
                       "say which playable layer this is, as in merge(path, #{ playable: \"fx\" })");
    }
    if (m_settings.playable != static_cast<size_t>(m_file.integer(behaviour.fields["playable"]))) return;
    if (m_layers[layer] == k_none)
      throw InputError("merge", behaviour.origin, fmt::format("this controls layer {}, which is left out", layer));
    behaviour.fields.set("layer", std::to_string(m_layers[layer]));
  }

  void read_syncing(const YamlNode& fields, Index index) {
    const int32_t number = m_file.integer(fields["m_SyncedLayerIndex"], -1);
    if (number < 0) return;
    if (number >= std::ssize(m_layers) || m_layers[number] == k_none)
      m_file.fail(fields["m_SyncedLayerIndex"], "the layer that this one is synced to is not there");
    const Index source = m_layers[number];
    std::map<Index, controller::SyncedState> states;
    for (const char* list : {"m_Motions", "m_Behaviours"}) {
      for (const YamlNode& entry : fields[list].children) {
        const std::optional<Index> state = find_node(entry["m_State"], Destination::Kind::state, source);
        if (!state) continue;  // Unity keeps the entries of deleted states.
        controller::SyncedState& synced =
            states.try_emplace(*state, controller::SyncedState{*state, m_file.location(entry)}).first->second;
        if (entry.has("m_Motion")) synced.motion = read_motion(entry["m_Motion"]);
        if (entry.has("m_StateMachineBehaviours"))
          synced.behaviours = read_behaviours(entry["m_StateMachineBehaviours"]);
      }
    }
    m_graph.layers[index].synced_to = source;
    for (auto& [state, synced] : states) m_graph.layers[index].synced_states.push_back(std::move(synced));
  }

  const AssetFile& m_file;
  const MergeSettings& m_settings;
  controller::Graph& m_graph;
  Diagnostics& m_warnings;
  MotionReader m_motions;
  std::vector<Index> m_layers;                                        // In the graph, for each of the file's.
  std::vector<std::unordered_map<std::string, Destination>> m_nodes;  // Of each layer, by file id.
  std::vector<std::pair<Destination, const YamlNode*>> m_found;       // Those of the layer in hand.
  size_t m_parts = 0;
};

}  // namespace

std::vector<std::string> read_controller(const AssetFile& file, const MergeSettings& settings, controller::Graph& graph,
                                         Diagnostics& warnings) {
  const auto found =
      std::ranges::find(file.objects, static_cast<int>(ClassId::animator_controller), &AssetObject::class_id);
  if (found == file.objects.end())
    throw InputError("unity-invalid", {file.path}, "the file holds no AnimatorController",
                     "is it another kind of asset, or cut off?");
  const auto is_old = [](const AssetObject& object) {
    return object.fields.key == "StateMachine" || object.fields.key == "State";
  };
  if (file.integer(found->fields["serializedVersion"]) < 3 || std::ranges::any_of(file.objects, is_old)) {
    throw InputError("unity-version", file.location(found->fields), "this controller is from Unity 4 or earlier",
                     "open it in Unity 5 or later, change something and save it");
  }
  return ControllerReader(file, settings, graph, warnings).read(file.whole(*found, "m_AnimatorLayers"));
}

}  // namespace sinew::unity
