#include "worker/scenario/names.hpp"

#include <fmt/core.h>

#include <climits>

#include "worker/base/text.hpp"
#include "worker/controller/vrchat.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::scenario {
namespace {

using runtime::Index;
using runtime::k_none;

[[noreturn]] void fail(std::string message, std::string hint) {
  throw InputError("unknown-name", {}, std::move(message), std::move(hint));
}

[[noreturn]] void fail_unknown(std::string_view kind, std::string_view name, const std::vector<std::string>& names) {
  const std::string typo = did_you_mean(name, names);
  fail(fmt::format("there is no {} `{}`", kind, shorten(name, 200)),
       typo.empty() && !names.empty() ? "there are " + list_some(names, 8) : typo);
}

template <typename Item>
std::vector<std::string> names_of(const std::vector<Item>& parts) {
  std::vector<std::string> names;
  for (const controller::Part& part : parts) names.push_back(part.name);
  return names;
}

bool is_shared(const runtime::Layout& layout, const std::string& path, const std::string& name) {
  auto second = layout.channels.lower_bound({path, name, INT_MIN});
  if (second != layout.channels.end()) ++second;
  return second != layout.channels.end() && second->first.path == path && second->first.name == name;
}

std::string full_name(const runtime::Property& property) {
  std::string owner = property.script.empty() ? std::to_string(property.class_id) : property.script;
  for (const controller::Component& component : controller::components()) {
    if (property.script.empty() && component.class_id == property.class_id) owner = component.name;
  }
  for (const auto& [name, script] : controller::vrchat::components()) {
    if (property.script == runtime::script_key(script)) owner = name;
  }
  return owner + "." + property.name;
}

}  // namespace

Index parameter_named(const runtime::Program& program, std::string_view name) {
  const Index parameter = program.find_parameter(name);
  if (parameter == k_none) fail_unknown("parameter", name, names_of(program.graph.parameters));
  return parameter;
}

Index settable_parameter(const runtime::Program& program, std::string_view name, double value) {
  const Index parameter = parameter_named(program, name);
  const controller::ParameterType type = program.parameters[parameter].type;
  if (program.parameters[parameter].is_animated)
    fail(fmt::format("`{}` cannot be set, because a clip animates it", shorten(name)), {});
  const bool fits =
      type == controller::ParameterType::floating
          ? std::abs(value) <= runtime::k_largest_float
          : (type == controller::ParameterType::integer ? value == std::trunc(value) && std::abs(value) <= INT32_MAX
                                                        : value == 0 || value == 1);
  if (!fits) {
    fail(fmt::format("`{}`, whose type is {}, cannot hold {}", shorten(name),
                     controller::k_type_names[static_cast<size_t>(type)], value),
         {});
  }
  return parameter;
}

Index trigger_named(const runtime::Program& program, std::string_view name) {
  const Index parameter = settable_parameter(program, name, 1);
  if (program.parameters[parameter].type < controller::ParameterType::boolean)
    fail(fmt::format("`{}` is a number, not a trigger", shorten(name)), "set it to a value");
  return parameter;
}

Index layer_named(const runtime::Program& program, std::string_view name) {
  const Index layer = program.find_layer(name);
  if (layer == k_none) fail_unknown("layer", name, names_of(program.graph.layers));
  return layer;
}

Index state_named(const runtime::Program& program, std::string_view name) {
  const std::span<const Index> found = program.find_states(name);
  if (found.empty()) fail_unknown("state", name, names_of(program.graph.states));
  if (found.size() == 1) return found[0];
  std::vector<std::string> paths;
  for (const Index state : found)
    paths.push_back(
        fmt::format("`{}/{}`", program.graph.layers[program.states[state].layer].name, program.state_name(state)));
  fail(fmt::format("{} states are called `{}`", found.size(), shorten(name)), "write one of " + list_some(paths, 4));
}

size_t joint_named(const runtime::Program& program, const std::string& name) {
  const runtime::Figure& figure = program.layout.figure;
  if (const int joint = program.layout.find_joint(name); joint != rig::k_no_joint) return joint;
  const std::vector<int> found = rig::find_joints(figure.skeleton, name);
  if (found.size() == 1) return found[0];
  if (found.size() > 1) {
    fail(fmt::format("{} joints are called `{}`", found.size(), shorten(name)),
         fmt::format("write a path, such as `{}`", figure.paths[found[0]]));
  }
  const std::optional<humanoid::Bone> bone = humanoid::find_bone(name);
  if (bone && figure.character && figure.character->avatar.map.has(*bone)) return figure.character->avatar.map[*bone];
  if (program.layout.model_joints == 0 && (bone || figure.skeleton.empty()))
    fail(fmt::format("there is no joint `{}`", shorten(name)), "name the model that the controller plays on");
  fail_unknown("joint", name, rig::joint_labels(figure.skeleton));
}

std::string label_of(const runtime::Layout& layout, const runtime::Property& property) {
  return is_shared(layout, property.path, property.name) ? full_name(property) : property.name;
}

const runtime::Channel& channel_named(const runtime::Program& program, const std::string& path,
                                      const std::string& property) {
  const runtime::Layout& layout = program.layout;
  const bool is_ambiguous = is_shared(layout, path, property);
  if (const runtime::Channel* channel = is_ambiguous ? nullptr : layout.find_channel(path, property)) return *channel;
  std::vector<std::string> labels;
  for (auto own = layout.channels.lower_bound({path, "", INT_MIN});
       own != layout.channels.end() && own->first.path == path; ++own) {
    if (full_name(own->first) == property) return own->second;
    if (!is_ambiguous || own->first.name == property) labels.push_back(label_of(layout, own->first));
  }
  if (is_ambiguous)
    fail(fmt::format("several components of `{}` have `{}`", shorten(path, 200), shorten(property)),
         "write one of " + list_some(labels, 8));
  if (!labels.empty()) fail_unknown("animated property", property, labels);
  std::vector<std::string> paths;
  for (const auto& [own, channel] : layout.channels) {
    if (paths.empty() || paths.back() != own.path) paths.push_back(own.path);
  }
  fail_unknown("animated property on", path, paths);
}

}  // namespace sinew::scenario
