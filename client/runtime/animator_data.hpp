#pragma once

#include <algorithm>

#include "client/runtime/internals.hpp"
#include "worker/runtime/animator.hpp"
#include "worker/runtime/timing.hpp"

namespace sinew {

using runtime::Index;
using runtime::k_none;

struct Animator::Data final : runtime::Observer {
  struct Fired {
    const rig::Event* event;
    Index layer;
    float weight;
  };

  Data(Controller played, std::shared_ptr<const runtime::Program> program, const runtime::AnimatorSettings& settings)
      : animator(std::move(program), settings), controller(std::move(played)) {}

  void fired(Index layer, const rig::Event& event, float weight) override { events.push_back({&event, layer, weight}); }

  // More than this needs one update to span many clips' worth of events.
  void make_room_for_events() {
    constexpr size_t k_usual_most = 64;
    events.clear();
    const auto has_events = [](const runtime::Overlay& overlay) {
      return overlay.has_clip() && !overlay.setup().clip->clip().events.empty();
    };
    listens = animator.program().has_events || std::ranges::any_of(animator.overlays(), has_events);
    if (listens) events.reserve(k_usual_most);
  }

  void advance(float seconds) {
    events.clear();
    animator.advance(seconds, listens ? this : nullptr);
  }

  Index parameter(const Key& key) const {
    return key.is_name ? program().find_parameter(key.name) : within(key.number, program().parameters.size());
  }
  Index layer(const Key& key) const {
    return key.is_name ? program().find_layer(key.name) : within(key.number, program().layers.size());
  }
  Index state(const Key& key) const {
    return key.is_name ? program().find_state(key.name) : within(key.number, program().states.size());
  }
  Index slot(int property) const { return within(property, program().layout.size()); }

  runtime::Overlay* overlay(int number) {
    const Index index = within(number, animator.overlays().size());
    return index != k_none && animator.overlays()[index].has_clip() ? &animator.overlays()[index] : nullptr;
  }

  bool set(const Key& key, double value) {
    const Index index = parameter(key);
    if (index != k_none) animator.set(index, value);
    return index != k_none;
  }
  double get(const Key& key) const { return animator.status().value_or(parameter(key), 0); }

  const runtime::Phase& phase(const Key& key) const {
    static constexpr runtime::Phase k_no_phase;
    const Index index = layer(key);
    return index != k_none ? animator.status().phase_of(index) : k_no_phase;
  }

  StateInfo info(const runtime::Clock& clock) const {
    if (clock.state == k_none) return {};
    return {to_number(clock.state), clock.normalised(), seconds_of(animator.status(), clock.state)};
  }

  const runtime::Program& program() const { return animator.program(); }
  static Index within(int number, size_t count) { return static_cast<size_t>(number) < count ? number : k_none; }

  bool listens = false;
  std::vector<Fired> events;
  runtime::Animator animator;
  Controller controller;
};

inline Transform to_public(const rig::Transform& transform) {
  const glm::vec3 t(transform.translation);
  const glm::qua<float> q(transform.rotation);
  const glm::vec3 s(transform.scale);
  return {{t.x, t.y, t.z}, {q.x, q.y, q.z, q.w}, {s.x, s.y, s.z}};
}

inline rig::Vec3 to_vector(const std::array<float, 3>& v) { return {v[0], v[1], v[2]}; }

// The identity, if it is not finite.
inline rig::Transform from_public(const Transform& transform) {
  const auto [x, y, z, w] = transform.rotation;
  const rig::Transform own{to_vector(transform.translation), glm::normalize(rig::Quat(w, x, y, z)),
                           to_vector(transform.scale)};
  return std::isfinite(glm::length(own.translation) + glm::length(own.rotation) + glm::length(own.scale))
             ? own
             : rig::Transform();
}

}  // namespace sinew
