// Clips and blend trees.
#include <algorithm>
#include <cmath>

#include "worker/base/text.hpp"
#include "worker/formats/rhai/script.hpp"

namespace sinew::rhai {
namespace {

using controller::Curve;
using controller::Key;

bool is_flat(const Key& key) { return key.in_slope == 0 && key.out_slope == 0 && !key.in_weight && !key.out_weight; }

bool is_held(const Curve& curve) {
  const std::vector<Key>& keys = curve.keys;
  return !curve.holds_objects && keys.size() == 2 && keys[0].time == 0 && keys[1].time > 0 &&
         keys[0].value == keys[1].value && std::isfinite(keys[0].value) && std::ranges::all_of(keys, is_flat);
}

std::string key_fields(const Key& key) {
  std::string text = fmt::format("{}, {}", number(key.time), number(key.value));
  if (!is_flat(key)) text += fmt::format(", {}, {}", number(key.in_slope), number(key.out_slope));
  if (key.in_weight || key.out_weight)
    text += fmt::format(", {}, {}", key.in_weight ? number(*key.in_weight) : "()",
                        key.out_weight ? number(*key.out_weight) : "()");
  return text;
}

// These come after the keys, whose values are then taken as they are.
Pieces stored_fields(const Curve& curve) {
  std::vector<std::string> modes;
  for (const Key& key : curve.keys) modes.push_back(std::to_string(key.tangent_mode));
  const bool are_alike = std::ranges::adjacent_find(modes, std::not_equal_to()) == modes.end();
  Pieces fields;
  if (!modes.empty() && (!are_alike || modes[0] != "0"))
    fields.add("tangent_modes: {}", are_alike ? modes[0] : list(modes));
  fields.add_if(curve.flags != 0, "flags: {}", curve.flags);
  fields.add_if(curve.wraps[0] != 2, "before: {}", curve.wraps[0]);
  fields.add_if(curve.wraps[1] != 2, "after: {}", curve.wraps[1]);
  fields.add_if(curve.rotation_order != 4, "rotation_order: {}", curve.rotation_order);
  fields.add_if(curve.holds_objects && curve.keys.empty(), "objects: true");
  return fields;
}

std::string curve_call(const Script& script, const Curve& curve) {
  if (curve.class_id == controller::k_animator && curve.path.empty() &&
      script.parameter(curve.property, controller::ParameterType::floating)[0] != '"') {
    return fmt::format("parameter({})", script.parameter(curve.property));
  }
  const auto known = std::ranges::find(controller::components(), curve.class_id, &controller::Component::class_id);
  std::string component =
      known != controller::components().end() ? quoted(known->name) : std::to_string(curve.class_id);
  if (curve.script.kind == Link::Kind::asset) component = script.link(curve.script);
  const bool is_implied = curve.class_id == controller::class_of_property(curve.property);
  return fmt::format("curve({}, {}{})", quoted(curve.path), is_implied ? "" : component + ", ", quoted(curve.property));
}

void write_curve(Script& script, const std::string& clip, const Curve& curve) {
  constexpr size_t k_most_chained_keys = 6;
  const Pieces stored = stored_fields(curve);
  Pieces calls;
  if (is_held(curve)) {
    const double value = curve.keys[0].value;
    const bool is_one_frame = !differs(curve.keys[1].time, controller::k_one_frame);
    if (is_one_frame && stored.items.empty() && curve.class_id == controller::k_game_object &&
        curve.property == "m_IsActive" && (value == 0 || value == 1)) {
      return script.source.statement("", fmt::format("{}.toggle({}, {})", clip, quoted(curve.path), value == 1));
    }
    calls.add("hold({}{})", number(value), is_one_frame ? "" : ", " + number(curve.keys[1].time));
  } else if (curve.holds_objects) {
    for (const Key& key : curve.keys) calls.add("object({}, {})", number(key.time), script.link(key.object));
  } else if (curve.keys.size() <= k_most_chained_keys && std::ranges::all_of(curve.keys, [](const Key& key) {
               return key.time >= 0 && std::isfinite(key.value);
             })) {
    for (const Key& key : curve.keys) calls.add("{}({})", is_flat(key) ? "eased" : "key", key_fields(key));
  } else {
    std::vector<std::string> keys;
    for (const Key& key : curve.keys) keys.push_back("[" + key_fields(key) + "]");
    calls.add("keys({})", list(keys));
  }
  calls.add_if(!stored.items.empty(), "stored({})", map(stored.items));
  script.source.statement("", clip + "." + curve_call(script, curve), calls);
}

std::string event_call(const Script& script, const controller::Event& event) {
  Pieces settings;
  settings.add_if(!event.text.empty(), "string: {}", quoted(event.text));
  settings.add_if(event.number != 0, "float: {}", number(event.number));
  settings.add_if(event.integer != 0, "int: {}", event.integer);
  settings.add_if(event.object != Link(), "object: {}", script.link(event.object));
  settings.add_if(!event.needs_receiver, "needs_receiver: false");
  return fmt::format("event({}, {}{})", number(event.time), quoted(event.function), settings.as_settings());
}

Pieces clip_settings(const controller::Clip& clip) {
  Pieces settings;
  for (const controller::ClipSetting& setting : controller::clip_settings()) {
    const double value = clip.settings.at(setting.key);
    const bool is_implied = setting.name == "additive" && clip.additive_reference != Link();
    if (!differs(value, setting.name == "stop_time" ? natural_length(clip) : (is_implied ? 1 : setting.default_value)))
      continue;
    settings.add("{}: {}", setting.name, setting.is_flag ? fmt::format("{}", value != 0) : number(value));
  }
  return settings;
}

// One value stands for all children if they are alike.
template <typename Get>
void add_unused_column(Pieces& unused, std::string_view key, const controller::BlendTree& tree, Get get) {
  std::vector<std::string> values;
  for (const controller::BlendChild& child : tree.children) values.push_back(get(child));
  const std::string usual = get(controller::BlendChild());
  while (!values.empty() && values.back() == usual) values.pop_back();
  if (values.empty()) return;
  const bool are_alike =
      values.size() == tree.children.size() && std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
  unused.add("{}: {}", key, are_alike && values[0][0] != '[' ? values[0] : list(values));
}

Pieces unused_values(const controller::BlendTree& tree) {
  const size_t axes = axis_count(*tree.type);
  Pieces unused;
  for (size_t axis = axes; axis < 2; ++axis)
    unused.add_if(tree.parameters[axis] != controller::k_unused_parameter, "{}: {}", "xy"[axis],
                  quoted(tree.parameters[axis]));
  if (tree.range && !(axes == 1 && tree.has_automatic_thresholds) && point(*tree.range) != point(natural_range(tree)))
    unused.add("range: {}", point(*tree.range));
  if (axes != 0)
    add_unused_column(unused, "weights", tree,
                      [](const controller::BlendChild& child) { return quoted(child.weight); });
  if (axes != 1)
    add_unused_column(unused, "thresholds", tree,
                      [](const controller::BlendChild& child) { return number(child.threshold); });
  if (axes != 2)
    add_unused_column(unused, "positions", tree,
                      [](const controller::BlendChild& child) { return point(child.position); });
  return unused;
}

void write_tree(Script& script, Index index) {
  const controller::BlendTree& tree = script.graph.blend_trees[index];
  const size_t axes = axis_count(*tree.type);
  const auto float_parameter = [&](const std::string& name) {
    return script.parameter(name, controller::ParameterType::floating);
  };
  std::vector<std::string> parameters;
  for (size_t axis = 0; axis < axes; ++axis) parameters.push_back(float_parameter(tree.parameters[axis]));
  Pieces calls;
  keep_name(tree, tree.name, calls);
  calls.add("{}({})", controller::k_blend_names[static_cast<size_t>(*tree.type)], join(parameters, ", "));
  for (const controller::BlendChild& child : tree.children) {
    Pieces settings;
    settings.add_if(differs(child.speed, 1), "speed: {}", number(child.speed));
    settings.add_if(child.cycle_offset != 0, "cycle_offset: {}", number(child.cycle_offset));
    settings.add_if(child.is_mirrored, "mirror: true");
    const std::string place =
        axes == 0 ? float_parameter(child.weight)
                  : (axes == 1 ? number(child.threshold)
                               : fmt::format("{}, {}", number(child.position[0]), number(child.position[1])));
    calls.add("add_motion{}({}, {}{})", axes == 0 ? "_direct" : "", script.link(child.motion), place,
              settings.as_settings());
  }
  if (tree.has_automatic_thresholds) {
    const bool has_own_range = axes == 1 && tree.range && point(*tree.range) != point(natural_range(tree));
    calls.add("automatic_thresholds({})",
              has_own_range ? fmt::format("{}, {}", number((*tree.range)[0]), number((*tree.range)[1])) : "true");
  }
  calls.add_if(tree.is_normalised, "normalized()");
  if (const Pieces unused = unused_values(tree); !unused.items.empty()) calls.add("unused({})", map(unused.items));
  script.source.statement(script.link({Link::Kind::blend_tree, index}),
                          fmt::format("aac.blend_tree({})", quoted(tree.name)), calls);
}

}  // namespace

void declare_clips(Script& script) {
  script.source.paragraph("Clips");
  for (Index i = 0; i < script.graph.clips.size(); ++i) {
    const controller::Clip& clip = script.graph.clips[i];
    Pieces calls;
    keep_name(clip, clip.name, calls);
    calls.add_if(clip.looping.value_or(false), "looping(true)");
    script.source.statement(script.link({Link::Kind::clip, i}), fmt::format("aac.clip({})", quoted(clip.name)), calls);
  }
}

void write_clips(Script& script) {
  for (Index i = 0; i < script.graph.clips.size(); ++i) {
    const controller::Clip& clip = script.graph.clips[i];
    const std::string variable = script.link({Link::Kind::clip, i});
    script.source.paragraph();
    for (const Curve& curve : clip.curves) write_curve(script, variable, curve);
    for (const controller::Event& event : clip.events)
      script.source.statement("", variable + "." + event_call(script, event));
    Pieces calls;
    calls.add_if(clip.additive_reference != Link(), "additive_reference({})", script.link(clip.additive_reference));
    if (const Pieces settings = clip_settings(clip); !settings.items.empty())
      calls.add("settings({})", map(settings.items));
    if (!calls.items.empty()) script.source.statement("", variable, calls);
  }
}

void write_trees(Script& script) {
  script.source.paragraph("Blend trees");
  for (const Index index : trees_children_first(script.graph)) write_tree(script, index);
}

}  // namespace sinew::rhai
