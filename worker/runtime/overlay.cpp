#include "worker/runtime/overlay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "worker/base/text.hpp"
#include "worker/runtime/passage.hpp"
#include "worker/runtime/timing.hpp"
#include "worker/runtime/workspace.hpp"

namespace sinew::runtime {
namespace {

Index required(Index index, std::string_view kind, const std::string& name) {
  if (index != k_none) return index;
  throw InputError("unknown-name", {}, fmt::format("the controller has no {} `{}`", kind, shorten(name)));
}

double bounded_time(double time) { return std::isnan(time) ? 0 : std::clamp(time, -k_largest_float, k_largest_float); }

}  // namespace

void Overlay::set_up(const std::shared_ptr<const Program>& program, OverlaySetup setup) {
  Overlay changed = *this;
  changed.m_clip = setup.clip ? setup.clip->fit(program, setup.is_additive, setup.interpolation) : nullptr;
  changed.m_mask = setup.mask.empty() ? std::nullopt : std::optional(named_mask(program->layout, setup.mask));
  changed.m_body = setup.clip ? setup.clip->body_on(program->layout) : std::nullopt;
  changed.m_state = changed.m_target = k_none;
  changed.m_state_weight = setup.link ? 0 : 1;
  if (const std::optional<StateLink>& link = setup.link) {
    changed.m_state = required(program->find_state(link->state), "state", link->state);
    if (link->exit == StateLink::Exit::trigger)
      changed.m_target = required(program->find_parameter(link->target), "parameter", link->target);
    if (link->exit == StateLink::Exit::cross_fade)
      changed.m_target =
          required(program->find_state(link->target, program->states[changed.m_state].layer), "state", link->target);
    if (m_setup.link) changed.m_state_weight = m_state_weight;
  }
  changed.m_setup = std::move(setup);
  *this = std::move(changed);
}

void Overlay::seek(double time) {
  m_time = bounded_time(time);
  m_is_sought = true;
}

void Overlay::rewind(double time) {
  m_played = m_time = bounded_time(time);
  m_has_jumped = true;
}

double Overlay::place_at(double time) const {
  const bool repeats = controls.wrap == rig::Wrap::loop || controls.wrap == rig::Wrap::ping_pong;
  return bounded_time(time / m_clip->timeline.duration() + (repeats ? controls.cycle_offset : 0));
}

double Overlay::share_at(double place) const {
  if (controls.wrap != rig::Wrap::ping_pong) return wrapped(place, controls.wrap == rig::Wrap::loop);
  return 1 - std::abs(2 * wrapped(place / 2, true) - 1);
}

void Overlay::follow_state(Status& status, float seconds) {
  const StateLink& link = *m_setup.link;
  const Index layer = status.program->states[m_state].layer;
  const Phase& phase = status.layers[layer].phase;
  if (status.layers[layer].handover.freezes) m_frozen_weight = m_state_weight;
  m_state_weight = phase.is_frozen ? m_frozen_weight * (1 - phase.progress()) : 0;
  const Clock* clock = nullptr;
  for_each_state(phase, [&](const Clock& own, float weight) {
    if (own.state != m_state) return;
    m_state_weight += weight;
    clock = &own;
  });
  if (clock == nullptr) return;

  const double length = m_clip->timeline.duration();
  const double state_length = seconds_of(status, m_state);
  const bool is_state_driven =
      link.timing == StateLink::Timing::state ||
      (link.timing == StateLink::Timing::automatic && std::abs(state_length - length) <= 0.02 * length);
  if (clock->is_new) {
    rewind(is_state_driven ? clock->normalised_before() * length : 0);
    m_exits = 0;
  }
  if (is_state_driven) {
    m_time = clock->normalised() * length;
  } else if (controls.advances) {
    m_time = bounded_time(m_time + seconds * controls.speed);
  }

  if (link.exit == StateLink::Exit::none || status.is_follower || phase.heading().state != m_state) return;
  const bool fades = link.exit == StateLink::Exit::cross_fade;
  const double pace = is_state_driven ? length / state_length : std::abs(controls.speed);
  const double cycles =
      std::floor((std::abs(m_time) + pace * link.lead_time.value_or(fades ? link.fade : 0)) / length + 1e-6);
  if (!(cycles > m_exits) || (m_exits > 0 && (fades || controls.wrap == rig::Wrap::once))) return;
  m_exits = cycles;
  if (fades) {
    status.layers[layer].request = {m_target, link.fade};
  } else {
    status.store(m_target, 1);
  }
}

void Overlay::advance(Status& status, float seconds, const OverlayScales& scales, rig::Transform& root, Index number,
                      Observer* observer) {
  if (m_setup.link) {
    follow_state(status, seconds);
  } else if (controls.advances && !m_is_sought) {
    m_time = bounded_time(m_time + seconds * controls.speed);
  }
  m_is_sought = false;
  Stretch stretch{place_at(std::exchange(m_played, m_time)), place_at(m_time), controls.wrap == rig::Wrap::loop,
                  std::exchange(m_has_jumped, false)};
  if (weight() == 0) return;
  Stretch rest = stretch;
  if (controls.wrap == rig::Wrap::ping_pong) {
    // An update that turns round has two stretches.
    const double turn = std::max(std::floor(std::max(stretch.from, stretch.to)), std::min(stretch.from, stretch.to));
    const double middle = share_at(turn == std::floor(turn) ? turn : stretch.from);
    stretch = {share_at(stretch.from), share_at(stretch.to), false, stretch.includes_start};
    if (observer != nullptr)
      fire_events(m_clip->timeline, {stretch.from, middle, false, stretch.includes_start}, number, weight(), *observer);
    rest = {middle, stretch.to, false, false};
  }
  if (observer != nullptr) fire_events(m_clip->timeline, rest, number, weight(), *observer);
  if (m_setup.is_additive || (m_mask && !m_mask->passes_root_motion)) return;
  rig::Transform step = travel(m_clip->timeline, stretch);
  step.translation *= scales.root;
  TravelMix mix;
  mix.add(step, 1);
  root = mix.over(root, weight());
}

void Overlay::lay_on(const Program& program, const OverlayScales& scales, float* pose) const {
  if (weight() == 0) return;
  const Mix mix = Workspace::of(program).layer_mix();
  clear(m_clip->footprint.blocks, mix);
  add(*m_clip, m_clip->timeline.length * share_at(place_at(m_time)), 1, mix);
  for (int c = 0; m_body && c < 3; ++c) mix.sum[(*m_body)[c]] *= static_cast<float>(scales.position[c]);
  lay(m_clip->footprint.blocks, mix,
      {pose, m_mask ? m_mask->passes.data() : program.layout.ones.data(), weight(), m_setup.is_additive});
}

}  // namespace sinew::runtime
