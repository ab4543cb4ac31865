#pragma once

#include <array>
#include <functional>

#include "worker/controller/clip.hpp"

// An Animator Controller with the assets that go with it, as a script describes it or a file holds it. Its parts lie in
// flat lists and refer to each other by index. Parameters are referred to by name, because Unity's files can name one
// that is not there.
namespace sinew::controller {

enum class ParameterType : uint8_t { floating, integer, boolean, trigger };
inline constexpr std::array<std::string_view, 4> k_type_names = {"float", "int", "bool", "trigger"};

// A parameter's entry among VRChat's expression parameters.
struct Exposure {
  ParameterType type;
  bool is_saved = true;
  bool is_synced = true;
};

struct Parameter : Part {
  ParameterType type = ParameterType::floating;
  std::array<double, 3> defaults{};  // Unity keeps a float, an int and a bool, whatever the type.
  bool is_in_animator = true;
  std::optional<Exposure> exposure;

  size_t default_slot() const { return std::min<size_t>(static_cast<size_t>(type), 2); }
  double default_value() const { return defaults[default_slot()]; }
};

using Point = std::array<double, 2>;

// The numbers are Unity's.
enum class BlendType : uint8_t {
  simple_1d,
  simple_directional_2d,
  freeform_directional_2d,
  freeform_cartesian_2d,
  direct
};
inline constexpr std::array<std::string_view, 5> k_blend_names = {
    "simple_1d", "simple_directional_2d", "freeform_directional_2d", "freeform_cartesian_2d", "direct"};
constexpr size_t axis_count(BlendType type) {
  return type == BlendType::direct ? 0 : (type == BlendType::simple_1d ? 1 : 2);
}

inline constexpr std::string_view k_unused_parameter = "Blend";

// Its tree's type uses one of the threshold, the position and the weight.
struct BlendChild {
  Link motion;
  size_t axes = 0;  // Of the kind of tree that it was made for.
  double threshold = 0;
  Point position{};
  std::string weight{k_unused_parameter};
  double speed = 1;
  double cycle_offset = 0;
  bool is_mirrored = false;
  Location origin;
};

struct BlendTree : Part {
  std::optional<BlendType> type;
  std::array<std::string, 2> parameters{std::string(k_unused_parameter), std::string(k_unused_parameter)};
  std::vector<BlendChild> children;
  bool has_automatic_thresholds = false;
  std::optional<Point> range;  // Of automatic thresholds.
  bool is_normalised = false;
};

// Unity has all but the last two.
enum class Comparison : uint8_t { is_true, is_false, greater, less, equal, not_equal, at_least, at_most };
inline constexpr std::array<std::string_view, 8> k_comparison_names = {"if",     "if_not",    "greater",  "less",
                                                                       "equals", "not_equal", "at_least", "at_most"};

struct Condition {
  std::string parameter;
  Comparison comparison;
  double threshold = 0;
  bool is_verbatim = false;  // It is written as it is, even if it does not suit its parameter.
};

using Clause = std::vector<Condition>;  // All must hold.

// The numbers are Unity's.
enum class Interruption : uint8_t { none, source, destination, source_then_destination, destination_then_source };
inline constexpr std::array<std::string_view, 5> k_interruption_names = {
    "none", "source", "destination", "source_then_destination", "destination_then_source"};

struct Timing {
  bool has_exit_time = false;
  double exit_time = 0;  // In lengths of the source's motion.
  bool has_fixed_duration = true;
  double duration = 0;  // Seconds if it is fixed, and otherwise as the exit time.
  double offset = 0;    // In lengths of the destination's motion.
  Interruption interruption = Interruption::none;
  bool has_ordered_interruption = true;
  bool can_go_to_self = false;

  bool operator==(const Timing&) const = default;
};

struct Destination {
  enum class Kind : uint8_t { nothing, state, machine, exit };

  Kind kind = Kind::nothing;
  Index index = 0;

  auto operator<=>(const Destination&) const = default;
};

struct Transition : Part {
  Index layer = 0;
  Destination destination;
  std::vector<Clause> clauses{{}};  // One must hold.
  std::optional<Timing> timing;     // Absent from Entry and from a machine.
  bool is_solo = false;
  bool is_muted = false;
  Index written_as = k_none;  // In a lowered graph, the same for all that one transition became.
};

// A StateMachineBehaviour.
struct Behaviour {
  Asset script;
  Field fields{Field::Kind::map};
  Location origin;
};

// What a parameter can drive in a state.
enum class Drive : uint8_t { speed, mirror, cycle_offset, time };
inline constexpr std::array<std::string_view, 4> k_drive_names = {"speed", "mirror", "cycle_offset", "time"};
constexpr ParameterType type_for(Drive drive) {
  return drive == Drive::mirror ? ParameterType::boolean : ParameterType::floating;
}

struct DrivingParameter {
  std::string name;
  bool is_active = false;
};

// Positions are in pixels of the editor's graph. Scripts mostly count in cells.
inline constexpr Point k_cell = {250, 70};
constexpr Point from_cells(double x, double y) { return {x * k_cell[0], y * k_cell[1]}; }

struct State : Part {
  static constexpr Point k_unused_position = {50, 50};

  Index machine = 0;
  Point position{};
  std::optional<Link> motion;      // Without one, it plays a clip that does nothing.
  std::vector<Index> transitions;  // By priority.
  std::vector<Index> behaviours;
  double speed = 1;
  double cycle_offset = 0;
  bool is_mirrored = false;
  bool has_foot_ik = false;
  std::optional<bool> writes_defaults;
  std::string tag;
  std::array<DrivingParameter, 4> parameters;  // By Drive.
  Point unused_position = k_unused_position;
};

inline constexpr std::array<std::string_view, 4> k_node_names = {"any_state", "entry", "exit", "parent"};
inline constexpr std::array<Point, 4> k_node_positions = {from_cells(0, 7), from_cells(0, -1), from_cells(7, -1),
                                                          from_cells(3, -1)};
inline constexpr size_t k_deepest_machine = 64;

// A layer's root machine has the layer's name. A machine comes after its parent.
struct Machine : Part {
  Index layer = 0;
  std::optional<Index> parent;
  Point position{};
  std::array<Point, 4> node_positions = k_node_positions;
  std::vector<Index> states;
  std::vector<Index> machines;
  std::optional<Index> chosen_default;       // May be k_none.
  std::vector<Index> any_state_transitions;  // From every state in this machine and below it.
  std::vector<Index> entry_transitions;
  std::vector<Index> transitions;  // Where its Exit leads.
  std::vector<Index> behaviours;
};

// What a synced layer has in place of a state's own.
struct SyncedState {
  Index state;
  Location origin;
  std::optional<Link> motion;
  std::vector<Index> behaviours;
};

struct Layer : Part {
  Index machine = 0;
  double weight = 1;
  bool is_additive = false;
  bool has_ik_pass = false;
  Link mask;
  std::optional<bool> writes_defaults;
  std::optional<Index> synced_to;
  bool affects_timing = false;
  std::vector<SyncedState> synced_states;
};

inline constexpr std::array<std::string_view, 13> k_body_parts = {
    "root",         "body",          "head",         "left_leg",      "right_leg",    "left_arm",     "right_arm",
    "left_fingers", "right_fingers", "left_foot_ik", "right_foot_ik", "left_hand_ik", "right_hand_ik"};

struct Mask : Part {
  std::array<bool, k_body_parts.size()> parts{};
  std::vector<std::pair<std::string, bool>> paths;
  bool passes_transforms = false;  // If it has no paths.
  bool has_own_file = false;
};

struct OverrideController : Part {
  Link base;                                 // Nothing for the graph's own controller.
  std::vector<std::pair<Link, Link>> clips;  // Each original and its replacement.
};

// The numbers are VRChat's.
enum class ControlType : uint8_t {
  button = 101,
  toggle = 102,
  sub_menu = 103,
  two_axis = 201,
  four_axis = 202,
  radial = 203
};

struct Control : Part {
  Index menu = 0;
  ControlType type = ControlType::toggle;
  std::string parameter;
  double value = 1;
  std::vector<std::string> axes;
  std::vector<std::pair<std::string, Link>> labels;  // Each with its icon.
  Link icon;
  Index sub_menu = k_none;
  Link foreign_sub_menu;
};

// The first is the root.
struct Menu : Part {
  std::vector<Index> controls;
};

struct Setting {
  std::string value;
  Location origin;  // Of the script's context, until it is set.
};

struct Graph {
  Setting system_name;
  Setting asset_key;  // Starts the name of each clip, tree and mask.
  bool needs_asset_key = true;
  bool has_controller = false;
  std::optional<bool> writes_defaults;
  std::vector<Setting> avatar;  // The files that show what there is to animate.
  std::vector<std::string> allowed;
  Field live_effects{Field::Kind::map};  // Options for playback, which no file gets.
  Location live_effects_origin;

  std::vector<Parameter> parameters;
  std::vector<Asset> assets;
  std::vector<Clip> clips;
  std::vector<BlendTree> blend_trees;
  std::vector<Mask> masks;
  std::vector<Layer> layers;
  std::vector<Machine> machines;
  std::vector<State> states;
  std::vector<Transition> transitions;
  std::vector<Behaviour> behaviours;
  std::vector<OverrideController> overrides;
  std::vector<Menu> menus;
  std::vector<Control> controls;
};

template <typename Item>
Index append(std::vector<Item>& list, Item item) {
  list.push_back(std::move(item));
  return static_cast<Index>(list.size() - 1);
}

// With its root machine.
Index add_layer(Graph& graph, const Part& part);

// A state's or machine's name as Unity stores it, where a dot would separate the parts of a path.
std::string unity_name(const Part& node);

// That of a clip, tree or mask.
std::string asset_name(const Graph& graph, const Part& asset);

// The names from its layer's root machine down to it, with slashes between.
std::string path_of(const Graph& graph, const State& state);
std::string describe(const Graph& graph, const Destination& destination);
std::string describe(const Clause& clause);

// Whether a condition is one that its parameter's type has.
bool suits(const Condition& condition, ParameterType type);

// Those of a list that are neither muted nor silenced by another's solo.
std::vector<Index> enabled_transitions(const Graph& graph, std::vector<Index> list);

// Unless one was chosen, the first state in or else below the machine. May be k_none.
Index default_state(const Graph& graph, const Machine& machine);
Index first_state(const Graph& graph, const Machine& machine);

// The range that a tree has if it is given none.
Point natural_range(const BlendTree& tree);

// Every tree, each after those that it holds. A child that closes a cycle is passed to `found_cycle`, with the trees on
// the way to it.
using CycleHandler = std::function<void(const BlendChild&, std::span<const Index>)>;
std::vector<Index> trees_children_first(const Graph& graph, const CycleHandler& found_cycle = {});

// For each state, whether its motion is or holds a direct tree.
std::vector<bool> find_direct_states(const Graph& graph);

// For each state. Its own setting wins. A direct tree would feed on its own output without them, so it comes next, and
// then the settings of the layer, the graph and the project.
std::vector<bool> find_write_defaults(const Graph& graph, bool of_project);

}  // namespace sinew::controller
