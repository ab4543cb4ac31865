#include "worker/runtime/mixer.hpp"

#include <algorithm>
#include <utility>

#include "worker/runtime/timing.hpp"
#include "worker/runtime/workspace.hpp"

namespace sinew::runtime {
namespace {

class LayerMixer {
 public:
  LayerMixer(const Status& status, Index layer, Mixer& mixer)
      : m_status(status),
        m_program(*status.program),
        m_index(layer),
        m_layer(m_program.layers[layer]),
        m_mixer(mixer) {}

  void freeze(const Phase& phase) {
    const Mix mix = mix_phase(phase);
    for_each_frozen(mix, [](float* kept, const float* mixed, size_t count) { std::copy_n(mixed, count, kept); });
  }

  // Onto one pose or two.
  void lay_on(float* pose, float* other) {
    const Phase& phase = m_status.phase_of(m_index);
    const auto each = [&](const auto&... source) {
      Laying laying{pose, m_layer.mask != nullptr ? m_layer.mask->passes.data() : m_program.layout.ones.data(),
                    m_status.layers[m_index].weight, m_layer.is_additive};
      lay(source..., laying);
      laying.pose = other;
      if (other != nullptr) lay(source..., laying);
    };
    if (phase.is_in_transition()) return each(m_layer.blocks, mix_phase(phase));
    const Motion& motion = m_status.motion_of(m_index, phase.current.state);
    if (motion.is_tree()) return each(motion.footprint.blocks, mix_tree(motion, phase.current));
    if (const Motion::Node& node = motion.nodes[0]; node.clip != nullptr)
      each(*node.clip, time_of(node, phase.current));
  }

 private:
  double time_of(const Motion::Node& node, const Clock& clock) const {
    const Timeline& timeline = node.clip->timeline;
    return timeline.length *
           wrapped(place_in_clip(m_status, m_program.states[clock.state], node, clock.normalised()), timeline.loops);
  }

  template <typename Copy>
  void for_each_frozen(Mix mix, Copy copy) {
    float* kept = m_mixer.frozen.data() + m_layer.frozen_start;
    for (const Block block : m_layer.blocks) {
      copy(kept, mix.sum + block.slot, size_of(block.kind));
      copy(kept + size_of(block.kind), mix.cover + block.slot, k_block);
      kept += size_of(block.kind) + k_block;
    }
  }

  // Without Write Defaults, a direct tree builds on what is there.
  Mix mix_tree(const Motion& motion, const Clock& clock) {
    const Mix mix = Workspace::of(m_program).tree_mix();
    clear(motion.footprint.blocks, mix);
    for_each_clip(m_status, motion,
                  [&](const Motion::Node& node, float weight) { add(*node.clip, time_of(node, clock), weight, mix); });
    const bool builds_on_pose = motion.is_direct && !m_program.states[clock.state].writes_defaults;
    const float* filler = builds_on_pose ? m_mixer.held.data() : m_mixer.defaults(m_program);
    complete(motion.footprint, m_layer.is_additive ? m_program.layout.neutral.data() : filler, mix);
    return mix;
  }

  Mix mix_phase(const Phase& phase) {
    Workspace& workspace = Workspace::of(m_program);
    const Mix mix = workspace.layer_mix();
    clear(m_layer.blocks, mix);
    if (phase.is_frozen) {
      for_each_frozen(workspace.tree_mix(),
                      [](const float* kept, float* mixed, size_t count) { std::copy_n(kept, count, mixed); });
      add(m_layer.blocks, workspace.tree_mix(), 1 - phase.progress(), mix);
    }
    for_each_state(phase, [&](const Clock& clock, float weight) {
      const Motion& motion = m_status.motion_of(m_index, clock.state);
      if (motion.is_tree()) return add(motion.footprint.blocks, mix_tree(motion, clock), weight, mix);
      if (const Motion::Node& node = motion.nodes[0]; node.clip != nullptr)
        add(*node.clip, time_of(node, clock), weight, mix);
    });
    return mix;
  }

  const Status& m_status;
  const Program& m_program;
  Index m_index;
  const Layer& m_layer;
  Mixer& m_mixer;
};

// One state that writes no defaults keeps all the others from doing so.
bool restores_defaults(const Status& status) {
  if (!status.program->holds_values) return true;
  for (Index layer = 0; layer < status.layers.size(); ++layer) {
    const Phase& phase = status.phase_of(layer);
    for (const Index state : {phase.current.state, phase.next.state}) {
      if (state != k_none && status.layers[layer].weight > 0 && !status.program->states[state].writes_defaults)
        return false;
    }
  }
  return true;
}

}  // namespace

Mixer::Mixer(const Program& program) : held(program.layout.defaults) {
  if (program.holds_values && program.has_additive_layers) shown = held;
  frozen.resize(program.frozen_size);
}

void Mixer::evaluate(const Status& status, bool keeps_apart) {
  const Program& program = *status.program;
  const float* rest = defaults(program);
  if (restores_defaults(status)) {
    for (const auto& [first, end] : program.animated) std::copy(rest + first, rest + end, &held[first]);
  } else if (const Slot first = program.layout.first_parameter; first < held.size()) {
    std::copy(rest + first, rest + held.size(), &held[first]);
  }
  is_apart = false;
  const auto part = [&] {
    if (!std::exchange(is_apart, true)) std::ranges::copy(held, shown.begin());
  };
  for (Index index = 0; index < program.layers.size(); ++index) {
    const Layer& layer = program.layers[index];
    const LayerStatus& source = status.layers[layer.source];
    LayerMixer mixer(status, index, *this);
    if (source.handover.freezes) mixer.freeze(source.earlier);
    if (status.layers[index].weight == 0 || source.phase.current.state == k_none) continue;
    if (layer.is_additive && program.holds_values) part();
    mixer.lay_on(pose(), is_apart && !layer.is_additive ? held.data() : nullptr);
  }
  if (keeps_apart) part();
}

}  // namespace sinew::runtime
