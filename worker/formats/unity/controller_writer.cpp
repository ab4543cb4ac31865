#include "worker/formats/unity/controller_writer.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "worker/controller/lowering.hpp"
#include "worker/formats/unity/clip_text.hpp"
#include "worker/formats/unity/file_ids.hpp"
#include "worker/formats/unity/stored_clip.hpp"

namespace sinew::unity {
namespace {

using controller::Index;

constexpr FileId k_controller_id = main_file_id(ClassId::animator_controller);

// The grid is that of Animator As Code.
std::string position(controller::GridPosition cell) {
  return fmt::format("{{x: {}, y: {}, z: 0}}", int64_t{cell.x} * 250, int64_t{cell.y} * 70);
}

class ControllerWriter {
 public:
  ControllerWriter(const controller::Graph& graph, const ControllerSettings& settings)
      : m_graph(graph), m_settings(settings), m_ids(graph) {
    for (const controller::BlendTree& tree : graph.blend_trees) {
      const auto is_direct = [&](const controller::BlendChild& child) { return plays_direct_tree(child.motion); };
      m_holds_direct_tree.push_back(tree.type == controller::BlendType::direct ||
                                    std::ranges::any_of(tree.children, is_direct));
    }
  }

  void add_clips(Sources& sources, Diagnostics& diagnostics) {
    for (Index i = 0; i < m_graph.clips.size(); ++i) {
      try {
        add_clip(m_graph.clips[i], m_ids.clips[i], sources);
      } catch (const InputError& fault) {
        diagnostics.push_back(fault.diagnostic());
      }
    }
    // With Write Defaults off, a state with no motion would overwrite lower layers, so it plays a clip that animates
    // an object which is not there.
    if (std::ranges::any_of(m_graph.states, [](const controller::State& state) { return !state.motion; })) {
      const controller::Curve nothing{"_ignored", "m_IsActive", {{0, 0}, {1.0 / 3600, 0}}};
      add_clip({.name = "(empty)", .curves = {nothing}}, m_ids.empty_clip, sources);
    }
  }

  void write(std::string_view name, ByteSink& sink) {
    add_controller(name);
    for (Index i = 0; i < m_graph.blend_trees.size(); ++i) add_tree(m_graph.blend_trees[i], m_ids.blend_trees[i]);
    for (Index i = 0; i < m_graph.machines.size(); ++i) add_machine(m_graph.machines[i], m_ids.machines[i]);
    for (Index i = 0; i < m_graph.states.size(); ++i) add_state(m_graph.states[i], m_ids.states[i]);
    for (Index i = 0; i < m_graph.transitions.size(); ++i) add_transition(m_graph.transitions[i], m_ids.transitions[i]);

    std::string text(k_file_header);
    for (const auto& [id, object] : m_objects) text += object;
    sink.write(text);
  }

 private:
  std::string& open(FileId id) {
    std::string& out = m_objects[id];
    out.reserve(768);
    return out;
  }

  bool plays_direct_tree(const controller::Motion& motion) const {
    return motion.kind == controller::Motion::Kind::blend_tree && m_holds_direct_tree[motion.index];
  }

  std::string parameter_name(std::optional<Index> index) const {
    return index ? scalar(m_graph.parameters[*index].name) : "Blend";
  }

  void put_transitions(std::string& out, std::string_view key, const std::vector<Index>& list) const {
    put_list(out, key, list, [&](Index index) { put(out, "  - {{fileID: {}}}\n", m_ids.transitions[index]); });
  }

  void add_clip(const controller::Clip& clip, FileId id, Sources& sources) {
    std::string& out = open(id);
    const std::string name = m_graph.asset_key.value + clip.name;
    if (!clip.source.empty()) return put_stored_clip(out, clip, id, name, sources);
    put_clip_head(out, id, name);
    out.append(k_no_transform_curves).append(clip.curves.empty() ? "  m_FloatCurves: []\n" : "  m_FloatCurves:\n");
    for (const controller::Curve& curve : clip.curves) put_curve(out, curve);
    put_clip_tail(out, {.duration = clip.curves.empty() ? 1 : duration_of(clip),
                        .playback = {.wrap = clip.looping.value_or(false) ? rig::Wrap::loop : rig::Wrap::once,
                                     .root = k_importer_root}});
  }

  void add_controller(std::string_view name) {
    std::string& out = open(k_controller_id);
    put_object_head(out, ClassId::animator_controller, k_controller_id, name);
    out += "  serializedVersion: 5\n";
    put_list(out, "m_AnimatorParameters", m_graph.parameters, [&](const controller::Parameter& parameter) {
      constexpr std::array k_types = {1, 3, 4};
      std::array<double, 3> defaults{};
      defaults[static_cast<size_t>(parameter.type)] = parameter.default_value;
      put(out, R"(  - m_Name: {}
    m_Type: {}
    m_DefaultFloat: {}
    m_DefaultInt: {}
    m_DefaultBool: {}
    m_Controller: {{fileID: {}}}
)",
          scalar(parameter.name), k_types[static_cast<size_t>(parameter.type)], number(defaults[0]),
          static_cast<int32_t>(defaults[1]), flag(defaults[2] != 0), k_controller_id);
    });
    put_list(out, "m_AnimatorLayers", m_graph.layers, [&](Index root) {
      put(out, R"(  - serializedVersion: 5
    m_Name: {}
    m_StateMachine: {{fileID: {}}}
    m_Mask: {{fileID: 0}}
    m_Motions: []
    m_Behaviours: []
    m_BlendingMode: 0
    m_SyncedLayerIndex: -1
    m_DefaultWeight: 1
    m_IKPass: 0
    m_SyncedLayerAffectsTiming: 0
    m_Controller: {{fileID: {}}}
)",
          scalar(m_graph.machines[root].name), m_ids.machines[root], k_controller_id);
    });
  }

  void add_tree(const controller::BlendTree& tree, FileId id) {
    std::string& out = open(id);
    put_object_head(out, ClassId::blend_tree, id, m_graph.asset_key.value + tree.name);
    const bool is_1d = tree.type == controller::BlendType::simple_1d;
    put_list(out, "m_Childs", tree.children, [&](const controller::BlendChild& child) {
      const double x = child.x.value_or(0);
      put(out, R"(  - serializedVersion: 2
    m_Motion: {{fileID: {}}}
    m_Threshold: {}
    m_Position: {{x: {}, y: {}}}
    m_TimeScale: 1
    m_CycleOffset: 0
    m_DirectBlendParameter: {}
    m_Mirror: 0
)",
          m_ids.of(child.motion), number(is_1d ? x : 0), number(is_1d ? 0 : x), number(child.y.value_or(0)),
          parameter_name(child.weight));
    });
    const auto axis = [&](size_t i) {
      return parameter_name(i < tree.parameters.size() ? std::optional(tree.parameters[i]) : std::nullopt);
    };
    const bool has_range = is_1d && !tree.children.empty();
    put(out, R"(  m_BlendParameter: {}
  m_BlendParameterY: {}
  m_MinThreshold: {}
  m_MaxThreshold: {}
  m_UseAutomaticThresholds: {}
  m_NormalizedBlendValues: 0
  m_BlendType: {}
)",
        axis(0), axis(1), number(has_range ? tree.children.front().x.value_or(0) : 0),
        number(has_range ? tree.children.back().x.value_or(0) : 1), flag(tree.has_automatic_thresholds),
        static_cast<int>(tree.type.value_or(controller::BlendType::direct)));
  }

  // A machine with only sub-machines starts in the first state below it.
  FileId default_state(const controller::Machine& machine) const {
    if (!machine.states.empty()) return m_ids.states[machine.states.front()];
    for (const Index child : machine.machines) {
      if (const FileId state = default_state(m_graph.machines[child]); state != 0) return state;
    }
    return 0;
  }

  void add_machine(const controller::Machine& machine, FileId id) {
    std::string& out = open(id);
    put_object_head(out, ClassId::state_machine, id, controller::unity_name(machine.name), 6);
    const auto put_child = [&](std::string_view key, FileId child, controller::GridPosition cell) {
      put(out, "  - serializedVersion: 1\n    {}: {{fileID: {}}}\n    m_Position: {}\n", key, child, position(cell));
    };
    put_list(out, "m_ChildStates", machine.states,
             [&](Index i) { put_child("m_State", m_ids.states[i], m_graph.states[i].position); });
    put_list(out, "m_ChildStateMachines", machine.machines,
             [&](Index i) { put_child("m_StateMachine", m_ids.machines[i], m_graph.machines[i].position); });
    put_transitions(out, "m_AnyStateTransitions", machine.any_state_transitions);
    put(out, R"(  m_EntryTransitions: []
  m_StateMachineTransitions: {{}}
  m_StateMachineBehaviours: []
  m_AnyStatePosition: {}
  m_EntryPosition: {}
  m_ExitPosition: {}
  m_ParentStateMachinePosition: {}
  m_DefaultState: {{fileID: {}}}
)",
        position({0, 7}), position({0, -1}), position({7, -1}), position({3, -1}), default_state(machine));
  }

  void add_state(const controller::State& state, FileId id) {
    std::string& out = open(id);
    put_object_head(out, ClassId::state, id, controller::unity_name(state.name), 6);
    out += "  m_Speed: 1\n  m_CycleOffset: 0\n";
    put_transitions(out, "m_Transitions", state.transitions);
    put(out, R"(  m_StateMachineBehaviours: []
  m_Position: {{x: 50, y: 50, z: 0}}
  m_IKOnFeet: 0
  m_WriteDefaultValues: {}
  m_Mirror: 0
  m_SpeedParameterActive: 0
  m_MirrorParameterActive: 0
  m_CycleOffsetParameterActive: 0
  m_TimeParameterActive: 0
  m_Motion: {{fileID: {}}}
)",
        flag(m_settings.writes_defaults || (state.motion && plays_direct_tree(*state.motion))),
        state.motion ? m_ids.of(*state.motion) : m_ids.empty_clip);
    out += "  m_Tag: \n  m_SpeedParameter: \n  m_MirrorParameter: \n  m_CycleOffsetParameter: \n  m_TimeParameter: \n";
  }

  void add_transition(const controller::Transition& transition, FileId id) {
    std::string& out = open(id);
    put_object_head(out, ClassId::state_transition, id, "");
    put_list(out, "m_Conditions", transition.conditions, [&](const controller::Condition& condition) {
      constexpr std::array k_modes = {1, 2, 3, 4, 6, 7};
      put(out, "  - m_ConditionMode: {}\n    m_ConditionEvent: {}\n    m_EventTreshold: {}\n",
          k_modes[static_cast<size_t>(condition.comparison)], parameter_name(condition.parameter),
          number(condition.threshold));
    });
    put(out, R"(  m_DstStateMachine: {{fileID: 0}}
  m_DstState: {{fileID: {}}}
  m_Solo: 0
  m_Mute: 0
  m_IsExit: 0
  serializedVersion: 3
  m_TransitionDuration: {}
  m_TransitionOffset: 0
  m_ExitTime: {}
  m_HasExitTime: {}
  m_HasFixedDuration: 1
  m_InterruptionSource: {}
  m_OrderedInterruption: {}
  m_CanTransitionToSelf: {}
)",
        m_ids.states[transition.destination], number(transition.duration), number(transition.exit_time),
        flag(transition.has_exit_time), flag(transition.has_source_interruption),
        flag(transition.has_ordered_interruption), flag(transition.can_go_to_self));
  }

  const controller::Graph& m_graph;
  const ControllerSettings& m_settings;
  FileIds m_ids;
  std::vector<bool> m_holds_direct_tree;
  std::map<FileId, std::string> m_objects;  // Unity orders them by id.
};

}  // namespace

void write_controller(controller::Graph graph, std::string_view name, const ControllerSettings& settings,
                      Sources& sources, ByteSink& sink, Diagnostics& diagnostics) {
  const controller::Graph lowered = controller::lower_for_unity(std::move(graph));
  ControllerWriter writer(lowered, settings);
  writer.add_clips(sources, diagnostics);
  if (!has_errors(diagnostics)) writer.write(name, sink);
}

void check_stored_clips(const controller::Graph& graph, Sources& sources, Diagnostics& diagnostics) {
  const controller::Graph only_clips{.clips = graph.clips};
  const ControllerSettings settings;
  ControllerWriter(only_clips, settings).add_clips(sources, diagnostics);
}

}  // namespace sinew::unity
