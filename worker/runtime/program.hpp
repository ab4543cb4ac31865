#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "worker/controller/vrchat.hpp"
#include "worker/procedural/effects.hpp"
#include "worker/runtime/blend_weights.hpp"
#include "worker/runtime/clip.hpp"
#include "worker/runtime/masks.hpp"

// A controller made ready to play. It never changes, so any number of animators and threads can share it. Its
// parameters, layers, machines, states, transitions and behaviours have the indices that they have in its graph.
namespace sinew::runtime {

// A state's clip, or its tree with those inside it unfolded.
struct Motion {
  struct Node {
    const Clip* clip = nullptr;  // Null for a tree, and for a child with no motion.
    const Tree* tree = nullptr;
    Index first_child = 0;
    float speed = 1;  // With those of the trees above it, as is the offset.
    float cycle_offset = 0;
  };

  std::vector<Node> nodes;  // The first is the root, and a tree's children lie together after it.
  Footprint footprint;
  float length = 1;  // Seconds, unless it is a tree.
  bool loops = false;
  bool is_direct = false;

  bool is_tree() const { return nodes.size() > 1; }
};

struct Condition {
  Index parameter;  // k_none if it is missing or of the wrong type; the condition then never holds.
  controller::Comparison comparison;
  float threshold;
};

struct Transition {
  std::vector<Condition> conditions;
  controller::Destination destination;
  controller::Timing timing;
};

struct State {
  std::vector<Index> transitions;  // Like every such list here, without those that cannot be taken.
  Index machine = 0;
  Index layer = 0;
  Index ordinal = 0;  // Within its layer.
  float speed = 1;
  float cycle_offset = 0;
  std::array<Index, 4> parameters{};  // By controller::Drive; k_none unless active.
  bool is_mirrored = false;
  bool writes_defaults = false;

  Index parameter(controller::Drive drive) const { return parameters[static_cast<size_t>(drive)]; }
};

struct Machine {
  std::vector<Index> entry_transitions;
  std::vector<Index> exit_transitions;
  Index parent = k_none;
  Index default_state = k_none;
};

// What a layer plays in a state.
struct Role {
  std::array<const Motion*, 2> motions{};  // As it is, and mirrored.
  std::vector<Index> behaviours;
};

struct Layer {
  Index source = 0;  // The layer whose states it follows: itself, unless it is synced.
  Index machine = 0;
  std::vector<Index> any_state_transitions;
  std::vector<Role> roles;           // By the states' ordinals.
  std::vector<Index> synced_layers;  // Those that follow it.
  const Mask* mask = nullptr;
  float weight = 1;
  bool is_additive = false;
  bool affects_timing = false;
  std::vector<Block> blocks;  // All that it can animate.
  size_t frozen_start = 0;    // Of its part of an animator's frozen poses.
};

// An entry of a VRChat driver.
struct Change {
  controller::vrchat::Change kind;
  Index target;
  Index source;
  double value;
  std::array<double, 2> range;  // Of a random number, or of a copy's result.
  double chance;
  std::optional<std::array<double, 2>> source_range;
};

struct Behaviour {
  std::vector<Change> changes;
  bool is_local_only = false;
  Index layer = k_none;  // Whose weight it controls.
  float goal = 0;
  float duration = 0;
};

struct Parameter {
  controller::ParameterType type;
  bool is_animated = false;  // Then nothing else can set it.
  bool is_synced = false;    // By VRChat, which limits its range.
};

class LooseClip;

// Clips of models that stand in for some of a graph's, by their indices.
using Takes = std::map<Index, std::shared_ptr<const LooseClip>>;

struct ProgramSettings {
  Figure figure;
  size_t playable = 1;  // Which of VRChat's controllers this is, for layer controls; 1 is FX.
  std::function<procedural::Effects(const Figure&)> effects;  // Is given the figure with all its joints.
  Takes takes;
};

class Program {
 public:
  // The graph is lowered. Its clips hold their curves, and a motion that is still an asset plays nothing. Throws
  // InputError.
  Program(controller::Graph lowered, ProgramSettings settings);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  // k_none if there is none.
  Index find_parameter(std::string_view name) const;
  Index find_layer(std::string_view name) const;

  // By its name, or that with machines or the layer before it: `Base/Air/Falling`. The closest matches, in order.
  std::span<const Index> find_states(std::string_view name) const;
  Index find_state(std::string_view name, Index layer = k_none) const;

  std::string state_name(Index state) const { return path_of(graph, graph.states[state]); }

  controller::Graph graph;  // For names and origins. It has lost its curves.
  Layout layout;
  std::optional<procedural::Plan> effects;
  std::vector<Parameter> parameters;
  std::vector<Layer> layers;
  std::vector<Machine> machines;
  std::vector<State> states;
  std::vector<Transition> transitions;
  std::vector<Behaviour> behaviours;
  std::vector<std::pair<Slot, Slot>> animated;  // The ranges of slots that any layer can change.
  size_t frozen_size = 0;
  size_t most_nodes = 1;
  bool holds_values = false;  // Some state does not write defaults.
  bool has_additive_layers = false;
  bool has_root_motion = false;
  bool has_events = false;
  uint32_t fingerprint = 0;  // Of what an authority and its followers must agree on.

  // What the layers point to.
  std::deque<Clip> clips;
  std::deque<Tree> trees;
  std::deque<Motion> motions;
  std::map<Index, Mask> masks;

 private:
  void add_transitions();
  void add_machines_and_states();
  void add_behaviours(size_t playable);
  void add_layers(const Takes& takes);
  void measure();
  void index_names();

  struct TextHash {
    using is_transparent = void;
    size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
  };
  template <typename Value>
  using ByName = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

  ByName<Index> m_parameter_names;
  ByName<std::vector<Index>> m_state_names;
};

}  // namespace sinew::runtime
