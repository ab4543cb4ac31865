#include "worker/runtime/animator.hpp"

#include <fmt/core.h>

#include "worker/rig/root_motion.hpp"
#include "worker/runtime/behaviours.hpp"
#include "worker/runtime/carry_over.hpp"
#include "worker/runtime/muscles.hpp"
#include "worker/runtime/passage.hpp"
#include "worker/runtime/prefetch.hpp"
#include "worker/runtime/replication.hpp"
#include "worker/runtime/transitions.hpp"
#include "worker/runtime/workspace.hpp"

namespace sinew::runtime {

Animator::Animator(std::shared_ptr<const Program> program, const AnimatorSettings& settings)
    : m_program(std::move(program)), m_status(*m_program), m_mixer(*m_program) {
  m_status.is_follower = settings.is_follower;
  m_status.is_local = settings.is_local;
  m_status.random = (settings.seed + 1) * 0x9E3779B97F4A7C15U;  // Neighbouring seeds must not start alike.
  Workspace::of(*m_program);
  if (!m_program->effects) return;
  effects.emplace(*m_program->effects);
  m_mixer.shown.resize(m_mixer.held.size());
  prepare_thread(*m_program->effects);
}

void Animator::set(Index parameter, double value) {
  if (!m_status.is_follower && !m_program->parameters[parameter].is_animated) m_status.store(parameter, value);
}

void Animator::set_layer_weight(Index layer, float weight) {
  if (m_status.is_follower) return;
  m_status.set_weight(layer, weight);
  m_status.layers[layer].fade = {};
}

void Animator::play(const Request& request) {
  if (m_status.is_follower) return;
  const float duration = request.duration > 0 ? std::min(request.duration, static_cast<float>(k_largest_float)) : 0;
  m_status.layers[m_program->states[request.state].layer].request = {request.state, duration, request.offset};
}

void Animator::set_default(Slot slot, float value) {
  if (m_mixer.own_defaults.empty()) m_mixer.own_defaults = m_program->layout.defaults;
  m_mixer.held[slot] = m_mixer.own_defaults[slot] = std::isfinite(value) ? value : 0;
}

void Animator::advance(float seconds, Observer* observer) {
  const Program& program = *m_program;
  m_seconds = seconds = seconds > 0 ? std::min(seconds, k_longest_update) : 0;
  if (m_status.has_fades) run_fades(m_status, seconds);
  for (Index layer = 0; layer < program.layers.size(); ++layer) {
    if (program.layers[layer].source == layer) run_layer(m_status, layer, seconds, observer);
  }
  if (m_status.has_entered) {
    clear_consumed_triggers(m_status);
    run_behaviours(m_status, observer);
  }

  if (program.has_root_motion || !m_overlays.empty() || (observer != nullptr && program.has_events)) {
    m_root_step = review_update(m_status, observer);
    for (size_t i = 0; i < m_overlays.size(); ++i) {
      if (m_overlays[i].has_clip())
        m_overlays[i].advance(m_status, seconds, overlay_scales, m_root_step,
                              static_cast<Index>(program.layers.size() + i), observer);
    }
    root = rig::compose(root, m_root_step);
    root.rotation = glm::normalize(root.rotation);
  }

  m_mixer.evaluate(m_status, !m_overlays.empty() || !m_steps.empty() || effects);
  for (const Overlay& overlay : m_overlays) {
    if (overlay.has_clip()) overlay.lay_on(program, overlay_scales, m_mixer.pose());
  }
  for (const auto& [parameter, slot] : program.layout.parameters) m_status.store(parameter, pose()[slot]);
}

void Animator::prefetch() const {
  prefetch_bytes(m_status.values.data(), 1);
  for (const LayerStatus& layer : m_status.layers) prefetch_bytes(&layer, offsetof(LayerStatus, earlier));
  prefetch_bytes(m_mixer.held.data(), m_mixer.held.size() * sizeof(float));
  prefetch_bytes(m_mixer.shown.data(), m_mixer.shown.size() * sizeof(float));
  if (effects) prefetch_bytes(effects->chains.data(), effects->chains.size() * sizeof(float));
}

void Animator::add_step(PoseStep step) {
  m_mixer.shown.resize(m_mixer.held.size());
  m_steps.push_back(std::move(step));
}

void Animator::run_steps(bool are_before_effects) {
  for (const PoseStep& step : m_steps) {
    if (step.is_before_effects == are_before_effects) step.run(m_mixer.pose(), m_program->layout.parents, m_seconds);
  }
}

void Animator::finish(std::span<Animator* const> animators) {
  const Program& program = animators.front()->program();
  if (program.layout.fit) {
    std::array<float*, rig::k_most_lanes> poses{};
    for (size_t i = 0; i < animators.size(); ++i) poses[i] = animators[i]->m_mixer.pose();
    pose_bones(program, std::span(poses).first(animators.size()));
  }
  for (Animator* animator : animators) animator->run_steps(true);
  if (program.effects) {
    std::array<procedural::Actor, rig::k_most_lanes> actors;
    const rig::Quat& upright = program.effects->upright;
    for (size_t i = 0; i < animators.size(); ++i) {
      Animator& own = *animators[i];
      actors[i] = {&*own.effects,
                   own.m_mixer.pose(),
                   {upright * own.root.translation, upright * own.root.rotation * rig::inverse(upright)},
                   own.m_seconds * rig::k_step_rate};
    }
    step(*program.effects, std::span(actors).first(animators.size()));
  }
  for (Animator* animator : animators) animator->run_steps(false);
}

void Animator::reload(std::shared_ptr<const Program> program) {
  Animator fresh(std::move(program));
  carry_over(m_status, fresh.m_status);
  carry_over(*m_program, m_mixer, *fresh.m_program, fresh.m_mixer);
  if (effects && fresh.effects) carry_over(*m_program->effects, *effects, *fresh.m_program->effects, *fresh.effects);
  for (const PoseStep& step : m_steps) fresh.add_step(step);
  fresh.root = root;
  fresh.overlay_scales = overlay_scales;
  fresh.m_overlays = m_overlays;
  for (size_t i = 0; i < m_overlays.size(); ++i) fresh.set_overlay(i, m_overlays[i].setup());
  *this = std::move(fresh);
}

void Animator::write_changes(std::string& out) { runtime::write_changes(m_status, out); }
void Animator::write_snapshot(std::string& out) const { runtime::write_snapshot(m_status, m_mixer, out); }

void Animator::follow(std::string_view message) {
  if (!m_status.is_follower) throw InputError("message-invalid", {}, "only a follower takes an authority's messages");
  read_message(message, m_status, m_mixer);
}

void Animator::set_overlay(size_t number, OverlaySetup setup) {
  constexpr size_t k_most_overlays = 64;
  if (number >= k_most_overlays)
    throw InputError("limit", {}, fmt::format("an animator may have {} overlays", k_most_overlays));
  const bool is_same_clip = number < m_overlays.size() && m_overlays[number].setup().clip == setup.clip;
  Overlay overlay = is_same_clip ? m_overlays[number] : Overlay();
  if (!is_same_clip && setup.clip) {
    overlay.controls.wrap = setup.clip->clip().playback.wrap;
    overlay.controls.cycle_offset = static_cast<float>(setup.clip->clip().playback.cycle_offset);
  }
  overlay.set_up(m_program, std::move(setup));
  m_mixer.shown.resize(m_mixer.held.size());
  m_overlays.resize(std::max(m_overlays.size(), number + 1));
  m_overlays[number] = std::move(overlay);
}

}  // namespace sinew::runtime
