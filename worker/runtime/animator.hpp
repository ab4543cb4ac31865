#pragma once

#include "worker/procedural/stepper.hpp"
#include "worker/runtime/mixer.hpp"
#include "worker/runtime/overlay.hpp"

namespace sinew::runtime {

struct AnimatorSettings {
  bool is_follower = false;
  bool is_local = true;
  uint64_t seed = 0;  // For drivers.
};

// A program's own change to a flat pose, given each joint's parent and the update's seconds. Later frames do not build
// on it.
struct PoseStep {
  std::function<void(float*, std::span<const int>, float)> run;
  bool is_before_effects = false;
};

// One character. Used by one thread at a time. Indices must be in range, and nothing but setting it up allocates.
class Animator {
 public:
  static constexpr float k_longest_update = 3600;  // Seconds.

  explicit Animator(std::shared_ptr<const Program> program, const AnimatorSettings& settings = {});

  const Program& program() const { return *m_program; }
  const std::shared_ptr<const Program>& shared_program() const { return m_program; }
  const Status& status() const { return m_status; }

  // A follower ignores these three. A parameter that clips animate ignores the first.
  void set(Index parameter, double value);
  void set_layer_weight(Index layer, float weight);
  void play(const Request& request);  // In the next update.

  // What a property has when nothing animates it.
  void set_default(Slot slot, float value);

  // `seconds` is limited to between 0 and k_longest_update.
  void update(float seconds, Observer* observer = nullptr) {
    advance(seconds, observer);
    Animator* self = this;
    finish({&self, 1});
  }

  // An update in two halves, so that up to rig::k_most_lanes animators of one program can share the second: muscles,
  // effects and steps.
  void advance(float seconds, Observer* observer);
  static void finish(std::span<Animator* const> animators);

  void add_step(PoseStep step);
  std::optional<procedural::State> effects;  // If the program has some.

  // Starts to load what the next update needs. A large crowd is not in the processor's cache.
  void prefetch() const;

  const float* pose() const { return m_mixer.pose(); }
  void matrices(float* out) const { to_matrices(pose(), m_program->layout.parents, out); }

  // The object's travel in the last update, as seen from where it was, and all its travel so far.
  const rig::Transform& root_step() const { return m_root_step; }
  rig::Transform root;

  // Takes a rebuilt controller. Throws InputError if an overlay no longer fits, and then changes nothing.
  void reload(std::shared_ptr<const Program> program);

  void write_changes(std::string& out);
  void write_snapshot(std::string& out) const;
  void follow(std::string_view message);

  // Overlays apply in the order of their numbers, after the layers. Their events come from layer count plus number.
  // Throws InputError. A new clip starts at 0, with its own wrap mode and offset.
  void set_overlay(size_t number, OverlaySetup setup);
  std::span<Overlay> overlays() { return m_overlays; }
  std::span<const Overlay> overlays() const { return m_overlays; }
  OverlayScales overlay_scales;

 private:
  void run_steps(bool are_before_effects);

  std::shared_ptr<const Program> m_program;
  Status m_status;
  Mixer m_mixer;
  std::vector<Overlay> m_overlays;
  rig::Transform m_root_step;
  std::vector<PoseStep> m_steps;
  float m_seconds = 0;  // Of the last update.
};

}  // namespace sinew::runtime
