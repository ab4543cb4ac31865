#include "worker/controller/vrchat.hpp"

#include <algorithm>

namespace sinew::controller::vrchat {
namespace {

using enum Property::Type;

Asset script(int32_t id) { return {"67cc4cb7839cd3741b63733d5adf0442", id, 3}; }

const std::map<std::string, ParameterType, std::less<>>& built_ins() {
  static const auto k_parameters = [] {
    std::map<std::string, ParameterType, std::less<>> all;
    for (const char* name : {"IsLocal", "Grounded", "Seated", "AFK", "MuteSelf", "InStation", "Earmuffs",
                             "IsOnFriendsList", "ScaleModified", "IsAnimatorEnabled"}) {
      all[name] = ParameterType::boolean;
    }
    for (const char* name :
         {"Viseme", "GestureLeft", "GestureRight", "TrackingType", "VRMode", "PreviewMode", "AvatarVersion"}) {
      all[name] = ParameterType::integer;
    }
    for (const char* name : {"GestureLeftWeight", "GestureRightWeight", "AngularY", "VelocityX", "VelocityY",
                             "VelocityZ", "VelocityMagnitude", "Upright", "Voice", "ScaleFactor", "ScaleFactorInverse",
                             "EyeHeightAsMeters", "EyeHeightAsPercent"}) {
      all[name] = ParameterType::floating;
    }
    return all;
  }();
  return k_parameters;
}

Field default_of(const Property& property) {
  const std::string value = std::to_string(property.default_value);
  Field field{.kind = Field::Kind::map, .is_flow = true};
  switch (property.type) {
    case text: return {};
    case assets: return {Field::Kind::list};
    case reference: field.set("fileID", "0"); return field;
    case range:
      for (const char* end : {"x", "y"}) field.set(end, value);
      return field;
    default: return {.text = value};
  }
}

Field filled_from(Field defaults, const Field& given) {
  for (const Field& field : given.children) defaults.set(field.key, field);
  return defaults;
}

}  // namespace

Asset parameters_script() { return script(-1506855854); }
Asset menu_script() { return script(-340790334); }

// The GUID is the assembly's, and the file id is Unity's MD4 of the class's full name.
std::span<const Component> components() {
  const auto bone = [](int32_t id) { return Asset{"2a2c05204084d904aa4945ccff20d8e5", id, 3}; };
  const auto contact = [](int32_t id) { return Asset{"80f1b8067b0760e4bb45023bc2e9de66", id, 3}; };
  const auto constraint = [](int32_t id) { return Asset{"58e2f01a24261a14cb82e6d3399e8b16", id, 3}; };
  static const std::vector<Component> k_components = {{"VRCPhysBone", bone(1661641543)},
                                                      {"VRCPhysBoneCollider", bone(-1631200402)},
                                                      {"VRCContactReceiver", contact(-1450912254)},
                                                      {"VRCContactSender", contact(-802764141)},
                                                      {"VRCParentConstraint", constraint(575728033)},
                                                      {"VRCPositionConstraint", constraint(1116338486)},
                                                      {"VRCRotationConstraint", constraint(1788371120)},
                                                      {"VRCScaleConstraint", constraint(41250163)},
                                                      {"VRCAimConstraint", constraint(-926596935)},
                                                      {"VRCLookAtConstraint", constraint(-372946275)}};
  return k_components;
}

std::optional<ParameterType> built_in_type(std::string_view parameter) {
  const auto entry = built_ins().find(parameter);
  return entry == built_ins().end() ? std::nullopt : std::optional(entry->second);
}

std::vector<std::string> built_in_names() {
  std::vector<std::string> names;
  for (const auto& [name, type] : built_ins()) names.push_back(name);
  return names;
}

std::span<const BehaviourType> behaviour_types() {
  static constexpr std::array<std::string_view, 3> k_tracking = {"no_change", "tracking", "animation"};
  static constexpr std::array<std::string_view, 4> k_orders = {"random", "unique_random", "roundabout", "parameter"};
  static constexpr std::array<std::string_view, 3> k_applies = {"always", "if_stopped", "never"};
  static constexpr Property k_debug{"log", "debugString", text};
  static constexpr Property k_weight{"weight", "goalWeight", number};
  static constexpr Property k_duration{"duration", "blendDuration", number};
  const auto part = [](std::string_view name, std::string_view key) {
    return Property{name, key, choice, 0, k_tracking};
  };
  const auto apply = [](std::string_view name, std::string_view key) {
    return Property{name, key, choice, 1, k_applies};
  };
  static const std::vector<BehaviourType> k_types = {
      {"driver", -706344726, {{"", "parameters", assets}, {"local_only", "localOnly", flag}, k_debug}},
      {"tracking",
       -646210727,
       {part("head", "trackingHead"), part("left_hand", "trackingLeftHand"), part("right_hand", "trackingRightHand"),
        part("hip", "trackingHip"), part("left_foot", "trackingLeftFoot"), part("right_foot", "trackingRightFoot"),
        part("left_fingers", "trackingLeftFingers"), part("right_fingers", "trackingRightFingers"),
        part("eyes", "trackingEyes"), part("mouth", "trackingMouth"), k_debug}},
      {"layer_control",
       -1936262289,
       {{"playable", "playable", choice, 0, k_playables}, {"layer", "layer", integer}, k_weight, k_duration, k_debug}},
      {"playable_control",
       1852460640,
       {{"playable", "layer", choice, 0, k_playables},
        k_weight,
        k_duration,
        k_debug,
        {"", "outputParamHash", integer}}},
      {"locomotion", -453519674, {{"disable", "disableLocomotion", flag}, k_debug}},
      {"pose_space",
       141706016,
       {{"enter", "enterPoseSpace", flag},
        {"fixed_delay", "fixedDelay", flag, 1},
        {"delay", "delayTime", number},
        k_debug}},
      {"play_audio",
       1859411423,
       {{"", "Source", reference},
        {"path", "SourcePath", text},
        {"order", "PlaybackOrder", choice, 0, k_orders},
        {"parameter", "ParameterName", text},
        {"volume", "Volume", range, 1},
        apply("apply_volume", "VolumeApplySettings"),
        {"pitch", "Pitch", range, 1},
        apply("apply_pitch", "PitchApplySettings"),
        {"clips", "Clips", assets},
        apply("apply_clips", "ClipsApplySettings"),
        {"looping", "Loop", flag},
        apply("apply_looping", "LoopApplySettings"),
        {"delay", "DelayInSeconds", number},
        {"play_on_enter", "PlayOnEnter", flag, 1},
        {"stop_on_enter", "StopOnEnter", flag, 1},
        {"play_on_exit", "PlayOnExit", flag},
        {"stop_on_exit", "StopOnExit", flag},
        {"", "playbackIndex", integer}}},
  };
  return k_types;
}

Behaviour make_behaviour(const BehaviourType& type) {
  Behaviour behaviour{script(type.script_id)};
  for (const Property& property : type.properties) behaviour.fields.set(property.key, default_of(property));
  return behaviour;
}

const BehaviourType* type_of(const Behaviour& behaviour) {
  const auto type = std::ranges::find(behaviour_types(), behaviour.script.file_id, &BehaviourType::script_id);
  return type != behaviour_types().end() && behaviour.script.is(script(type->script_id)) ? &*type : nullptr;
}

bool is_driver(const Behaviour& behaviour) {
  return type_of(behaviour) == behaviour_types().data() && behaviour.fields["parameters"].kind == Field::Kind::list;
}

void upgrade(Behaviour& behaviour) {
  const BehaviourType* type = type_of(behaviour);
  if (type == nullptr) return;
  behaviour.fields = filled_from(make_behaviour(*type).fields, behaviour.fields);
  if (!is_driver(behaviour)) return;
  for (Field& entry : behaviour.fields.find("parameters")->children) entry = filled_from(driver_entry(), entry);
}

Field driver_entry() {
  Field entry{Field::Kind::map};
  for (const std::string_view key : {"type", "name", "source", "value", "valueMin", "valueMax", "chance",
                                     "convertRange", "sourceMin", "sourceMax", "destMin", "destMax"}) {
    entry.set(key, key == "name" || key == "source" ? "" : (key == "valueMax" || key == "chance" ? "1" : "0"));
  }
  return entry;
}

std::optional<Change> change_of(const Field& entry) {
  const std::string& type = entry["type"].text;
  return type.size() == 1 && type[0] >= '0' && type[0] <= '3' ? std::optional(static_cast<Change>(type[0] - '0'))
                                                              : std::nullopt;
}

bool is_used(const Field& entry, std::string_view key) {
  const std::optional<Change> change = change_of(entry);
  if (!change || key == "type" || key == "name") return true;
  if (*change <= Change::add) return key == "value";
  if (change == Change::random) return key == "valueMin" || key == "valueMax" || key == "chance";
  return key == "source" || key == "convertRange" ||
         (entry["convertRange"].text != "0" && (key.starts_with("source") || key.starts_with("dest")));
}

}  // namespace sinew::controller::vrchat
