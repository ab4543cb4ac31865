#include "worker/formats/unity/curve_writer.hpp"

#include <zlib.h>

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/humanoid/bones.hpp"

namespace sinew::unity {
namespace {

using controller::Curve;
using controller::Key;

// `parts` is one curve, or the components of a vector. Only keys with weights need the longer layout.
void put_keys(std::string& out, std::span<const Curve* const> parts) {
  const Curve& first = *parts.front();
  put(out, "      serializedVersion: 2\n      m_Curve:{}\n", first.keys.empty() ? " []" : "");
  const bool has_weights =
      std::ranges::any_of(first.keys, [](const Key& key) { return key.in_weight || key.out_weight; });
  for (size_t i = 0; i < first.keys.size(); ++i) {
    const auto put_field = [&](std::string_view name, auto get) {
      put(out, "        {}: ", name);
      for (size_t axis = 0; axis < parts.size(); ++axis) {
        if (parts.size() > 1) put(out, "{}{}: ", axis == 0 ? "{" : ", ", "xyzw"[axis]);
        out += number(std::invoke(get, parts[axis]->keys[i]));
      }
      out += parts.size() > 1 ? "}\n" : "\n";
    };
    const Key& key = first.keys[i];
    put(out, "      - serializedVersion: {}\n        time: {}\n", has_weights ? 3 : 2, number(key.time));
    put_field("value", &Key::value);
    put_field("inSlope", &Key::in_slope);
    put_field("outSlope", &Key::out_slope);
    put(out, "        tangentMode: {}\n",
        parts.size() > 1 && key.ease != controller::Ease::given ? 0 : key.tangent_mode);
    if (!has_weights) continue;
    put(out, "        weightedMode: {}\n", flag(key.in_weight.has_value()) + 2 * flag(key.out_weight.has_value()));
    put_field("inWeight", [](const Key& own) { return own.in_weight.value_or(1.0 / 3); });
    put_field("outWeight", [](const Key& own) { return own.out_weight.value_or(1.0 / 3); });
  }
  put(out, "      m_PreInfinity: {}\n      m_PostInfinity: {}\n      m_RotationOrder: {}\n", first.wraps[0],
      first.wraps[1], first.rotation_order);
}

void put_curve(std::string& out, const OutputFile& file, const Curve& curve) {
  constexpr int k_object_flags = 2;
  put(out, "  - serializedVersion: 2\n    curve:{}\n", curve.holds_objects && curve.keys.empty() ? " []" : "");
  if (curve.holds_objects) {
    for (const Key& key : curve.keys)
      put(out, "    - time: {}\n      value: {}\n", number(key.time), file.reference(key.object));
  } else {
    put_keys(out, std::array{&curve});
  }
  put(out, "    attribute: {}\n    path: {}\n    classID: {}\n    script: {}\n    flags: {}\n", scalar(curve.property),
      scalar(curve.path), curve.class_id, file.reference(curve.script),
      curve.holds_objects ? k_object_flags : curve.flags);
}

uint32_t checksum(std::string_view text) {
  return static_cast<uint32_t>(crc32_z(0, reinterpret_cast<const unsigned char*>(text.data()), text.size()));
}

// The attribute's number and the binding's custom type.
std::pair<uint32_t, int> encode_attribute(const Curve& curve) {
  constexpr size_t k_first_humanoid_binding = 7;
  std::string_view name = curve.property;
  const auto strip = [&](std::string_view prefix) {
    const bool is_there = name.starts_with(prefix);
    name.remove_prefix(is_there ? prefix.size() : 0);
    return is_there;
  };
  if (const controller::VectorProperty* vector = vector_property_of(curve))
    return {vector->binding, vector->binding == 4 ? 4 : 0};
  if (strip(controller::k_blend_shape)) return {checksum(name), 20};
  if (strip("m_Materials.Array.data["))
    return {static_cast<uint32_t>(std::clamp(parse_number(take_until(name, "]")).value_or(0), 0.0, 1e6)), 21};
  if (strip("material.")) {
    const size_t component = name.size() > 2 && name[name.size() - 2] == '.'
                                 ? std::string_view("xyzwrgba").find(name.back())
                                 : std::string_view::npos;
    name.remove_suffix(component == std::string_view::npos ? 0 : 2);
    return {(checksum(name) & 0x0FFFFFFF) | static_cast<uint32_t>(std::min<size_t>(component, 8)) << 28, 22};
  }
  if (name == "m_Sprite" && curve.class_id == 212) return {0, 23};
  const std::optional<size_t> muscle =
      curve.class_id == controller::k_animator ? humanoid::find_curve(curve.property) : std::nullopt;
  if (muscle && *muscle < humanoid::k_curve_count) return {k_first_humanoid_binding + *muscle, 8};
  return {checksum(name), curve.class_id == 108 ? 25 : (curve.class_id == 198 ? 27 : 0)};
}

}  // namespace

std::map<std::string_view, std::string> list_items(const OutputFile& file, const controller::Clip& clip) {
  std::map<std::string_view, std::string> lists;
  for (const controller::VectorCurve& vector : vector_curves(clip)) {
    std::vector<const Curve*> parts;
    for (size_t axis = 0; axis < vector.property->width; ++axis) parts.push_back(&clip.curves[vector.components[axis]]);
    std::string& out = lists[vector.property->list];
    put_keys(out += "  - curve:\n", parts);
    put(out, "    path: {}\n", scalar(parts.front()->path));
  }
  for (const Curve& curve : clip.curves) {
    if (vector_property_of(curve) == nullptr)
      put_curve(lists[curve.holds_objects ? "m_PPtrCurves" : "m_FloatCurves"], file, curve);
  }
  for (const controller::Event& event : clip.events) {
    put(lists["m_Events"],
        "  - time: {}\n    functionName: {}\n    data: {}\n    objectReferenceParameter: {}\n    floatParameter: {}\n  "
        "  intParameter: {}\n    messageOptions: {}\n",
        number(event.time), scalar(event.function), scalar(event.text), file.reference(event.object),
        number(event.number), event.integer, flag(!event.needs_receiver));
  }
  return lists;
}

YamlNode binding_of(const Curve& curve, YamlNode script) {
  const auto [attribute, custom_type] = encode_attribute(curve);
  YamlNode binding{YamlNode::Kind::map};
  binding.set("serializedVersion", "2");
  binding.set("path", std::to_string(checksum(curve.path)));
  binding.set("attribute", std::to_string(attribute));
  binding.set("script", std::move(script));
  binding.set("typeID", std::to_string(curve.class_id));
  binding.set("customType", std::to_string(custom_type));
  binding.set("isPPtrCurve", std::to_string(flag(curve.holds_objects)));
  if ((curve.flags & 1) != 0) binding.set("isIntCurve", "1");
  return binding;
}

}  // namespace sinew::unity
