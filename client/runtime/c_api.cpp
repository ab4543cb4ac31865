#include <algorithm>
#include <cmath>

#include "sinew/runtime.h"
#include "sinew/runtime.hpp"

struct SinewController : sinew::Controller {};
struct SinewClip : sinew::Clip {};
struct SinewAnimator : sinew::Animator {
  std::string message;
};

namespace {

// Of a fixed size, so that running out of memory can be reported too.
std::array<char, 4096>& last_error() {
  thread_local std::array<char, 4096> text{};
  return text;
}

// Gives null or 0 if `work` throws.
template <typename Work>
auto guarded(Work work) noexcept -> decltype(work()) try {
  return work();
} catch (const std::exception& fault) {
  std::array<char, 4096>& text = last_error();
  text[std::string_view(fault.what()).copy(text.data(), text.size() - 1)] = '\0';
  return {};
}

template <typename Work>
int32_t succeeds(Work work) noexcept {
  return guarded([&] {
    work();
    return 1;
  });
}

bool has_type(const SinewAnimator& animator, int32_t parameter, sinew::ParameterType type) {
  const sinew::Controller& controller = animator.controller();
  return parameter >= 0 && parameter < controller.parameter_count() && controller.parameter_type(parameter) == type;
}

}  // namespace

const char* sinew_last_error() { return last_error().data(); }

SinewController* sinew_controller_load(const char* path, const char* model) {
  return guarded([&] { return new SinewController{sinew::Controller::load(path, {model != nullptr ? model : ""})}; });
}

void sinew_controller_free(SinewController* controller) { delete controller; }
const char* sinew_controller_warnings(const SinewController* controller) { return controller->warnings().c_str(); }

int32_t sinew_find_parameter(const SinewController* controller, const char* name) {
  return controller->find_parameter(name);
}

int32_t sinew_find_layer(const SinewController* controller, const char* name) { return controller->find_layer(name); }
int32_t sinew_find_state(const SinewController* controller, const char* name) { return controller->find_state(name); }

int32_t sinew_find_joint(const SinewController* controller, const char* name) {
  return guarded([&] { return controller->find_joint(name) + 1; }) - 1;
}

int32_t sinew_find_property(const SinewController* controller, const char* path, const char* property) {
  return guarded([&] { return controller->find_property(path, property) + 1; }) - 1;
}

int32_t sinew_joint_count(const SinewController* controller) { return controller->joint_count(); }

const char* sinew_state_name(const SinewController* controller, int32_t state) {
  return state >= 0 && state < controller->state_count() ? controller->state_name(state).c_str() : nullptr;
}

SinewAnimator* sinew_animator_create(const SinewController* controller, int32_t is_follower) {
  return guarded([&] { return new SinewAnimator{sinew::Animator(*controller, {.follower = is_follower != 0})}; });
}

void sinew_animator_free(SinewAnimator* animator) { delete animator; }

int32_t sinew_reload(SinewAnimator* animator, const SinewController* rebuilt) {
  return succeeds([&] { animator->reload(*rebuilt); });
}

void sinew_set(SinewAnimator* animator, int32_t parameter, double value) {
  const double bounded = std::isnan(value) ? 0 : std::clamp<double>(value, INT32_MIN, INT32_MAX);
  if (has_type(*animator, parameter, sinew::ParameterType::integer)) {
    animator->set_int(parameter, static_cast<int32_t>(bounded));
  } else {
    animator->set_float(parameter, static_cast<float>(bounded));
  }
}

double sinew_get(const SinewAnimator* animator, int32_t parameter) {
  if (has_type(*animator, parameter, sinew::ParameterType::integer)) return animator->get_int(parameter);
  return animator->get_float(parameter);
}

void sinew_set_layer_weight(SinewAnimator* animator, int32_t layer, float weight) {
  animator->set_layer_weight(layer, weight);
}

void sinew_cross_fade(SinewAnimator* animator, int32_t state, float seconds, float normalized_time) {
  animator->cross_fade(state, seconds, normalized_time);
}

int32_t sinew_update(SinewAnimator* animator, float seconds) {
  return succeeds([&] { animator->update(seconds); });
}

SinewState sinew_state(const SinewAnimator* animator, int32_t layer) {
  const sinew::StateInfo current = animator->current_state(layer);
  return {current.state, animator->next_state(layer).state, current.normalized_time,
          animator->transition_progress(layer)};
}

float sinew_property(const SinewAnimator* animator, int32_t property) { return animator->property(property); }

int32_t sinew_write_matrices(const SinewAnimator* animator, float* matrices, size_t joint_count) {
  return succeeds([&] { animator->write_matrices({reinterpret_cast<sinew::Matrix*>(matrices), joint_count}); });
}

void sinew_root(const SinewAnimator* animator, float* root) {
  const sinew::Transform own = animator->root();
  std::ranges::copy(own.rotation, std::ranges::copy(own.translation, root).out);
}

void sinew_set_root(SinewAnimator* animator, const float* root) {
  animator->set_root({{root[0], root[1], root[2]}, {root[3], root[4], root[5], root[6]}});
}

void sinew_enable_chain(SinewAnimator* animator, int32_t chain, int32_t is_enabled) {
  sinew::ChainSettings settings = animator->chain(chain);
  settings.enabled = is_enabled != 0;
  animator->set_chain(chain, settings);
}

void sinew_set_ik_goal(SinewAnimator* animator, int32_t limb, const float* position, float weight) {
  animator->set_ik_goal(limb, {position[0], position[1], position[2]}, weight);
}

void sinew_pause_legs(SinewAnimator* animator, int32_t are_paused) {
  sinew::GaitSettings settings = animator->gait();
  settings.paused = are_paused != 0;
  animator->set_gait(settings);
}

int32_t sinew_event(const SinewAnimator* animator, int32_t number, SinewEvent* event) {
  if (number < 0 || number >= animator->event_count()) return 0;
  const sinew::Event own = animator->event(number);
  *event = {own.function, own.text, own.number, own.integer, own.layer, own.weight};
  return 1;
}

const void* sinew_write_message(SinewAnimator* animator, int32_t is_snapshot, size_t* size) {
  *size = 0;
  return guarded([&] {
    std::string& message = animator->message;
    message.clear();
    is_snapshot != 0 ? animator->write_snapshot(message) : animator->write_changes(message);
    *size = message.size();
    return message.data();
  });
}

int32_t sinew_follow(SinewAnimator* animator, const void* message, size_t size) {
  return succeeds([&] { animator->follow({static_cast<const char*>(message), size}); });
}

SinewClip* sinew_clip_load(const char* path, const char* name) {
  return guarded([&] { return new SinewClip{sinew::Clip::load(path, name != nullptr ? name : "")}; });
}

void sinew_clip_free(SinewClip* clip) { delete clip; }

int32_t sinew_set_overlay(SinewAnimator* animator, int32_t overlay, const SinewClip* clip, const char* const* mask) {
  return succeeds([&] {
    if (clip == nullptr) return static_cast<void>(animator->remove_overlay(overlay));
    sinew::OverlaySettings settings;
    for (; mask != nullptr && *mask != nullptr; ++mask) settings.mask.emplace_back(*mask);
    animator->set_overlay(overlay, *clip, settings);
  });
}

void sinew_control_overlay(SinewAnimator* animator, int32_t overlay, float weight, float speed) {
  sinew::OverlayControls controls = animator->overlay_controls(overlay);
  controls.weight = weight;
  controls.speed = speed;
  animator->set_overlay_controls(overlay, controls);
}
