#pragma once

#include <array>
#include <map>
#include <span>

#include "worker/controller/field.hpp"
#include "worker/controller/part.hpp"

namespace sinew::controller {

// The object that a clip or a mask names when it must name one and is to affect none.
inline constexpr const char* k_no_object = "_ignored";

// Unity's class ids.
inline constexpr int k_game_object = 1;
inline constexpr int k_transform = 4;
inline constexpr int k_animator = 95;
inline constexpr int k_script = 114;
inline constexpr int k_skinned_mesh_renderer = 137;

struct Component {
  std::string_view name;
  int class_id;
};
std::span<const Component> components();

inline constexpr std::string_view k_blend_shape = "blendShape.";

// The class that a property's name alone tells; 0 for any other.
int class_of_property(std::string_view property);

// How a key's slopes are found.
enum class Ease : uint8_t { given, linear, constant };

struct Key {
  double time = 0;  // Seconds.
  double value = 0;
  double in_slope = 0;
  double out_slope = 0;
  std::optional<double> in_weight;
  std::optional<double> out_weight;
  Ease ease = Ease::given;
  int tangent_mode = 0;  // A hint for Unity's editor.
  Link object;           // In place of the value, on an object curve.
  Location origin;       // Empty if it was read from a file.
};

inline constexpr double k_one_frame = 1.0 / 60;

struct Curve {
  std::string path;  // From the Animator's object; empty for that object.
  std::string property;
  int class_id = 0;
  Link script;
  std::vector<Key> keys;
  Location origin;
  bool holds_objects = false;
  int flags = 0;                   // With 1, each value holds the bits of an integer.
  std::array<int, 2> wraps{2, 2};  // Before the first key and after the last.
  int rotation_order = 4;
};

// Unity stores a transform's properties as vectors, whose components share their keys.
struct VectorProperty {
  std::string_view name;
  std::string_view list;  // In an .anim file.
  size_t width;
  int binding;
};
inline constexpr std::array<VectorProperty, 4> k_vector_properties = {{{"m_LocalRotation", "m_RotationCurves", 4, 2},
                                                                       {"localEulerAnglesRaw", "m_EulerCurves", 3, 4},
                                                                       {"m_LocalPosition", "m_PositionCurves", 3, 1},
                                                                       {"m_LocalScale", "m_ScaleCurves", 3, 3}}};

struct VectorCurve {
  const VectorProperty* property;
  std::array<Index, 4> components{k_none, k_none, k_none, k_none};  // Among the clip's curves.
  Index first;                                                      // Any one of them.
};

struct Event {
  double time = 0;
  std::string function;
  std::string text;
  double number = 0;
  int32_t integer = 0;
  Link object;
  bool needs_receiver = true;
};

struct ClipSetting {
  std::string_view name;  // In scripts.
  std::string_view key;   // In Unity's file.
  bool is_flag;
  double default_value = 0;
  bool is_nested = true;  // In m_AnimationClipSettings.
};
std::span<const ClipSetting> clip_settings();

struct Clip : Part {
  std::string source;  // The project path of an .anim that it is a changed copy of, or empty.
  std::string model;   // That of a model that it is converted from, or empty.
  Field options;       // Of that conversion.
  std::optional<bool> looping;
  std::vector<Curve> curves;
  std::vector<Event> events;
  std::map<std::string_view, double> settings;  // By their keys.
  Link additive_reference;
  bool has_own_file = false;
};

// What a state plays if a script gives it no motion: a moment of switching off an object that is not there.
Clip placeholder_clip();

// Null unless the curve is a component of one.
const VectorProperty* vector_property_of(const Curve& curve);
std::vector<VectorCurve> vector_curves(const Clip& clip);

// Puts the keys in order, and works out the slopes that were not given.
void settle_keys(Curve& curve);

// Of settled curves: keeps the later of two keys at one time, and gives a vector's components keys at the same times
// without changing their shape.
void align_keys(Clip& clip);

// The time of the last key or event.
double last_time(const Clip& clip);

// As Unity sets it: an object key lasts a frame, and a clip with nothing in it a second.
double natural_length(const Clip& clip);

}  // namespace sinew::controller
