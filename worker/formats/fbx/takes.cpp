#include "worker/formats/fbx/takes.hpp"

#include <algorithm>

#include "worker/formats/fbx/nodes.hpp"

namespace sinew::fbx {
namespace {

// A name that ends in an axis, such as `d|Y`, says which component it is. Any other is the only one.
size_t component_of(std::string_view name) {
  const std::string_view axis = name.substr(name.rfind('|') + 1);
  return axis == "Y" ? 1 : (axis == "Z" ? 2 : 0);
}

void add_layer(const Scene& scene, const Object& layer, Take& take, rig::ValueBudget& budget) {
  const Properties properties = scene.properties(layer);
  if (properties.integer("Mute", 0) != 0) return;
  take.layers.push_back({properties.integer("BlendMode", 0) == 0,
                         properties.integer("RotationAccumulationMode", 0) == 0,
                         properties.integer("ScaleAccumulationMode", 0) == 0, properties.number("Weight", 100)});
  for (const auto& [node, property] : layer.children) {
    if (node->kind != "AnimationCurveNode") continue;
    budget.spend(30 * (node->children.size() + node->parents.size()));
    CurveSet set{.layer = take.layers.size() - 1, .defaults = node->record};
    for (const auto& [curve, component] : node->children) {
      Record& slot = set.curves[component_of(component)];
      if (curve->kind == "AnimationCurve" && !slot) slot = curve->record;
    }
    if (property == "Weight") take.layers.back().percent_curve = set.curves[0];
    for (const Connection& target : node->parents) {
      set.property = target.property;
      if (!property.empty() || set.property.empty()) continue;
      take.curves[target.other].push_back(set);
    }
  }
}

void add_old_channels(const Record& parent, std::vector<CurveSet>& sets) {
  for_each_child(parent, "Channel", [&](const Record& channel) {
    const std::string_view name = channel.text_or_empty();
    if (name == "Transform" && parent.name() != "Channel") return add_old_channels(channel, sets);
    CurveSet set{.property = name, .curves = {channel}};
    if (const size_t index = std::string_view("TRS").find(name);
        parent.name() == "Channel" && name.size() == 1 && index < 3) {
      set.property = k_transform_properties[index];
    }
    for_each_child(channel, "Channel",
                   [&](const Record& axis) { set.curves[component_of(axis.text_or_empty())] = axis; });
    sets.push_back(set);
  });
}

void read_old_span(const Scene& scene, const Record& record, Take& take) {
  if (!record["LocalTime"]) return;
  Values ticks = record["LocalTime"].values();
  take.start = ticks.number() / scene.ticks_a_second();
  take.stop = ticks.number() / scene.ticks_a_second();
}

std::string name_of_old(const Record& take) { return decode_text(take.text_or_empty(), take.is_binary()); }

}  // namespace

std::vector<Take> find_takes(const Scene& scene, rig::ValueBudget& budget) {
  std::unordered_map<std::string, Record> listed;
  for_each_child(scene.root()["Takes"], "Take",
                 [&](const Record& record) { listed.emplace(name_of_old(record), record); });

  std::vector<Take> takes;
  for (const Object& stack : scene.objects()) {
    if (stack.kind != "AnimationStack") continue;
    const Properties properties = scene.properties(stack);
    const auto seconds = [&](std::string_view name) {
      return static_cast<double>(properties.integer(name, 0)) / scene.ticks_a_second();
    };
    Take& take = takes.emplace_back(Take{stack.name(), stack.record, seconds("LocalStart"), seconds("LocalStop")});
    if (take.stop <= take.start) read_old_span(scene, listed[take.name], take);
    for (const Object* layer : stack.children_of_kind("AnimationLayer")) add_layer(scene, *layer, take, budget);
  }
  if (!takes.empty()) return takes;

  for_each_child(scene.root()["Takes"], "Take", [&](const Record& record) {
    Take& take = takes.emplace_back(Take{.name = name_of_old(record), .origin = record, .layers = {Layer()}});
    read_old_span(scene, record, take);
    for_each_child(record, "Model", [&](const Record& model) {
      Values id = model.values();
      if (const Object* owner = scene.find(id)) add_old_channels(model, take.curves[owner]);
    });
  });
  return takes;
}

}  // namespace sinew::fbx
