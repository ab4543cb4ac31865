// Toggles that share one layer and one direct tree, which costs an Animator far less than a layer for each.
#include <fmt/core.h>

#include "worker/dsl/calls.hpp"

namespace sinew::dsl {
namespace {

using controller::BlendType;

// The handle has the direct tree's index. Every child's weight is a parameter that stays at 1.
std::string weight_name(const Call& c, Index tree) { return graph(c).blend_trees[tree].name + "/One"; }

Value add_layer_of_toggles(const Call& c) {
  controller::Graph& g = graph(c);
  const Index layer = add_layer(g, new_part(c));
  const Index tree = append(g.blend_trees, {new_part(c), BlendType::direct});
  g.parameters.push_back({{weight_name(c, tree), origin(c)}, controller::ParameterType::floating, {1}});
  const Index state = add_state(c, g.layers[layer].machine, new_part(c));
  g.states[state].motion = {Link::Kind::blend_tree, tree};
  return handle("Toggles", tree);
}

std::string part_name(const Call& c, std::string_view name) {
  return fmt::format("{}/{}", graph(c).blend_trees[index_of(c[0])].name, name);
}

void add_switch(const Call& c, const std::string& parameter, Link off, Link on) {
  controller::BlendTree tree{{part_name(c, parameter), origin(c)}, BlendType::simple_1d};
  tree.parameters[0] = parameter;
  tree.children = {{.motion = off, .axes = 1, .threshold = 0, .origin = origin(c)},
                   {.motion = on, .axes = 1, .threshold = 1, .origin = origin(c)}};
  const Link link{Link::Kind::blend_tree, append(graph(c).blend_trees, std::move(tree))};
  graph(c).blend_trees[index_of(c[0])].children.push_back(
      {.motion = link, .weight = weight_name(c, index_of(c[0])), .origin = origin(c)});
}

Value toggle_objects(const Call& c) {
  controller::Graph& g = graph(c);
  const Index parameter = append(
      g.parameters, {new_part(c), controller::ParameterType::floating, {c.size() == 4 && c[3].boolean() ? 1.0 : 0.0}});
  std::array<Link, 2> clips;
  for (const int value : {0, 1}) {
    const Index clip =
        append(g.clips, {{part_name(c, fmt::format("{} {}", c[1].text(), value == 0 ? "off" : "on")), origin(c)}});
    for (const Value& path : c[2].is(Type::array) ? std::span(to_list(c[2])) : std::span<const Value>(&c[2], 1)) {
      hold_value(c, clip, {to_object_path(path), "m_IsActive", controller::k_game_object}, value);
    }
    clips[value] = {Link::Kind::clip, clip};
  }
  add_switch(c, to_text(c[1]), clips[0], clips[1]);
  return parameter_handle(c, parameter);
}

}  // namespace

void add_toggle_calls(Library& library) {
  library.add("toggles", "Controller, string", add_layer_of_toggles);
  library.add("toggle", "Toggles, string, string|array, bool?", toggle_objects);
  library.add("toggle", fmt::format("Toggles, {0}, {1}, {1}", k_parameter, k_motion), [](const Call& c) {
    add_switch(c, to_parameter_name(c, c[1], controller::ParameterType::floating, "a toggle in a direct tree"),
               to_link(c[2]), to_link(c[3]));
    return c[1];
  });
}

}  // namespace sinew::dsl
