// Plays Animator Controllers without an engine. docs/library.md is the guide.
//
// Transforms are in the model's own space and unit: for glTF and FBX, right-handed with Y up, in metres. Properties and
// muscles have Unity's values.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace sinew {

// `what` gives the file, the place and the cause, as the command line would print them.
class Error : public std::runtime_error {
 public:
  Error(std::string code, const std::string& text);
  ~Error() override;
  const std::string& code() const { return m_code; }  // Listed in docs/diagnostics.md.

 private:
  std::string m_code;
};

inline constexpr int k_missing = -1;

// A name, or the number that a Controller gives for it, which saves the search. It does not own the name.
struct Key {
  // NOLINTBEGIN(google-explicit-constructor): so that a call takes either
  Key(int known) : number(known) {}
  Key(std::string_view text) : name(text), is_name(true) {}
  Key(const char* text) : Key(std::string_view(text)) {}
  Key(const std::string& text) : Key(std::string_view(text)) {}
  // NOLINTEND(google-explicit-constructor)

  std::string_view name;
  int number = k_missing;
  bool is_name = false;
};

struct Transform {
  std::array<float, 3> translation{};
  std::array<float, 4> rotation{0, 0, 0, 1};  // x, y, z, w.
  std::array<float, 3> scale{1, 1, 1};
};

// Row by row. It takes a column vector from a joint's space to the model's, so the translation is at 3, 7 and 11.
using Matrix = std::array<float, 16>;

enum class ParameterType : uint8_t { floating, integer, boolean, trigger };

struct LoadOptions {
  std::string model;            // The file with the skeleton. By default the one that the controller names, if any.
  std::string override_name;    // One of a script's override controllers.
  std::string playable = "fx";  // Which of VRChat's controllers this is, for layer controls.

  // Procedural motion, over a script's own: each a flag's name and value, such as {"bone_chain", "Tail1:Tail4"}.
  std::vector<std::pair<std::string, std::string>> effects;
};

// Never changes, so threads can share it. A copy is cheap.
class Controller {
 public:
  // From a script, a .controller or an .overrideController, with the clips and masks that it refers to. A model gives a
  // state for each of its clips. Throws Error.
  static Controller load(const std::string& path, const LoadOptions& options = {});

  const std::string& warnings() const;

  // Each gives k_missing if there is none. A state's name may start with machines or the layer: "Base/Air/Falling". A
  // joint's is a name, a path or one of Unity's human bones.
  int find_parameter(std::string_view name) const;
  int find_layer(std::string_view name) const;
  int find_state(std::string_view name, int layer = k_missing) const;
  int find_joint(std::string_view name) const;
  int find_property(std::string_view path, std::string_view property) const;
  int find_muscle(std::string_view name) const;  // Read it as a property.

  int parameter_count() const;
  int layer_count() const;
  int state_count() const;
  int joint_count() const;

  // Each throws std::out_of_range.
  const std::string& parameter_name(int parameter) const;
  ParameterType parameter_type(int parameter) const;
  const std::string& layer_name(int layer) const;
  const std::string& state_name(int state) const;  // From its layer's root machine.
  const std::string& joint_name(int joint) const;
  int joint_parent(int joint) const;  // An earlier joint, or k_missing.

  // The path or GUID that an object property's value stands for; empty for none.
  std::string object_name(float value) const;

  struct Data;

 private:
  friend class Animator;
  explicit Controller(std::shared_ptr<const Data> data) : m_data(std::move(data)) {}
  std::shared_ptr<const Data> m_data;
};

// A clip to lay over a controller. Never changes, so threads can share it. A copy is cheap.
class Clip {
 public:
  // From a packed clip or any model. The name can be left out if the file has one clip. Throws Error.
  static Clip load(const std::string& path, const std::string& name = {});

  const std::string& name() const;
  double length() const;  // Seconds.

  struct Data;

 private:
  friend class Animator;
  explicit Clip(std::shared_ptr<const Data> data) : m_data(std::move(data)) {}
  std::shared_ptr<const Data> m_data;
};

enum class Wrap : uint8_t { once, loop, ping_pong, clamp };
enum class Interpolation : uint8_t { step, linear, cubic };

// Lets one of the controller's states start, time, fade and end an overlay.
struct StateLink {
  enum class Timing : uint8_t {
    automatic,     // As the state if their lengths are within 2%, and otherwise as the clip.
    clip_driven,   // At the clip's own pace.
    state_driven,  // Stretched to the state.
  };
  enum class Exit : uint8_t {
    none,
    cross_fade,  // To the state `target`, once.
    trigger,     // Sets the trigger `target`, once a cycle.
  };

  std::string state;
  Timing timing = Timing::automatic;
  Exit exit = Exit::none;
  std::string target;
  float fade = 0.25F;              // Seconds.
  std::optional<float> lead_time;  // Seconds before the clip's end. By default the fade's, or 0 for a trigger.
};

// What is absent is as the clip has it.
struct OverlaySettings {
  std::vector<std::string> mask;  // Body parts, and joints with all below them. Empty for everything.
  std::optional<bool> additive;
  std::optional<Interpolation> interpolation;
  std::optional<StateLink> link;
};

struct OverlayControls {
  float weight = 1;
  float speed = 1;
  bool advances = true;  // Otherwise only its state or `seek_overlay` moves it.
  Wrap wrap = Wrap::once;
  float cycle_offset = 0;
};

struct StateInfo {
  int state = k_missing;
  double normalized_time = 0;  // Its whole part counts the loops.
  float length = 0;            // Seconds, at its present speed.
};

// Its texts last until the animator is next updated, reloaded or given an overlay.
struct Event {
  const char* function;
  const char* text;
  float number;
  int32_t integer;
  int layer;     // Overlays count on from the controller's layers.
  float weight;  // Of its clip.
};

// Each from 0 to 1. docs/procedural.md says what they do.
struct ChainSettings {
  float inertia = 0;
  float damping = 0;
  float elasticity = 0;
  float stiffness = 0;
  bool enabled = false;
};

struct GaitSettings {
  float step_threshold = 0;
  float step_variation = 0;
  float step_time = 0;
  float step_height = 0;
  bool paused = false;  // The feet then go along with the body.
};

// What a step of your own works on. A joint that is out of range is ignored.
class Pose {
 public:
  int joint_count() const { return static_cast<int>(m_parents.size()); }
  Transform local_transform(int joint) const;
  void set_local_transform(int joint, const Transform& transform);
  Matrix matrix(int joint) const;

 private:
  friend class Animator;
  Pose(float* values, std::span<const int> parents) : m_values(values), m_parents(parents) {}
  float* m_values;
  std::span<const int> m_parents;
};

enum class StepOrder : uint8_t { before_effects, after_effects };

// Two bones and their goal, all in one space.
struct TwoBones {
  std::array<float, 3> upper{};  // The three joints.
  std::array<float, 3> middle{};
  std::array<float, 3> end{};
  std::array<float, 3> goal{};
  std::array<float, 3> pole{};  // The direction that the middle is to point in; zero leaves it.
  std::array<float, 3> bend{};  // The direction that the middle goes in, if the limb is straight now.
  float weight = 1;
  float softness = 0;
};

// To be applied from the left to those joints' rotations in that space.
struct TwoBoneTurns {
  std::array<float, 4> upper;
  std::array<float, 4> middle;
};

// The solver of the effects, by itself. Throws std::length_error if there are fewer turns than limbs.
void solve_two_bones(std::span<const TwoBones> limbs, std::span<TwoBoneTurns> turns);

struct AnimatorOptions {
  bool follower = false;  // It decides nothing, and is driven by `follow`.
  bool local = true;      // For VRChat's drivers: this is the wearer's own copy.
  uint64_t seed = 0;      // For random drivers.
};

// One character, for one thread at a time.
//
// A call with a name or number that the controller lacks does nothing, and returns false or zero. Only the calls that
// say so throw, and only those and the writing of messages allocate. One that has been moved from can only be assigned
// to or destroyed.
class Animator {
 public:
  explicit Animator(const Controller& controller, const AnimatorOptions& options = {});
  Animator(const Animator& other);
  Animator(Animator&& other) noexcept;
  Animator& operator=(Animator other) noexcept;
  ~Animator();

  const Controller& controller() const;

  // The value is converted to the parameter's type. A follower, and a parameter that clips animate, ignore these.
  bool set_float(Key parameter, float value);
  bool set_int(Key parameter, int32_t value);
  bool set_bool(Key parameter, bool value);
  bool set_trigger(Key parameter) { return set_bool(parameter, true); }
  bool reset_trigger(Key parameter) { return set_bool(parameter, false); }
  float get_float(Key parameter) const;
  int32_t get_int(Key parameter) const;
  bool get_bool(Key parameter) const;

  bool set_layer_weight(Key layer, float weight);
  float layer_weight(Key layer) const;

  // These take effect in the next update.
  bool play(Key state, float normalized_time = 0) { return cross_fade(state, 0, normalized_time); }
  bool cross_fade(Key state, float seconds, float normalized_time = 0);

  StateInfo current_state(Key layer = 0) const;  // None before the first update.
  StateInfo next_state(Key layer = 0) const;     // None outside a transition.
  bool is_in_transition(Key layer = 0) const { return next_state(layer).state != k_missing; }
  float transition_progress(Key layer = 0) const;

  // From 0 to 3600 seconds.
  void update(float seconds);

  // Faster than one by one, above all where humanoids or effects of one controller lie together. If there are matrices,
  // each animator's follow the last one's; throws std::length_error if they are too few, and then updates nothing.
  static void update(std::span<Animator> animators, float seconds, std::span<Matrix> matrices = {});

  // One a joint. Throws std::length_error if they are too few.
  void write_matrices(std::span<Matrix> matrices) const;
  Transform local_transform(int joint) const;
  float property(int property) const;
  bool set_default(int property, float value);  // What it has when nothing animates it.

  // Those of the last update, in order of layer and then of time.
  int event_count() const;
  Event event(int number) const;  // Throws std::out_of_range.

  // The object's travel in the last update, as seen from where it was, and the sum of all its travel.
  Transform root_motion() const;
  Transform root() const;
  void set_root(const Transform& root);

  // Goes on in a rebuilt controller, whose numbers may differ. Throws Error if an overlay no longer fits, and then
  // changes nothing.
  void reload(const Controller& rebuilt);

  // After an update, an authority appends what has changed, which is usually nothing; or all that a newcomer needs.
  void write_changes(std::string& message);
  void write_snapshot(std::string& message) const;

  // Before the update that it was written after; a snapshot, after it. Throws Error, and then changes nothing.
  void follow(std::string_view message);

  // Overlays, numbered from 0 to 63, apply in that order after the layers. A new clip starts at 0, with new controls.
  // Throws Error, and then changes nothing.
  void set_overlay(int overlay, const Clip& clip, const OverlaySettings& settings = {});
  bool remove_overlay(int overlay);
  OverlayControls overlay_controls(int overlay) const;
  bool set_overlay_controls(int overlay, const OverlayControls& controls);
  double overlay_time(int overlay) const;         // Seconds, counting loops.
  bool seek_overlay(int overlay, double time);    // The next update plays the way there, with root motion and events.
  bool rewind_overlay(int overlay, double time);  // Jumps there, with neither.

  // By axis, for all overlays: of the body's position, and of root motion.
  void set_overlay_scales(const std::array<float, 3>& position, const std::array<float, 3>& root);

  // Effects are numbered in the order that they were given, with a VRM's own chains first. They move in the world where
  // `root` has the character.
  ChainSettings chain(int chain) const;
  bool set_chain(int chain, const ChainSettings& settings);
  bool set_ik_goal(int limb, const std::array<float, 3>& position, float weight = 1);
  GaitSettings gait() const;
  bool set_gait(const GaitSettings& settings);
  float overreach() const;  // How far a leg fell short of its planted foot in the last update.

  // Runs in each update, once the pose is computed, with the update's seconds. It must not call this animator, or
  // update another. Allocates.
  void add_step(std::function<void(Pose&, float)> step, StepOrder order = StepOrder::after_effects);

  struct Data;

 private:
  std::unique_ptr<Data> m_data;
};

}  // namespace sinew
#pragma GCC visibility pop
