#include "worker/formats/unity/controller_writer.hpp"

#include <algorithm>
#include <array>

namespace sinew::unity {
namespace {

using controller::Destination;
using controller::Index;

constexpr FileId k_controller_id = main_file_id(ClassId::animator_controller);

std::string position(const controller::Point& point) {
  return fmt::format("{{x: {}, y: {}, z: 0}}", number(point[0]), number(point[1]));
}

void put_references(std::string& out, std::string_view indent, std::string_view key, const std::vector<Index>& list,
                    const std::vector<FileId>& ids) {
  put(out, "{}{}:{}\n", indent, key, list.empty() ? " []" : "");
  for (const Index index : list) put(out, "{}- {{fileID: {}}}\n", indent, ids[index]);
}

class ControllerWriter {
 public:
  explicit ControllerWriter(OutputFile& file) : m_file(file), m_graph(file.graph), m_ids(file.ids) {}

  void write(std::string_view name) {
    add_controller(name);
    for (Index i = 0; i < m_graph.blend_trees.size(); ++i) add_tree(m_graph.blend_trees[i], m_ids.blend_trees[i]);
    for (Index i = 0; i < m_graph.machines.size(); ++i) add_machine(m_graph.machines[i], m_ids.machines[i]);
    for (Index i = 0; i < m_graph.states.size(); ++i) add_state(m_graph.states[i], m_ids.states[i]);
    for (Index i = 0; i < m_graph.transitions.size(); ++i) add_transition(m_graph.transitions[i], m_ids.transitions[i]);
    for (Index i = 0; i < m_graph.behaviours.size(); ++i)
      put_script_object(m_file, m_ids.behaviours[i], m_graph.behaviours[i]);
  }

 private:
  std::string& open(FileId id) {
    std::string& out = m_file.objects[id];
    out.reserve(768);
    return out;
  }

  void add_controller(std::string_view name) {
    std::string& out = open(k_controller_id);
    put_object_head(out, ClassId::animator_controller, k_controller_id, name);
    const bool has_parameters = std::ranges::any_of(m_graph.parameters, &controller::Parameter::is_in_animator);
    put(out, "  serializedVersion: 5\n  m_AnimatorParameters:{}\n", has_parameters ? "" : " []");
    for (const controller::Parameter& parameter : m_graph.parameters) {
      constexpr std::array k_types = {1, 3, 4, 9};
      if (!parameter.is_in_animator) continue;
      put(out, R"(  - m_Name: {}
    m_Type: {}
    m_DefaultFloat: {}
    m_DefaultInt: {}
    m_DefaultBool: {}
    m_Controller: {{fileID: {}}}
)",
          scalar(parameter.name), k_types[static_cast<size_t>(parameter.type)], number(parameter.defaults[0]),
          static_cast<int32_t>(parameter.defaults[1]), flag(parameter.defaults[2] != 0), k_controller_id);
    }
    put_list(out, "m_AnimatorLayers", m_graph.layers, [&](const controller::Layer& layer) { put_layer(out, layer); });
  }

  void put_layer(std::string& out, const controller::Layer& layer) const {
    std::string motions;
    std::string behaviours;
    for (const controller::SyncedState& synced : layer.synced_states) {
      const FileId state = m_ids.states[synced.state];
      if (synced.motion)
        put(motions, "    - serializedVersion: 2\n      m_State: {{fileID: {}}}\n      m_Motion: {}\n", state,
            m_file.reference(*synced.motion));
      if (synced.behaviours.empty()) continue;
      put(behaviours, "    - m_State: {{fileID: {}}}\n", state);
      put_references(behaviours, "      ", "m_StateMachineBehaviours", synced.behaviours, m_ids.behaviours);
    }
    put(out, R"(  - serializedVersion: 5
    m_Name: {}
    m_StateMachine: {{fileID: {}}}
    m_Mask: {}
    m_Motions:{}
{}    m_Behaviours:{}
{}    m_BlendingMode: {}
    m_SyncedLayerIndex: {}
    m_DefaultWeight: {}
    m_IKPass: {}
    m_SyncedLayerAffectsTiming: {}
    m_Controller: {{fileID: {}}}
)",
        scalar(layer.shown_as.value_or(layer.name)), m_ids.machines[layer.machine], m_file.reference(layer.mask),
        motions.empty() ? " []" : "", motions, behaviours.empty() ? " []" : "", behaviours, flag(layer.is_additive),
        layer.synced_to ? int64_t{*layer.synced_to} : -1, number(layer.weight), flag(layer.has_ik_pass),
        flag(layer.affects_timing), k_controller_id);
  }

  void add_tree(const controller::BlendTree& tree, FileId id) {
    std::string& out = open(id);
    put_object_head(out, ClassId::blend_tree, id, asset_name(m_graph, tree));
    put_list(out, "m_Childs", tree.children, [&](const controller::BlendChild& child) {
      put(out, R"(  - serializedVersion: 2
    m_Motion: {}
    m_Threshold: {}
    m_Position: {{x: {}, y: {}}}
    m_TimeScale: {}
    m_CycleOffset: {}
    m_DirectBlendParameter: {}
    m_Mirror: {}
)",
          m_file.reference(child.motion), number(child.threshold), number(child.position[0]), number(child.position[1]),
          number(child.speed), number(child.cycle_offset), scalar(child.weight), flag(child.is_mirrored));
    });
    put(out, R"(  m_BlendParameter: {}
  m_BlendParameterY: {}
  m_MinThreshold: {}
  m_MaxThreshold: {}
  m_UseAutomaticThresholds: {}
  m_NormalizedBlendValues: {}
  m_BlendType: {}
)",
        scalar(tree.parameters[0]), scalar(tree.parameters[1]), number((*tree.range)[0]), number((*tree.range)[1]),
        flag(tree.has_automatic_thresholds), flag(tree.is_normalised), static_cast<int>(*tree.type));
  }

  void add_machine(const controller::Machine& machine, FileId id) {
    std::string& out = open(id);
    put_object_head(out, ClassId::state_machine, id, unity_name(machine), 6);
    const auto put_child = [&](std::string_view key, FileId child, const controller::Point& point) {
      put(out, "  - serializedVersion: 1\n    {}: {{fileID: {}}}\n    m_Position: {}\n", key, child, position(point));
    };
    put_list(out, "m_ChildStates", machine.states,
             [&](Index i) { put_child("m_State", m_ids.states[i], m_graph.states[i].position); });
    put_list(out, "m_ChildStateMachines", machine.machines,
             [&](Index i) { put_child("m_StateMachine", m_ids.machines[i], m_graph.machines[i].position); });
    put_references(out, "  ", "m_AnyStateTransitions", machine.any_state_transitions, m_ids.transitions);
    put_references(out, "  ", "m_EntryTransitions", machine.entry_transitions, m_ids.transitions);
    std::string routes;
    for (const Index child : machine.machines) {
      if (m_graph.machines[child].transitions.empty()) continue;
      put(routes, "  - first: {{fileID: {}}}\n", m_ids.machines[child]);
      put_references(routes, "    ", "second", m_graph.machines[child].transitions, m_ids.transitions);
    }
    put(out, "  m_StateMachineTransitions:{}\n{}", routes.empty() ? " {}" : "", routes);
    put_references(out, "  ", "m_StateMachineBehaviours", machine.behaviours, m_ids.behaviours);
    for (size_t i = 0; i < k_node_keys.size(); ++i)
      put(out, "  {}: {}\n", k_node_keys[i], position(machine.node_positions[i]));
    const Index first = default_state(m_graph, machine);
    put(out, "  m_DefaultState: {{fileID: {}}}\n", first == controller::k_none ? 0 : m_ids.states[first]);
  }

  void add_state(const controller::State& state, FileId id) {
    std::string& out = open(id);
    put_object_head(out, ClassId::state, id, unity_name(state), 6);
    put(out, "  m_Speed: {}\n  m_CycleOffset: {}\n", number(state.speed), number(state.cycle_offset));
    put_references(out, "  ", "m_Transitions", state.transitions, m_ids.transitions);
    put_references(out, "  ", "m_StateMachineBehaviours", state.behaviours, m_ids.behaviours);
    put(out, "  m_Position: {}\n  m_IKOnFeet: {}\n  m_WriteDefaultValues: {}\n  m_Mirror: {}\n",
        position(state.unused_position), flag(state.has_foot_ik), flag(*state.writes_defaults),
        flag(state.is_mirrored));
    for (size_t i = 0; i < k_drive_keys.size(); ++i)
      put(out, "  {}Active: {}\n", k_drive_keys[i], flag(state.parameters[i].is_active));
    put(out, "  m_Motion: {}\n  m_Tag: {}\n",
        state.motion ? m_file.reference(*state.motion) : fmt::format("{{fileID: {}}}", m_ids.empty_clip),
        scalar(state.tag));
    for (size_t i = 0; i < k_drive_keys.size(); ++i)
      put(out, "  {}: {}\n", k_drive_keys[i], scalar(state.parameters[i].name));
  }

  void add_transition(const controller::Transition& transition, FileId id) {
    std::string& out = open(id);
    put_object_head(out, transition.timing ? ClassId::state_transition : ClassId::transition, id, transition.name);
    put_list(out, "m_Conditions", transition.clauses.front(), [&](const controller::Condition& condition) {
      constexpr std::array k_modes = {1, 2, 3, 4, 6, 7};
      put(out, "  - m_ConditionMode: {}\n    m_ConditionEvent: {}\n    m_EventTreshold: {}\n",
          k_modes[static_cast<size_t>(condition.comparison)], scalar(condition.parameter), number(condition.threshold));
    });
    const Destination& to = transition.destination;
    put(out,
        "  m_DstStateMachine: {{fileID: {}}}\n  m_DstState: {{fileID: {}}}\n  m_Solo: {}\n  m_Mute: {}\n  m_IsExit: "
        "{}\n  serializedVersion: {}\n",
        to.kind == Destination::Kind::machine ? m_ids.of(to) : 0,
        to.kind == Destination::Kind::state ? m_ids.of(to) : 0, flag(transition.is_solo), flag(transition.is_muted),
        flag(to.kind == Destination::Kind::exit), transition.timing ? 3 : 1);
    if (!transition.timing) return;
    const controller::Timing& timing = *transition.timing;
    put(out, R"(  m_TransitionDuration: {}
  m_TransitionOffset: {}
  m_ExitTime: {}
  m_HasExitTime: {}
  m_HasFixedDuration: {}
  m_InterruptionSource: {}
  m_OrderedInterruption: {}
  m_CanTransitionToSelf: {}
)",
        number(timing.duration), number(timing.offset), number(timing.exit_time), flag(timing.has_exit_time),
        flag(timing.has_fixed_duration), static_cast<int>(timing.interruption), flag(timing.has_ordered_interruption),
        flag(timing.can_go_to_self));
  }

  OutputFile& m_file;
  const controller::Graph& m_graph;
  const FileIds& m_ids;
};

}  // namespace

void put_controller(OutputFile& file, std::string_view name) { ControllerWriter(file).write(name); }

}  // namespace sinew::unity
