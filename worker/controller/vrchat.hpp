#pragma once

#include "worker/controller/graph.hpp"

// What Sinew knows of VRChat's Avatars 3.0 SDK. One table of its behaviours serves scripts, the reader and the
// decompiler.
namespace sinew::controller::vrchat {

inline constexpr size_t k_most_synced_bits = 256;
inline constexpr size_t k_most_expression_parameters = 8192;
inline constexpr size_t k_most_controls = 8;

Asset parameters_script();
Asset menu_script();

// Components that clips can animate.
struct Component {
  std::string_view name;
  Asset script;
};
std::span<const Component> components();

// The SDK numbers the types in its own way.
inline constexpr std::array k_expression_types = {ParameterType::integer, ParameterType::floating,
                                                  ParameterType::boolean};

std::optional<ParameterType> built_in_type(std::string_view parameter);
std::vector<std::string> built_in_names();

inline constexpr std::array<std::string_view, 8> k_gestures = {"Neutral", "Fist",      "HandOpen", "FingerPoint",
                                                               "Victory", "RockNRoll", "HandGun",  "ThumbsUp"};
inline constexpr std::array<std::string_view, 15> k_visemes = {"sil", "pp", "ff", "th", "dd", "kk", "ch", "ss",
                                                               "nn",  "rr", "aa", "e",  "ih", "oh", "ou"};
inline constexpr std::array<std::string_view, 4> k_playables = {"action", "fx", "gesture", "additive"};

struct Property {
  enum class Type : uint8_t { number, integer, flag, text, choice, range, assets, reference };

  std::string_view name;  // In scripts; empty if they have no use for it.
  std::string_view key;
  Type type;
  int default_value = 0;
  std::span<const std::string_view> choices;
};

struct BehaviourType {
  std::string_view name;  // Of the call that adds one.
  int32_t script_id;
  std::vector<Property> properties;
};

std::span<const BehaviourType> behaviour_types();

// With every field at its default.
Behaviour make_behaviour(const BehaviourType& type);

// Null for any other script.
const BehaviourType* type_of(const Behaviour& behaviour);
bool is_driver(const Behaviour& behaviour);

// Adds the fields that an older SDK did not have, as Unity does on loading it.
void upgrade(Behaviour& behaviour);

// The numbers are VRChat's.
enum class Change : uint8_t { set, add, random, copy };

Field driver_entry();
std::optional<Change> change_of(const Field& entry);

// Whether the entry's kind of change reads this field.
bool is_used(const Field& entry, std::string_view key);

}  // namespace sinew::controller::vrchat
