// A clip's curves and their keys.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "worker/base/text.hpp"
#include "worker/controller/vrchat.hpp"
#include "worker/dsl/calls.hpp"
#include "worker/humanoid/bones.hpp"

namespace sinew::dsl {
namespace {

using controller::Curve;
using controller::Ease;
using controller::Key;

const std::string k_component = "string|i64|Asset";

Curve binding(const Value& path, std::string property, int class_id = 0) {
  if (class_id == 0) class_id = controller::class_of_property(property);
  return {to_object_path(path), std::move(property), class_id};
}

// Of the object that is the call's second argument, and the component that is its third.
Curve component_binding(const Call& c, std::string property) {
  Curve curve = binding(c[1], std::move(property), controller::k_script);
  if (is(c[2], "Asset")) {
    curve.script = to_link(c[2]);
  } else if (c[2].is(Type::integer)) {
    curve.class_id = to_integer(c, c[2]);
  } else {
    std::vector<std::string_view> names;
    for (const controller::Component& component : controller::components()) names.push_back(component.name);
    const size_t own_count = names.size();
    for (const auto& component : controller::vrchat::components()) names.push_back(component.name);
    if (const size_t choice = to_choice(c[2], names); choice < own_count) {
      curve.class_id = controller::components()[choice].class_id;
    } else {
      curve.script = link_to(c, controller::vrchat::components()[choice - own_count].script);
    }
  }
  return curve;
}

size_t find_curve(const Call& c, Index clip, Curve wanted) {
  std::vector<Curve>& curves = graph(c).clips[clip].curves;
  const auto [entry, is_new] = session(c).curve_by_binding.try_emplace(
      {clip, wanted.path, wanted.property, wanted.class_id, wanted.script}, curves.size());
  if (is_new) curves.emplace_back(std::move(wanted)).origin = origin(c);
  return entry->second;
}

Curve& curve_in(const Call& c, Index clip, Curve wanted) {
  const size_t index = find_curve(c, clip, std::move(wanted));
  return graph(c).clips[clip].curves[index];
}

void add_key(const Call& c, Curve& curve, Key key, bool holds_object = false) {
  if (!curve.keys.empty() && curve.holds_objects != holds_object)
    throw ScriptError("a curve holds either numbers or objects");
  curve.holds_objects = holds_object;
  key.origin = c.machine.location();
  script::Meter::current().take_memory(sizeof(Key) + 2 * key.origin.file.size());
  curve.keys.push_back(std::move(key));
}

Value curve_handle(const Call& c, Curve wanted) {
  script::Meter::current().take_memory(2 * sizeof(CurveCursor));
  return handle("Curve", append(session(c).curves, {index_of(c[0]), find_curve(c, index_of(c[0]), std::move(wanted))}));
}

CurveCursor& cursor(const Call& c) { return session(c).curves[index_of(c[0])]; }
Curve& curve(const Call& c) { return graph(c).clips[cursor(c).clip].curves[cursor(c).curve]; }
double key_time(const Call& c, const Value& time) {
  return to_time(c, time, "a key's time") * cursor(c).seconds_a_unit;
}

// On a discrete curve, Unity keeps an integer in a float's bits.
double key_value(const Call& c, const Value& value) {
  return (curve(c).flags & 1) != 0 && value.is(Type::integer) ? std::bit_cast<float>(to_integer(c, value))
                                                              : to_number(c, value);
}

// The time and value, then the slopes, then the weights. Unity's own files have slopes and values that are not finite.
void add_given_key(const Call& c, std::span<const Value> fields) {
  if (fields.size() != 2 && fields.size() != 4 && fields.size() != 6)
    throw ScriptError("a key is a time and a value, then perhaps two slopes, and then two weights");
  const auto any_number = [&](const Value& value) {
    return value.is(Type::floating) ? value.number() : to_number(c, value);
  };
  Key key{to_number(c, fields[0]) * cursor(c).seconds_a_unit,
          fields[1].is(Type::floating) ? fields[1].number() : key_value(c, fields[1])};
  if (fields.size() >= 4)
    std::tie(key.in_slope, key.out_slope) = std::pair(any_number(fields[2]), any_number(fields[3]));
  if (fields.size() == 6 && !fields[4].is(Type::unit)) key.in_weight = any_number(fields[4]);
  if (fields.size() == 6 && !fields[5].is(Type::unit)) key.out_weight = any_number(fields[5]);
  add_key(c, curve(c), std::move(key));
}

void set_stored_fields(const Call& c) {
  const Settings settings(c, {"tangent_modes", "flags", "before", "after", "rotation_order", "objects"});
  Curve& own = curve(c);
  for (const auto& [name, field] : {std::pair("flags", &own.flags),
                                    {"before", own.wraps.data()},
                                    {"after", &own.wraps[1]},
                                    {"rotation_order", &own.rotation_order}}) {
    if (const Value* value = settings.find(name)) *field = to_integer(c, *value);
  }
  if (const Value* objects = settings.find("objects"); objects != nullptr && own.keys.empty())
    own.holds_objects = to_flag(*objects);
  const Value* modes = settings.find("tangent_modes");
  for (size_t i = 0; modes != nullptr && i < own.keys.size(); ++i) {
    script::Meter::current().spend(4);
    if (!modes->is(Type::array) || i < to_list(*modes).size())
      own.keys[i].tangent_mode = to_integer(c, modes->is(Type::array) ? to_list(*modes)[i] : *modes);
  }
}

Value muscle_curve(const Call& c) {
  const std::string name = to_text(c[1]);
  if (humanoid::find_curve(name)) return curve_handle(c, {"", name, controller::k_animator});
  std::vector<std::string> names;
  for (size_t i = 0; i < humanoid::k_curve_count; ++i) names.push_back(humanoid::curve_attribute(i));
  throw ScriptError(fmt::format("`{}` is not a humanoid curve", shorten(name)), did_you_mean(name, names));
}

void add_key_calls(Library& library) {
  for (const auto& [name, kind] :
       {std::pair("eased", Ease::given), {"linear", Ease::linear}, {"constant", Ease::constant}}) {
    add_setter(library, name, "Curve, number, number", [ease = kind](const Call& c) {
      add_key(c, curve(c), {.time = key_time(c, c[1]), .value = key_value(c, c[2]), .ease = ease});
    });
  }
  add_setter(library, "key", "Curve, number, number, number, number, number|()?, number|()?",
             [](const Call& c) { add_given_key(c, c.arguments.subspan(1)); });
  add_setter(library, "keys", "Curve, array", [](const Call& c) {
    for (const Value& key : to_list(c[1])) add_given_key(c, to_list(key));
  });
  add_setter(library, "hold", "Curve, number, number?", [](const Call& c) {
    for (const double time : {0.0, c.size() == 3 ? key_time(c, c[2]) : controller::k_one_frame})
      add_key(c, curve(c), {time, key_value(c, c[1])});
  });
  add_setter(library, "object", "Curve, number, Mask|" + k_motion,
             [](const Call& c) { add_key(c, curve(c), {.time = key_time(c, c[1]), .object = to_link(c[2])}, true); });
  add_setter(library, "discrete", "Curve", [](const Call& c) { curve(c).flags |= 1; });
  add_setter(library, "in_frames", "Curve, number?", [](const Call& c) {
    const double rate = c.size() == 2 ? to_number(c, c[1]) : 60;
    if (rate < 1e-3) throw ScriptError("a frame rate must be above 0");
    cursor(c).seconds_a_unit = 1 / rate;
  });
  add_setter(library, "stored", "Curve, map", set_stored_fields);
}

// The values are the call's last argument. With a time before them they get a linear key there, and else they are held.
void set_components(const Call& c, const Curve& first, std::string_view letters) {
  const script::Values& values = to_list(c.arguments.back());
  if (values.size() != letters.size())
    throw ScriptError(fmt::format("expected {} numbers, found {}", letters.size(), values.size()));
  const Value& time = c[c.size() - 2];
  for (size_t i = 0; i < letters.size(); ++i) {
    Curve part = first;
    part.property += fmt::format(".{}", letters[i]);
    if (time.is_number()) {
      add_key(c, curve_in(c, index_of(c[0]), std::move(part)),
              {.time = to_time(c, time, "a key's time"), .value = to_number(c, values[i]), .ease = Ease::linear});
    } else {
      hold_value(c, index_of(c[0]), std::move(part), to_number(c, values[i]));
    }
  }
}

void add_vector_calls(Library& library) {
  for (const std::string values : {", array", ", number, array"}) {
    const auto add_transform = [&](std::string_view name, const char* property, const char* letters) {
      add_setter(library, name, "Clip, string" + values,
                 [=](const Call& c) { set_components(c, binding(c[1], property, controller::k_transform), letters); });
    };
    add_transform("position", "m_LocalPosition", "xyz");
    add_transform("rotation", "localEulerAnglesRaw", "xyz");
    add_transform("quaternion", "m_LocalRotation", "xyzw");
    add_transform("scale", "m_LocalScale", "xyz");
    const std::string signature = fmt::format("Clip, string, {}, string{}", k_component, values);
    add_setter(library, "color", signature,
               [](const Call& c) { set_components(c, component_binding(c, to_text(c[3])), "rgba"); });
    add_setter(library, "vector", signature, [](const Call& c) {
      set_components(c, component_binding(c, to_text(c[3])),
                     std::string_view("xyzw").substr(0, std::max<size_t>(2, to_list(c.arguments.back()).size())));
    });
  }
}

void add_shortcuts(Library& library) {
  static constexpr auto k_add_timed_key = [](const Call& c, std::string property) {
    add_key(c, curve_in(c, index_of(c[0]), binding(c[1], std::move(property))),
            {to_time(c, c[3], "a key's time"), to_number(c, c[4])});
  };
  static constexpr auto k_shape = [](const Call& c) { return std::string(controller::k_blend_shape) + to_text(c[2]); };
  add_setter(library, "keyframe", "Clip, string, string, number, number",
             [](const Call& c) { k_add_timed_key(c, to_text(c[2])); });
  add_setter(library, "blend_shape", "Clip, string, string, number, number",
             [](const Call& c) { k_add_timed_key(c, k_shape(c)); });
  add_setter(library, "blend_shape", "Clip, string, string, number",
             [](const Call& c) { hold_value(c, index_of(c[0]), binding(c[1], k_shape(c)), to_number(c, c[3])); });
  add_setter(library, "toggle", "Clip, string, bool",
             [](const Call& c) { hold_value(c, index_of(c[0]), binding(c[1], "m_IsActive"), c[2].boolean() ? 1 : 0); });
  add_setter(library, "toggle", fmt::format("Clip, string, {}, bool", k_component), [](const Call& c) {
    hold_value(c, index_of(c[0]), component_binding(c, "m_Enabled"), c[3].boolean() ? 1 : 0);
  });
  add_setter(library, "material", fmt::format("Clip, string, {}, i64, Asset|()", k_component), [](const Call& c) {
    if (c[3].integer() < 0) throw ScriptError("a material's slot cannot be negative");
    add_key(
        c, curve_in(c, index_of(c[0]), component_binding(c, fmt::format("m_Materials.Array.data[{}]", c[3].integer()))),
        {.object = to_link(c[4])}, true);
  });
}

}  // namespace

void hold_value(const Call& call, Index clip, Curve binding, double value) {
  Curve& own = curve_in(call, clip, std::move(binding));
  for (const double time : {0.0, controller::k_one_frame}) add_key(call, own, {time, value});
}

void add_curve_calls(Library& library) {
  library.add("curve", "Clip, string, string",
              [](const Call& c) { return curve_handle(c, binding(c[1], to_text(c[2]))); });
  library.add("curve", fmt::format("Clip, string, {}, string", k_component),
              [](const Call& c) { return curve_handle(c, component_binding(c, to_text(c[3]))); });
  library.add("muscle", "Clip, string", muscle_curve);
  library.add("parameter", "Clip, " + k_parameter_name, [](const Call& c) {
    return curve_handle(
        c, {"", to_parameter_name(c, c[1], controller::ParameterType::floating, "a curve"), controller::k_animator});
  });
  add_key_calls(library);
  add_vector_calls(library);
  add_shortcuts(library);
}

}  // namespace sinew::dsl
