#pragma once

#include "worker/dsl/session.hpp"

// Scripts' values, checked for what Unity can store. One of the wrong type throws ScriptError.
namespace sinew::dsl {

// For signatures.
inline const std::string k_parameter = "FloatParam|IntParam|BoolParam|TriggerParam";
inline const std::string k_parameter_name = k_parameter + "|string";
inline const std::string k_motion = "Clip|ModelClip|BlendTree|Asset|()";

std::string to_text(const Value& value);
double to_number(const Call& call, const Value& value);
double to_time(const Call& call, const Value& value, std::string_view what);
int32_t to_integer(const Call& call, const Value& value);
bool to_flag(const Value& value);
const script::Values& to_list(const Value& value);
controller::Point to_point(const Call& call, const Value& value);

// Of a call whose last argument, a boolean, can be left out.
inline bool optional_flag(const Call& call) {
  return !call.arguments.back().is(Type::boolean) || call.arguments.back().boolean();
}

// The place of a word among `names`, whatever its letter case and underscores.
size_t to_choice(const Value& value, std::span<const std::string_view> names);

// Unity's object paths have no slash at either end and none doubled, however the script joined the parts.
std::string to_object_path(const Value& value);
std::string to_project_path(const Value& value, std::string_view folder = "");

// Of a clip, tree, mask, asset or `()`.
Link to_link(const Value& value);
Link to_asset_link(const Value& value);

// Of a parameter or a string. A parameter must be of the type, if one is given; `user` says what needs that.
std::string to_parameter_name(const Call& call, const Value& value);
std::string to_parameter_name(const Call& call, const Value& value, controller::ParameterType type,
                              std::string_view user);

controller::Field to_field(const Call& call, const Value& value);

// The call's second argument as the name of something new.
inline controller::Part new_part(const Call& call) { return {to_text(call[1]), origin(call)}; }

// A map of settings that is a call's last argument, or is left out.
class Settings {
 public:
  Settings(const Call& call, std::span<const std::string_view> keys);
  Settings(const Call& call, std::initializer_list<std::string_view> keys)
      : Settings(call, std::span(keys.begin(), keys.size())) {}

  const Value* find(std::string_view key) const { return m_map != nullptr ? m_map->find(key) : nullptr; }

 private:
  const script::Map* m_map;
};

}  // namespace sinew::dsl
