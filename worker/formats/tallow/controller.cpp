#include "worker/formats/tallow/controller.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/controller/lowering.hpp"

namespace sinew::tallow {
namespace {

using controller::Destination;
using controller::Index;
using controller::k_none;
using controller::Link;
using controller::stored_number;

class ControllerWriter {
 public:
  ControllerWriter(const controller::Graph& graph, const ControllerContext& context, Diagnostics& faults)
      : m_graph(graph), m_context(context), m_faults(faults) {}

  std::string write() {
    m_text = "controller 1\n";
    for (const controller::Parameter& parameter : m_graph.parameters) {
      if (!parameter.is_in_animator) continue;
      m_parameters.emplace(parameter.name, m_parameters.size());
      m_text += fmt::format("parameter {} {} {}\n", quoted(parameter.name, parameter.origin),
                            static_cast<int>(parameter.type), stored_number(parameter.default_value()));
    }
    for (const controller::Layer& layer : m_graph.layers) write_layer(layer);
    for (const controller::Behaviour& behaviour : m_graph.behaviours) refuse_if(true, behaviour.origin, "behaviours");
    for (const controller::State& state : m_graph.states) write_state(state);
    if (!m_graph.layers.empty()) m_text += fmt::format("default {}\n", start_of(m_graph.layers[0]));
    for (const controller::Layer& layer : m_graph.layers)
      write_transitions(k_none, layer.machine, m_graph.machines[layer.machine].any_state_transitions);
    for (Index i = 0; i < m_graph.states.size(); ++i)
      write_transitions(i, m_graph.states[i].machine, m_graph.states[i].transitions);
    return std::move(m_text);
  }

 private:
  void refuse_if(bool is_used, const Location& origin, std::string_view what, std::string hint = {}) {
    if (is_used)
      m_faults.push_back(error("not-in-tallow", origin, fmt::format("Tallow has no {}", what), std::move(hint)));
  }

  std::string quoted(const std::string& name, const Location& origin) {
    refuse_if(name != printable(name) || name.find_first_of("\"\\") != std::string::npos, origin,
              "way to write a quote, backslash or control character in a name");
    return '"' + name + '"';
  }

  int64_t parameter(const std::string& name, const Location& origin) {
    const auto entry = m_parameters.find(name);
    refuse_if(entry == m_parameters.end(), origin,
              fmt::format("way to use `{}`, which is not a parameter", shorten(name)));
    return entry == m_parameters.end() ? -1 : static_cast<int64_t>(entry->second);
  }

  int64_t start_of(const controller::Layer& layer) const {
    const Index first = default_state(m_graph, m_graph.machines[layer.machine]);
    return first == k_none ? -1 : int64_t{first};
  }

  // Tallow names a bone for all that is below it.
  std::string mask_of(const controller::Layer& layer) {
    if (layer.mask.kind == Link::Kind::nothing) return {};
    if (layer.mask.kind == Link::Kind::asset || m_context.avatar == nullptr) {
      refuse_if(true, layer.origin, "mask but a list of bones",
                "make the mask with aac.mask, and name the model with aac.avatar");
      return {};
    }
    const controller::Mask& mask = m_graph.masks[layer.mask.index];
    if (mask.paths.empty() && mask.passes_transforms) return {};
    std::set<std::string_view> enabled;
    for (const auto& [path, is_on] : mask.paths) {
      if (is_on && !path.empty()) enabled.insert(path);
    }
    refuse_if(enabled.empty(), mask.origin, "mask without transforms");
    std::vector<std::string> tops;
    for (const std::string_view path : enabled) {
      if (!enabled.contains(folder_of(path))) tops.emplace_back(name_of(path));
    }
    const auto is_left_out = [&](const auto& object) {
      return !enabled.contains(object.first) &&
             (enabled.contains(folder_of(object.first)) || std::ranges::count(tops, name_of(object.first)) > 0);
    };
    if (const auto missing = std::ranges::find_if(m_context.avatar->objects, is_left_out);
        missing != m_context.avatar->objects.end()) {
      refuse_if(true, mask.origin, fmt::format("mask that can leave out `{}`", shorten(missing->first, 200)),
                "a bone in its masks takes all that is below it");
    }
    return join(tops, ";");
  }

  void write_layer(const controller::Layer& layer) {
    const controller::Machine& root = m_graph.machines[layer.machine];
    const bool is_base = &layer == m_graph.layers.data();
    refuse_if(layer.synced_to.has_value(), layer.origin, "synced layers");
    refuse_if(!root.entry_transitions.empty(), layer.origin, "Entry transitions at the start of a layer",
              "put them in a sub-machine");
    m_text += fmt::format("layer {} {} {} {} {}\n", quoted(layer.name, layer.origin),
                          stored_number(is_base ? 1 : layer.weight), layer.is_additive && !is_base ? 1 : 0,
                          quoted(mask_of(layer), layer.origin), start_of(layer));
  }

  ClipUse find_clip(const Link& motion, const Location& origin) {
    refuse_if(motion.kind == Link::Kind::blend_tree, origin, "blend trees within blend trees");
    return motion.kind == Link::Kind::nothing || motion.kind == Link::Kind::blend_tree
               ? ClipUse()
               : m_context.find_clip(motion, origin);
  }

  // Returns the tree's records, and whether its clips loop.
  std::pair<std::string, bool> tree_records(const controller::BlendTree& tree) {
    const bool is_1d = tree.type == controller::BlendType::simple_1d;
    if (!is_1d && tree.type != controller::BlendType::freeform_cartesian_2d) {
      refuse_if(true, tree.origin,
                fmt::format("blend tree of the type {}", controller::k_blend_names[static_cast<size_t>(*tree.type)]));
      return {};
    }
    const int64_t x = parameter(tree.parameters[0], tree.origin);
    std::string text =
        fmt::format("blend {} {} {}\n", is_1d ? 0 : 1, x, is_1d ? -1 : parameter(tree.parameters[1], tree.origin));
    std::set<bool> loops;
    for (const controller::BlendChild& child : tree.children) {
      refuse_if(child.speed != 1 || child.cycle_offset != 0 || child.is_mirrored, child.origin,
                "speed, offset or mirror for one child of a tree");
      const ClipUse clip = find_clip(child.motion, child.origin);
      if (!clip.name.empty()) loops.insert(clip.loops);
      text += fmt::format("motion {} {} {} {}\n", quoted(clip.name, child.origin), stored_number(child.threshold),
                          stored_number(child.position[0]), stored_number(child.position[1]));
    }
    refuse_if(loops.size() > 1, tree.origin, "blend tree in which only some clips loop");
    return {text, loops.contains(true)};
  }

  void write_state(const controller::State& state) {
    refuse_if(std::ranges::any_of(state.parameters, &controller::DrivingParameter::is_active), state.origin,
              "parameters for a state's speed, time, offset or mirror");
    refuse_if(state.cycle_offset != 0 || state.is_mirrored || state.has_foot_ik, state.origin,
              "cycle offset, mirror or foot IK in a state");
    Link motion = state.motion.value_or(Link());
    ClipUse clip;
    std::string tree;
    if (motion.kind == Link::Kind::blend_tree) {
      std::tie(tree, clip.loops) = tree_records(m_graph.blend_trees[motion.index]);
    } else {
      clip = find_clip(motion, state.origin);
    }
    const controller::Machine& machine = m_graph.machines[state.machine];
    const std::string name = quoted(path_of(m_graph, state), state.origin);
    m_text +=
        fmt::format("state {} {} {} {} {} {} {}\n{}", name, quoted(clip.name, state.origin), stored_number(state.speed),
                    clip.loops ? 1 : 0, stored_number(state.position[0] + machine.position[0]),
                    stored_number(state.position[1] + machine.position[1]), machine.layer, tree);
  }

  std::vector<const controller::Transition*> live(const std::vector<Index>& list) const {
    std::vector<const controller::Transition*> transitions;
    for (const Index index : enabled_transitions(m_graph, list)) transitions.push_back(&m_graph.transitions[index]);
    return transitions;
  }

  void write_transitions(Index from, Index machine, const std::vector<Index>& list) {
    for (const controller::Transition* transition : live(list)) {
      const controller::Timing& timing = *transition->timing;
      if (!timing.has_exit_time && transition->clauses[0].empty()) continue;
      refuse_if(timing.offset != 0, transition->origin, "offset in a transition");
      refuse_if(!timing.has_fixed_duration && timing.duration != 0, transition->origin,
                "duration as a share of a clip");
      refuse_if(timing.interruption != controller::Interruption::none && timing.duration != 0, transition->origin,
                "interruption");
      refuse_if(from == k_none && timing.can_go_to_self, transition->origin,
                "setting for Any State to restart a state");
      refuse_if(from == k_none && transition->destination.kind == Destination::Kind::exit, transition->origin,
                "Exit from Any State");
      follow({from, *transition}, transition->destination, machine, transition->clauses[0], 0);
    }
  }

  struct Start {
    Index state;  // k_none for Any State.
    const controller::Transition& transition;
  };

  // The first route whose conditions hold is taken, so each becomes a transition, in order. `machine` is the one whose
  // Exit `to` can be.
  void follow(const Start& start, Destination to, Index machine, const controller::Clause& conditions, size_t depth) {
    if (depth > 4 * controller::k_deepest_machine || ++m_steps > 2 * controller::k_most_transitions) {
      throw InputError("limit", start.transition.origin,
                       "the routes from this transition go round in a circle, or are too many to flatten");
    }
    if (to.kind == Destination::Kind::state && to.index != k_none) write_route(start, to.index, conditions);
    if (to.kind != Destination::Kind::machine && to.kind != Destination::Kind::exit) return;
    const bool is_entry = to.kind == Destination::Kind::machine || !m_graph.machines[machine].parent;
    const Index node = to.kind == Destination::Kind::machine ? to.index : machine;
    const Index holder = is_entry ? node : *m_graph.machines[node].parent;
    for (const controller::Transition* next :
         live(is_entry ? m_graph.machines[node].entry_transitions : m_graph.machines[node].transitions)) {
      controller::Clause all = conditions;
      all.insert(all.end(), next->clauses[0].begin(), next->clauses[0].end());
      follow(start, next->destination, holder, all, depth + 1);
      if (next->clauses[0].empty()) return;
    }
    follow(start, {Destination::Kind::state, default_state(m_graph, m_graph.machines[holder])}, holder, conditions,
           depth + 1);
  }

  void write_route(const Start& start, Index to, const controller::Clause& conditions) {
    const controller::Timing& timing = *start.transition.timing;
    m_text += fmt::format("transition {} {} {} {} {} {}\n", start.state == k_none ? -1 : int64_t{start.state}, to,
                          stored_number(timing.duration), timing.has_exit_time ? 1 : 0, stored_number(timing.exit_time),
                          start.transition.layer);
    for (const controller::Condition& condition : conditions) {
      m_text += fmt::format("condition {} {} {}\n", parameter(condition.parameter, start.transition.origin),
                            static_cast<int>(condition.comparison), stored_number(condition.threshold));
    }
    m_steps += conditions.size() / 8;
  }

  const controller::Graph& m_graph;
  const ControllerContext& m_context;
  Diagnostics& m_faults;
  std::unordered_map<std::string, size_t> m_parameters;
  std::string m_text;
  size_t m_steps = 0;
};

}  // namespace

std::string write_controller(const controller::Graph& graph, const ControllerContext& context, Diagnostics& faults) {
  return ControllerWriter(graph, context, faults).write();
}

}  // namespace sinew::tallow
