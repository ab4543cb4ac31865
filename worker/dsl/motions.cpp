// Clips, animation stores and blend trees.
#include <fmt/core.h>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/dsl/session.hpp"

namespace sinew::dsl {
namespace {

using controller::BlendType;

controller::Clip& clip(const Call& c) { return graph(c).clips[index_of(c[0])]; }
controller::BlendTree& tree(const Call& c) { return graph(c).blend_trees[index_of(c[0])]; }

Index add_clip(const Call& c, std::string name, std::string source) {
  const auto index = static_cast<Index>(graph(c).clips.size());
  session(c).clip_by_name.emplace(name, index);
  graph(c).clips.push_back({.name = std::move(name), .source = std::move(source), .origin = origin(c)});
  return index;
}

// Unity's object paths have no slash at either end and none doubled, however the script joined the parts.
std::string clean_object_path(std::string_view written) {
  std::string path;
  for (const char c : written) {
    if (c != '/' || (!path.empty() && path.back() != '/')) path += c;
  }
  if (path.ends_with('/')) path.pop_back();
  return path;
}

Value add_key(const Call& c, const std::string& property, double time, double value) {
  const std::string path = clean_object_path(text_argument(c, 1));
  std::vector<controller::Curve>& curves = clip(c).curves;
  const auto [entry, is_new] = session(c).curve_by_binding.try_emplace({index_of(c[0]), path, property}, curves.size());
  if (is_new) curves.push_back({path, property});
  curves[entry->second].keys.push_back({time, value, origin(c)});
  return c[0];
}

Value add_timed_key(const Call& c, const std::string& property) {
  const double time = time_argument(c, 3, "a key's time");
  return add_key(c, property, time, number_argument(c, 4));
}

std::string project_path(std::string_view folder, const std::string& written) {
  std::optional<std::string> path = resolve_path(folder, written);
  if (!path) throw script::ScriptError(fmt::format("`{}` is outside the project", shorten(written, 200)));
  return std::move(*path);
}

Value stored_clip(const Call& c) {
  std::string source = project_path(session(c).stores[index_of(c[0])], text_argument(c, 1));
  if (extension_of(source) != ".anim") source += ".anim";
  const auto [entry, is_new] = session(c).clip_by_source.try_emplace(source);
  if (is_new) {
    const std::string name(stem_of(source));
    entry->second = add_clip(c, session(c).clip_by_name.contains(name) ? source : name, source);
  }
  return handle("Clip", entry->second);
}

void add_clip_functions(script::Library& library) {
  library.add("clip", "Aac, string",
              [](const Call& c) { return handle("Clip", add_clip(c, text_argument(c, 1), "")); });
  library.add("clip", "AnimationStore, string", stored_clip);
  library.add("AnimationStore", "Aac, string", [](const Call& c) {
    script::Meter::current().take_memory(sizeof(std::string));
    session(c).stores.push_back(project_path("", text_argument(c, 1)));
    return handle("AnimationStore", session(c).stores.size() - 1);
  });
  library.add("looping", "Clip, bool", [](const Call& c) {
    clip(c).looping = c[1].boolean();
    return c[0];
  });
  library.add("keyframe", "Clip, string, string, number, number",
              [](const Call& c) { return add_timed_key(c, text_argument(c, 2)); });
  library.add("blend_shape", "Clip, string, string, number, number",
              [](const Call& c) { return add_timed_key(c, "blendShape." + text_argument(c, 2)); });
  library.add("toggle", "Clip, string, bool", [](const Call& c) {
    const double value = c[2].boolean() ? 1 : 0;
    add_key(c, "m_IsActive", 0, value);
    return add_key(c, "m_IsActive", 1.0 / 60, value);
  });
}

void add_tree_type(script::Library& library, std::string_view name, BlendType type, int parameter_count) {
  std::string signature = "BlendTree";
  for (int i = 0; i < parameter_count; ++i) signature += fmt::format(", {}", k_parameter_types);
  library.add(name, signature, [type](const Call& c) {
    tree(c).type = type;
    tree(c).type_origin = c.machine.location();
    tree(c).parameters.clear();
    for (const Value& parameter : c.arguments.subspan(1)) tree(c).parameters.push_back(index_of(parameter));
    return c[0];
  });
}

void add_tree_functions(script::Library& library) {
  library.add("blend_tree", "Aac, string", [](const Call& c) {
    graph(c).blend_trees.push_back({.name = text_argument(c, 1), .origin = origin(c)});
    return handle("BlendTree", graph(c).blend_trees.size() - 1);
  });
  add_tree_type(library, "simple_1d", BlendType::simple_1d, 1);
  add_tree_type(library, "simple_directional_2d", BlendType::simple_directional_2d, 2);
  add_tree_type(library, "freeform_directional_2d", BlendType::freeform_directional_2d, 2);
  add_tree_type(library, "freeform_cartesian_2d", BlendType::freeform_cartesian_2d, 2);
  add_tree_type(library, "direct", BlendType::direct, 0);
  library.add("add_motion", "BlendTree, Clip|BlendTree, number, number?", [](const Call& c) {
    controller::BlendChild child{.motion = to_motion(c[1]), .x = number_argument(c, 2), .origin = origin(c)};
    if (c.size() == 4) child.y = number_argument(c, 3);
    tree(c).children.push_back(std::move(child));
    return c[0];
  });
  library.add("add_motion_direct", fmt::format("BlendTree, Clip|BlendTree, {}", k_parameter_types), [](const Call& c) {
    tree(c).children.push_back({.motion = to_motion(c[1]), .weight = index_of(c[2]), .origin = origin(c)});
    return c[0];
  });
  library.add("automatic_thresholds", "BlendTree, bool", [](const Call& c) {
    tree(c).has_automatic_thresholds = c[1].boolean();
    return c[0];
  });
}

}  // namespace

void add_motion_functions(script::Library& library) {
  add_clip_functions(library);
  add_tree_functions(library);
}

}  // namespace sinew::dsl
