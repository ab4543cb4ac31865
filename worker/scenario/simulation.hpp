#pragma once

#include <functional>

#include "worker/runtime/animator.hpp"

namespace sinew::scenario {

using runtime::Index;
using runtime::k_none;

struct Happening {
  enum class Kind : uint8_t { transition, event, behaviour };

  Kind kind;
  double time;  // At the end of its update.
  Index layer;
  runtime::Observer::Move move{};  // Of a transition. For a behaviour, `to` is its state.
  rig::Event event;
  float weight = 0;  // Of the event's clip.
  Index behaviour = k_none;
};

// Which states and transitions of a controller have been reached.
struct Visits {
  std::vector<bool> states;
  std::vector<bool> transitions;  // By controller::Transition::written_as.
};

// An animator that keeps the time and remembers what it did. Scenarios, traces and live playback all use one.
class Simulation final : runtime::Observer {
 public:
  static constexpr size_t k_longest_history = 12;

  // A layer's last change of state, as things were just then.
  struct Departure {
    double time = 0;
    Index transition = k_none;
    runtime::Phase phase;
    std::vector<double> values;
  };

  Simulation(std::shared_ptr<const runtime::Program> played, const runtime::AnimatorSettings& settings);

  // Sets `IsLocal`, as VRChat does. That is done already for a controller that is plainly VRChat's.
  void show_role();

  void step(float seconds);

  // Throws InputError.
  void reload(std::shared_ptr<const runtime::Program> rebuilt);

  const runtime::Program& program() const { return animator.program(); }

  runtime::Animator animator;
  double time = 0;
  size_t frames = 0;
  std::vector<Happening> latest;  // Those of the last step.
  std::deque<Happening> history;  // The last few transitions.
  size_t transition_count = 0;
  std::vector<Departure> departures;  // By layer.
  Visits* visits = nullptr;
  std::function<void(const Simulation&)> on_start;  // Before the first step.
  std::function<void(const Simulation&)> on_step;

 private:
  void moved(const Move& move) override;
  void passed(Index transition) override;
  void behaved(Index layer, Index state, Index behaviour) override;
  void fired(Index layer, const rig::Event& event, float weight) override;
};

}  // namespace sinew::scenario
