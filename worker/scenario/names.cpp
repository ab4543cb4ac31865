#include "worker/scenario/names.hpp"

#include <fmt/core.h>

#include "worker/base/text.hpp"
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

const runtime::Channel& channel_named(const runtime::Program& program, const std::string& path,
                                      const std::string& property) {
  if (const runtime::Channel* channel = program.layout.find_channel(path, property)) return *channel;
  std::vector<std::string> paths;
  std::vector<std::string> properties;
  for (const auto& [own, channel] : program.layout.channels) {
    if (paths.empty() || paths.back() != own.path) paths.push_back(own.path);
    if (own.path == path) properties.push_back(own.name);
  }
  if (properties.empty()) fail_unknown("animated property on", path, paths);
  fail_unknown("animated property", property, properties);
}

}  // namespace sinew::scenario
