#include <fmt/core.h>

#include "worker/dsl/calls.hpp"

namespace sinew::dsl {
namespace {

using controller::BlendChild;
using controller::BlendType;

controller::BlendTree& tree(const Call& c) { return graph(c).blend_trees[index_of(c[0])]; }

std::string float_name(const Call& c, const Value& value) {
  return to_parameter_name(c, value, controller::ParameterType::floating, "a blend tree");
}

void add_child(const Call& c, size_t axes) {
  const Settings settings(c, {"speed", "cycle_offset", "mirror"});
  BlendChild child{.motion = to_link(c[1]), .axes = axes, .origin = origin(c)};
  if (axes == 0) child.weight = float_name(c, c[2]);
  if (axes == 1) child.threshold = to_number(c, c[2]);
  if (axes == 2) child.position = {to_number(c, c[2]), to_number(c, c[3])};
  if (const Value* speed = settings.find("speed")) child.speed = to_number(c, *speed);
  if (const Value* offset = settings.find("cycle_offset")) child.cycle_offset = to_number(c, *offset);
  if (const Value* mirror = settings.find("mirror")) child.is_mirrored = to_flag(*mirror);
  tree(c).children.push_back(std::move(child));
}

// Nothing here can change what the tree does, however the script is edited later.
void set_unused(const Call& c) {
  const Settings settings(c, {"x", "y", "range", "thresholds", "positions", "weights"});
  controller::BlendTree& own = tree(c);
  const size_t axes = axis_count(own.type.value_or(BlendType::direct));
  for (size_t axis = axes; axis < 2; ++axis) {
    if (const Value* name = settings.find(axis == 0 ? "x" : "y")) own.parameters[axis] = to_text(*name);
  }
  if (const Value* range = settings.find("range"); range != nullptr && !(own.has_automatic_thresholds && axes == 1))
    own.range = to_point(c, *range);
  script::Meter::current().spend(8 * own.children.size());
  for (size_t i = 0; i < own.children.size(); ++i) {
    const auto of_child = [&](std::string_view key, size_t using_axes) -> const Value* {
      const Value* all = own.children[i].axes == using_axes ? nullptr : settings.find(key);
      return all == nullptr || !all->is(Type::array) ? all : (i < to_list(*all).size() ? &to_list(*all)[i] : nullptr);
    };
    if (const Value* weight = of_child("weights", 0)) own.children[i].weight = to_text(*weight);
    if (const Value* threshold = of_child("thresholds", 1)) own.children[i].threshold = to_number(c, *threshold);
    if (const Value* position = of_child("positions", 2)) own.children[i].position = to_point(c, *position);
  }
}

}  // namespace

void add_tree_calls(Library& library) {
  library.add("blend_tree", "Aac, string",
              [](const Call& c) { return handle("BlendTree", append(graph(c).blend_trees, {new_part(c)})); });
  for (size_t i = 0; i < controller::k_blend_names.size(); ++i) {
    const auto type = static_cast<BlendType>(i);
    std::string signature = "BlendTree";
    for (size_t axis = 0; axis < axis_count(type); ++axis) signature += ", " + k_parameter_name;
    add_setter(library, controller::k_blend_names[i], signature, [type](const Call& c) {
      tree(c).type = type;
      for (size_t axis = 0; axis < 2; ++axis)
        tree(c).parameters[axis] =
            axis < axis_count(type) ? float_name(c, c[axis + 1]) : controller::k_unused_parameter;
    });
  }
  add_setter(library, "add_motion", fmt::format("BlendTree, {}, number, map?", k_motion),
             [](const Call& c) { add_child(c, 1); });
  add_setter(library, "add_motion", fmt::format("BlendTree, {}, number, number, map?", k_motion),
             [](const Call& c) { add_child(c, 2); });
  add_setter(library, "add_motion_direct", fmt::format("BlendTree, {}, {}, map?", k_motion, k_parameter_name),
             [](const Call& c) { add_child(c, 0); });
  add_setter(library, "automatic_thresholds", "BlendTree, bool",
             [](const Call& c) { tree(c).has_automatic_thresholds = c[1].boolean(); });
  add_setter(library, "automatic_thresholds", "BlendTree, number, number", [](const Call& c) {
    tree(c).has_automatic_thresholds = true;
    tree(c).range = {to_number(c, c[1]), to_number(c, c[2])};
  });
  add_setter(library, "normalized", "BlendTree, bool?",
             [](const Call& c) { tree(c).is_normalised = optional_flag(c); });
  add_setter(library, "unused", "BlendTree, map", set_unused);
}

}  // namespace sinew::dsl
