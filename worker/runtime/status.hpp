#pragma once

#include "worker/runtime/program.hpp"

// Where one animator's state machines are. Its pose follows from this.
namespace sinew::runtime {

// How far a state has played, in lengths of its motion.
struct Clock {
  Index state = k_none;
  // Unity adds up single precision, and exit times depend on that. Whole laps move out before it grows coarse.
  float time = 0;
  float previous = 0;  // Before the last update.
  int32_t laps = 0;
  double reversed = 0;       // Twice the way that it has gone backwards.
  double tested = 0;         // Exit times up to this distance have had their chance.
  bool is_new = false;       // The last update entered the state.
  bool is_untested = false;  // The last update did not try the state's transitions.

  double normalised() const { return static_cast<double>(laps) + time; }
  double normalised_before() const { return static_cast<double>(laps) + previous; }
  double distance() const { return normalised() + reversed; }
};

// One state, or a transition between two.
struct Phase {
  Clock current;
  Clock next;
  Index transition = k_none;  // Also while a program's own cross-fade runs.
  float elapsed = 0;          // Seconds.
  float duration = 0;
  bool is_frozen = false;  // The fade is from the still pose that an interruption left.

  bool is_in_transition() const { return next.state != k_none; }
  float progress() const { return is_in_transition() ? std::min(elapsed / duration, 1.0F) : 0; }
  const Clock& heading() const { return is_in_transition() ? next : current; }
  bool plays(Index state) const { return (current.state == state && !is_frozen) || next.state == state; }
};

// What a change of phase leaves for the rest of its update to do.
struct Handover {
  bool freezes = false;  // The earlier phase's pose is to be kept.
  float share = 0;       // Of the update, which the earlier state played before a transition that took no time.
};

// From Play or CrossFade, for the next update.
struct Request {
  Index state = k_none;
  float duration = 0;
  float offset = 0;
};

// From one of VRChat's layer controls.
struct Fade {
  Index state = k_none;  // That started it.
  float goal = 0;
  float seconds_left = 0;
};

// A synced layer uses only the weight and the fade.
struct LayerStatus {
  Phase phase;
  float weight = 1;
  Handover handover;
  Request request;
  Fade fade;
  bool has_changed_phase = false;  // These two since the followers were last told.
  bool has_changed_weight = false;
  bool has_incoming = false;
  std::array<Index, 2> entered{k_none, k_none};  // In this update.

  Phase earlier;   // Before the change.
  Phase incoming;  // From the authority, for the next update.
  Handover incoming_handover;
};

struct ParameterStatus {
  bool has_changed = false;
  bool is_consumed = false;
};

struct Status {
  explicit Status(const Program& played);

  // As the parameter's type holds it.
  void store(Index parameter, double value);
  void set_weight(Index layer, float weight);

  double value_or(Index parameter, double fallback) const { return parameter == k_none ? fallback : values[parameter]; }
  const Phase& phase_of(Index layer) const { return layers[program->layers[layer].source].phase; }

  const Motion& motion_of(Index layer, Index state) const {
    const State& own = program->states[state];
    const bool is_mirrored = value_or(own.parameter(controller::Drive::mirror), 0) != 0;
    return *program->layers[layer].roles[own.ordinal].motions[is_mirrored ? 1 : 0];
  }

  const Program* program;
  std::vector<LayerStatus> layers;
  std::vector<double> values;  // Of the parameters.
  std::vector<ParameterStatus> parameters;
  uint64_t random = 0;
  bool is_local = true;  // For VRChat: this is the wearer's own copy.
  bool is_follower = false;
  bool has_consumed = false;
  bool has_entered = false;
  bool has_fades = false;
};

// A rule of Unity's that is not known, on which a transition depended.
enum class Assumption : uint8_t { late_exit_time, own_clock, parent_default, shared_trigger, interruption };
using Assumptions = std::bitset<5>;

// Is told what happens during an update. It may look at the animator, but not change it or update another.
class Observer {
 public:
  struct Move {
    Index layer;
    Index from;  // k_none at the start.
    Index to;
    Index transition;  // k_none at the start, on a follower, and for a program's own request.
    float duration;
    Assumptions assumptions;
  };

  virtual ~Observer() = default;
  virtual void moved(const Move& /*move*/) {}
  virtual void passed(Index /*transition*/) {}  // Also each one from Entry or from a machine.
  virtual void behaved(Index /*layer*/, Index /*state*/, Index /*behaviour*/) {}
  virtual void fired(Index /*layer*/, const rig::Event& /*event*/, float /*weight*/) {}
};

}  // namespace sinew::runtime
