#include "worker/runtime/carry_over.hpp"

#include <algorithm>

namespace sinew::runtime {
namespace {

// A state that moved to another machine is still known by its own name.
Index counterpart(const Program& old, Index state, const Program& program, Index layer) {
  if (state == k_none) return k_none;
  const Index same = program.find_state(old.state_name(state), layer);
  return same != k_none ? same : program.find_state(old.graph.states[state].name, layer);
}

// The running transition decides what can interrupt it.
Index counterpart_transition(const Program& old, const Phase& before, const Program& program, Index layer,
                             const Phase& phase) {
  if (before.transition == k_none) return k_none;
  const std::string destination = describe(old.graph, old.transitions[before.transition].destination);
  const std::vector<Index>& any_state = old.layers[old.states[before.current.state].layer].any_state_transitions;
  const bool is_any_state = std::ranges::count(any_state, before.transition) > 0;
  for (const Index index :
       is_any_state ? program.layers[layer].any_state_transitions : program.states[phase.current.state].transitions) {
    if (describe(program.graph, program.transitions[index].destination) == destination) return index;
  }
  return k_none;
}

Phase carried_phase(const Program& old, const Phase& before, const Program& program, Index layer) {
  Phase phase = before;
  phase.current.state = counterpart(old, before.current.state, program, layer);
  phase.next.state = counterpart(old, before.next.state, program, layer);
  if (phase.current.state == k_none || phase.next.state == k_none) return {phase.heading()};
  phase.transition = counterpart_transition(old, before, program, layer, phase);
  phase.is_frozen = false;
  return phase;
}

// Until the next update, which may come after the next draw.
void show_last_pose(const Layout& before, const Mixer& old, const Layout& layout, Mixer& fresh) {
  fresh.shown = fresh.held;
  fresh.is_apart = true;
  for (size_t joint = 0; joint < before.parents.size(); ++joint) {
    const int same = layout.find_joint(before.figure.paths[joint]);
    for (Slot plane = 0; plane < k_joint_group && same != rig::k_no_joint; plane += k_block)
      fresh.shown[translation_slot(same) + plane] = old.pose()[translation_slot(joint) + plane];
  }
}

}  // namespace

void carry_over(const Status& old, Status& fresh) {
  const Program& before = *old.program;
  const Program& program = *fresh.program;
  const Status untouched(before);
  for (Index i = 0; i < old.values.size(); ++i) {
    const Index same = program.find_parameter(before.graph.parameters[i].name);
    if (same != k_none && old.values[i] != untouched.values[i]) fresh.store(same, old.values[i]);
  }
  for (Index i = 0; i < old.layers.size(); ++i) {
    const Index layer = program.find_layer(before.graph.layers[i].name);
    if (layer == k_none) continue;
    const LayerStatus& was = old.layers[i];
    LayerStatus& own = fresh.layers[layer];
    if (was.weight != untouched.layers[i].weight) fresh.set_weight(layer, was.weight);
    if (was.fade.state != k_none) {
      own.fade = was.fade;
      own.fade.state = program.find_state(before.graph.layers[before.states[was.fade.state].layer].name + "/" +
                                          before.state_name(was.fade.state));
      if (own.fade.state == k_none) fresh.set_weight(layer, was.fade.goal);
      fresh.has_fades = true;
    }
    if (program.layers[layer].source != layer) continue;
    own.phase = carried_phase(before, was.phase, program, layer);
    own.request = {counterpart(before, was.request.state, program, layer), was.request.duration, was.request.offset};
    own.has_changed_phase = true;
  }
  fresh.random = old.random;
  fresh.is_local = old.is_local;
  fresh.is_follower = old.is_follower;
}

void carry_over(const Program& old_program, const Mixer& old, const Program& program, Mixer& fresh) {
  const Layout& before = old_program.layout;
  const Layout& layout = program.layout;
  std::vector<bool> is_animated(layout.size());
  for (const auto& [first, end] : program.animated)
    std::fill(is_animated.begin() + first, is_animated.begin() + end, true);
  if (!old.own_defaults.empty()) fresh.own_defaults = layout.defaults;
  const auto carry = [&](Slot from, Slot to) {
    if (old.defaults(old_program)[from] != before.defaults[from])
      fresh.held[to] = fresh.own_defaults[to] = old.own_defaults[from];
    if (is_animated[to] && old.held[from] != before.defaults[from]) fresh.held[to] = old.held[from];
  };
  for (size_t joint = 0; joint < before.parents.size(); ++joint) {
    const int same = layout.find_joint(before.figure.paths[joint]);
    for (Slot plane = 0; plane < k_joint_group && same != rig::k_no_joint; plane += k_block)
      carry(translation_slot(joint) + plane, translation_slot(same) + plane);
  }
  for (size_t curve = 0; curve < humanoid::k_curve_slots && before.has_muscles && layout.has_muscles; ++curve)
    carry(before.curve_slot(curve), layout.curve_slot(curve));
  for (const humanoid::Side side : humanoid::k_sides) {
    if (before.has_muscles && layout.has_muscles) carry(before.foot_ik_slot(side), layout.foot_ik_slot(side));
  }
  for (const auto& [property, channel] : before.channels) {
    const auto same = layout.channels.find(property);
    if (same == layout.channels.end() || same->second.holds_objects != channel.holds_objects) continue;
    if (!channel.holds_objects) {
      carry(channel.slot, same->second.slot);
    } else if (const auto object = static_cast<size_t>(old.held[channel.slot]);
               object - 1 < old_program.graph.assets.size()) {
      const std::vector<controller::Asset>& assets = program.graph.assets;
      const auto asset =
          std::ranges::find_if(assets, [&](const auto& own) { return own.is(old_program.graph.assets[object - 1]); });
      if (asset != assets.end()) fresh.held[same->second.slot] = static_cast<float>(asset - assets.begin() + 1);
    }
  }
  show_last_pose(before, old, layout, fresh);
}

void carry_over(const procedural::Plan& old_plan, const procedural::State& old, const procedural::Plan& plan,
                procedural::State& fresh) {
  if (old_plan.turned != plan.turned || old_plan.state_starts != plan.state_starts ||
      old_plan.gait.legs.size() != plan.gait.legs.size() || old_plan.reaches.size() != plan.reaches.size())
    return;
  fresh = old;
  for (size_t i = 0; i < plan.chains.size(); ++i) {
    if (old.tuning(old_plan, i) == old_plan.chains[i].tuning) fresh.tune(plan, i, plan.chains[i].tuning);
  }
  for (size_t i = 0; i < plan.reaches.size(); ++i) {
    if (old.goals[i] == old_plan.reaches[i].goal) fresh.goals[i] = plan.reaches[i].goal;
  }
  if (old.stride.tuning == old_plan.gait.tuning) fresh.stride.tuning = plan.gait.tuning;
}

}  // namespace sinew::runtime
