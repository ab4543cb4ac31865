#pragma once

#include "worker/runtime/loose_clip.hpp"
#include "worker/runtime/status.hpp"

namespace sinew::runtime {

// Lets one of the controller's states start, time, fade and end an overlay.
struct StateLink {
  enum class Timing : uint8_t {
    automatic,  // As the state if their lengths are within 2%, and otherwise as the clip.
    clip,
    state,
  };
  enum class Exit : uint8_t {
    none,
    cross_fade,  // To `target`, a state, once.
    trigger,     // Sets `target` once a cycle.
  };

  std::string state;
  Timing timing = Timing::automatic;
  Exit exit = Exit::none;
  std::string target;
  float fade = 0.25F;              // Seconds.
  std::optional<float> lead_time;  // Seconds before the clip's end. By default the fade's, or 0 for a trigger.
};

// Changing one of these needs the clip to be fitted again.
struct OverlaySetup {
  std::shared_ptr<const LooseClip> clip;
  std::vector<std::string> mask;  // As for `named_mask`; empty for none.
  bool is_additive = false;
  rig::Interpolation interpolation = rig::Interpolation::linear;
  std::optional<StateLink> link;
};

// These can change on any frame.
struct OverlayControls {
  float weight = 1;
  float speed = 1;
  bool advances = true;  // Otherwise only its state or `seek` moves it.
  rig::Wrap wrap = rig::Wrap::once;
  float cycle_offset = 0;
};

struct OverlayScales {
  rig::Vec3 position{1};  // Of the body.
  rig::Vec3 root{1};      // Of its travel.
};

// A loose clip that plays over a controller.
class Overlay {
 public:
  // Throws InputError, and then changes nothing. Keeps the time and the controls.
  void set_up(const std::shared_ptr<const Program>& program, OverlaySetup setup);

  const OverlaySetup& setup() const { return m_setup; }
  bool has_clip() const { return m_clip != nullptr; }
  double time() const { return m_time; }  // Seconds, counting laps.
  float weight() const { return (controls.weight > 0 ? std::min(controls.weight, 1.0F) : 0) * m_state_weight; }

  // The next update plays the way there, with its root motion and events.
  void seek(double time);

  // Jumps there.
  void rewind(double time);

  // After the state machines have run. Puts its root motion over `root`.
  void advance(Status& status, float seconds, const OverlayScales& scales, rig::Transform& root, Index number,
               Observer* observer);

  void lay_on(const Program& program, const OverlayScales& scales, float* pose) const;

  OverlayControls controls;

 private:
  void follow_state(Status& status, float seconds);
  double place_at(double time) const;
  double share_at(double place) const;

  OverlaySetup m_setup;
  std::shared_ptr<const Clip> m_clip;
  std::optional<Mask> m_mask;
  Index m_state = k_none;
  Index m_target = k_none;
  std::optional<std::array<Slot, 3>> m_body;  // The position that is scaled.
  double m_time = 0;
  double m_played = 0;  // The time up to which root motion and events are done.
  bool m_has_jumped = true;
  bool m_is_sought = false;
  float m_state_weight = 1;
  float m_frozen_weight = 0;
  double m_exits = 0;  // Since its state was entered.
};

}  // namespace sinew::runtime
