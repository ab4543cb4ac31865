#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "worker/base/diagnostic.hpp"

// An Animator Controller. Its parts lie in flat lists in the order they were declared, and refer to each other by
// index. Each keeps its `origin`, so that a fault found later is reported where the user made it.
namespace sinew::controller {

using Index = uint32_t;

enum class ParameterType : uint8_t { floating, integer, boolean };

struct Parameter {
  std::string name;
  ParameterType type;
  double default_value;
  Location origin;
};

struct Key {
  double time;  // Seconds.
  double value;
  Location origin;
};

struct Curve {
  std::string path;  // From the Animator's object; empty for that object.
  std::string property;
  std::vector<Key> keys;  // By time, with tangents of 0.
};

enum class CurveTarget : uint8_t { game_object, skinned_mesh_renderer };

// The component that a property belongs to, if it is one that can be animated.
std::optional<CurveTarget> target_of(const std::string& property);

struct Clip {
  std::string name;
  std::string source;  // The project path of an .anim that it is a changed copy of, or empty.
  std::optional<bool> looping;
  std::vector<Curve> curves;
  Location origin;
};

struct Motion {
  enum class Kind : uint8_t { clip, blend_tree };
  Kind kind;
  Index index;
};

// The numbers are Unity's.
enum class BlendType : uint8_t {
  simple_1d,
  simple_directional_2d,
  freeform_directional_2d,
  freeform_cartesian_2d,
  direct,
};

struct BlendChild {
  Motion motion;
  std::optional<double> x;  // The threshold, or the position's x.
  std::optional<double> y;
  std::optional<Index> weight;  // The parameter of a direct tree's child.
  Location origin;
};

struct BlendTree {
  std::string name;
  std::optional<BlendType> type;
  std::vector<Index> parameters;  // x, then y.
  std::vector<BlendChild> children;
  bool has_automatic_thresholds = false;
  Location origin;
  Location type_origin;
};

enum class Comparison : uint8_t { is_true, is_false, greater, less, equal, not_equal };

struct Condition {
  Index parameter;
  Comparison comparison;
  double threshold = 0;
};

struct Transition {
  Index layer;
  Index destination;  // A state.
  std::vector<Condition> conditions;
  bool has_exit_time = false;
  double exit_time = 0;  // In lengths of the source's motion.
  double duration = 0;   // Seconds.
  bool has_ordered_interruption = true;
  bool has_source_interruption = false;
  bool can_go_to_self = false;
  Location origin;
};

// In cells of the editor's graph.
struct GridPosition {
  int32_t x = 0;
  int32_t y = 0;
};

struct State {
  std::string name;
  Index machine;
  GridPosition position;
  std::optional<Motion> motion;
  std::vector<Index> transitions;  // By priority.
  Location origin;
};

struct Machine {
  std::string name;  // A layer's root machine has the layer's name.
  Index layer;
  std::optional<Index> parent;
  GridPosition position;
  std::vector<Index> states;  // The first is the default.
  std::vector<Index> machines;
  std::vector<Index> any_state_transitions;  // From every state in this machine and below it.
  Location origin;
};

struct Setting {
  std::string value;
  Location origin;  // Of the script's context, until it is set.
};

struct Graph {
  Setting system_name;
  Setting asset_key;  // Starts the name of each clip and tree in the controller.
  std::vector<Parameter> parameters;
  std::vector<Clip> clips;
  std::vector<BlendTree> blend_trees;
  std::vector<Index> layers;  // Their root machines.
  std::vector<Machine> machines;
  std::vector<State> states;
  std::vector<Transition> transitions;
};

// A state's or machine's name as Unity stores it, where a dot would separate the parts of a path.
std::string unity_name(std::string name);

}  // namespace sinew::controller
