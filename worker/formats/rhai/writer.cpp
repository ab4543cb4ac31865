#include "worker/formats/rhai/writer.hpp"

#include <algorithm>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/rhai/script.hpp"

namespace sinew::rhai {
namespace {

using controller::ControlType;
using controller::ParameterType;

void write_parameter(Script& script, const controller::Parameter& parameter) {
  const auto value_in = [&](size_t slot) -> std::string {
    const double value = parameter.defaults[slot];
    return slot == 0 ? number(value)
                     : (slot == 1 ? std::to_string(static_cast<int32_t>(value)) : (value != 0 ? "true" : "false"));
  };
  Pieces unused;
  for (size_t slot = 0; slot < 3; ++slot)
    unused.add_if(slot != parameter.default_slot() && parameter.defaults[slot] != 0, "{}: {}",
                  controller::k_type_names[slot], value_in(slot));
  Pieces calls;
  calls.add_if(!parameter.is_in_animator, "not_in_animator()");
  if (parameter.exposure) {
    Pieces settings;
    settings.add_if(!parameter.exposure->is_saved, "saved: false");
    settings.add_if(!parameter.exposure->is_synced, "synced: false");
    calls.add("expose({})", settings.items.empty() ? "" : map(settings.items));
  }
  calls.add_if(!unused.items.empty(), "unused({})", map(unused.items));
  const std::string variable = script.names.take(name_of(parameter.name), "param");
  script.parameters.emplace(parameter.name, std::pair(variable, parameter.type));
  script.source.statement(
      variable,
      fmt::format("aac.{}_param({}{})", controller::k_type_names[static_cast<size_t>(parameter.type)],
                  quoted(parameter.name),
                  parameter.default_value() != 0 ? ", " + value_in(parameter.default_slot()) : ""),
      calls);
}

// An asset whose file is not at hand is named after what first uses it.
void write_assets(Script& script) {
  const controller::Graph& graph = script.graph;
  std::vector<std::pair<std::string, std::string_view>> uses(graph.assets.size());
  const auto note = [&](const Link& link, const std::string& user, std::string_view kind) {
    if (link.kind == Link::Kind::asset && uses[link.index].second.empty()) uses[link.index] = {user, kind};
  };
  for (const controller::State& state : graph.states) note(state.motion.value_or(Link()), state.name, "clip");
  for (const controller::BlendTree& tree : graph.blend_trees) {
    for (const controller::BlendChild& child : tree.children)
      note(child.motion, child.axes == 0 ? std::string(name_of(child.weight)) : tree.shown_as.value_or(tree.name),
           "clip");
  }
  for (const controller::Layer& layer : graph.layers) note(layer.mask, layer.name, "mask");
  script.source.paragraph("Assets");
  for (Index i = 0; i < graph.assets.size(); ++i) {
    const controller::Asset& asset = graph.assets[i];
    const std::string_view kind = uses[i].second.empty() ? "asset" : uses[i].second;
    const std::string variable =
        script.names.take(fmt::format("{} {}", asset.name.empty() ? uses[i].first : asset.name, kind), kind);
    script.source.statement(script.links[{Link::Kind::asset, i}] = variable, asset_expression(asset));
  }
}

void write_mask(Script& script, Index index) {
  const controller::Mask& mask = script.graph.masks[index];
  std::vector<std::string> parts;
  for (size_t i = 0; i < mask.parts.size(); ++i) {
    if (mask.parts[i]) parts.push_back(quoted(controller::k_body_parts[i]));
  }
  Pieces calls;
  keep_name(mask, mask.name, calls);
  calls.add_if(parts.size() == mask.parts.size(), "whole_body()");
  calls.add_if(!parts.empty() && parts.size() < mask.parts.size(), "body_parts({})", list(parts));
  calls.add_if(mask.paths.empty(), "all_transforms()");
  for (const auto& [path, is_on] : mask.paths) calls.add("transform({}{})", quoted(path), is_on ? "" : ", false");
  script.source.statement(script.links[{Link::Kind::mask, index}] = script.names.take(mask.name, "mask"),
                          fmt::format("aac.mask({})", quoted(mask.name)), calls);
}

void write_override(Script& script, const controller::OverrideController& own) {
  Pieces calls;
  for (const auto& [original, replacement] : own.clips)
    calls.add("replace({}, {})", script.link(original), script.link(replacement));
  script.source.statement("", fmt::format("aac.override_controller({}, {})", quoted(own.name), script.link(own.base)),
                          calls);
}

// Up to the call's settings.
std::string control_call(const Script& script, const controller::Control& control) {
  if (control.type == ControlType::sub_menu) {
    return control.sub_menu != controller::k_none
               ? "sub_menu(" + quoted(control.name)
               : fmt::format("link_menu({}, {}", quoted(control.name), script.link(control.foreign_sub_menu));
  }
  if (control.type <= ControlType::toggle)
    return fmt::format("{}({}, {}", control.type == ControlType::button ? "button" : "toggle", quoted(control.name),
                       quoted(control.parameter));
  const size_t axes = control.type == ControlType::radial ? 1 : (control.type == ControlType::two_axis ? 2 : 4);
  std::string call =
      fmt::format("{}({}", axes == 1 ? "radial" : (axes == 2 ? "two_axis" : "four_axis"), quoted(control.name));
  for (size_t i = 0; i < axes; ++i) call += ", " + quoted(i < control.axes.size() ? control.axes[i] : "");
  return call;
}

void write_menus(Script& script) {
  std::vector<std::string> variables(script.graph.menus.size());
  for (size_t index = 0; index < variables.size(); ++index) {
    script.source.paragraph();
    if (index == 0) script.source.statement(variables[0] = script.names.take("menu", "menu"), "aac.menu()");
    for (const Index i : script.graph.menus[index].controls) {
      const controller::Control& control = script.graph.controls[i];
      std::vector<std::string> labels;
      for (const auto& [text, icon] : control.labels)
        labels.push_back(icon == Link() ? quoted(text) : list({quoted(text), script.link(icon)}));
      Pieces settings;
      settings.add_if(control.type > ControlType::toggle && !control.parameter.empty(), "parameter: {}",
                      quoted(control.parameter));
      settings.add_if(differs(control.value, 1), "value: {}", number(control.value));
      settings.add_if(control.icon != Link(), "icon: {}", script.link(control.icon));
      settings.add_if(!labels.empty(), "labels: {}", list(labels));
      const bool opens = control.sub_menu != controller::k_none && variables[control.sub_menu].empty();
      if (opens) variables[control.sub_menu] = script.names.take(control.name, "menu");
      script.source.statement(
          opens ? variables[control.sub_menu] : "",
          fmt::format("{}.{}{})", variables[index], control_call(script, control), settings.as_settings()));
    }
  }
}

}  // namespace

std::string Script::parameter(const std::string& name, std::optional<ParameterType> type) const {
  const auto entry = parameters.find(name);
  return entry != parameters.end() && entry->second.second == type.value_or(entry->second.second) ? entry->second.first
                                                                                                  : quoted(name);
}

std::string asset_expression(const controller::Asset& asset) {
  if (asset.path.empty())
    return fmt::format("aac.asset_by_guid(\"{}\", {}{})", asset.guid, asset.file_id,
                       asset.type == 2 ? "" : fmt::format(", {}", asset.type));
  using enum controller::Asset::Choice;
  return fmt::format("aac.asset({}{})", quoted(asset.path),
                     asset.choice == main_object
                         ? ""
                         : ", " + (asset.choice == by_name ? quoted(asset.name) : std::to_string(asset.file_id)));
}

void keep_name(const controller::Part& part, const std::string& usual, Pieces& calls) {
  if (part.shown_as && part.shown_as != usual) calls.add("shown_as({})", quoted(*part.shown_as));
}

std::string write_script(const controller::Graph& graph) {
  Script script(graph);
  script.source.statement("aac", "AnimatorAsCode()");
  script.source.statement("", "aac",
                          {{fmt::format("system_name({})", quoted(graph.system_name.value)), "no_asset_key()"}});
  if (graph.has_controller) script.source.statement("controller", "aac.new_controller()");
  script.source.paragraph("Parameters");
  for (const controller::Parameter& parameter : graph.parameters) write_parameter(script, parameter);
  write_assets(script);
  script.source.paragraph("Masks");
  for (Index i = 0; i < graph.masks.size(); ++i) write_mask(script, i);
  // A key or an event can refer to a tree, and a tree to a clip, so clips are declared first and filled in last.
  for (Index i = 0; i < graph.clips.size(); ++i)
    script.links[{Link::Kind::clip, i}] = script.names.take(graph.clips[i].name, "clip");
  for (Index i = 0; i < graph.blend_trees.size(); ++i) {
    const controller::BlendTree& tree = graph.blend_trees[i];
    const bool is_unnamed =
        tree.shown_as.value_or("").empty() || tree.shown_as == "Blend Tree" || tree.shown_as == "BlendTree";
    script.links[{Link::Kind::blend_tree, i}] = script.names.take(
        is_unnamed && tree.type != controller::BlendType::direct ? fmt::format("{} tree", name_of(tree.parameters[0]))
                                                                 : tree.name,
        "tree");
  }
  declare_clips(script);
  write_trees(script);
  write_clips(script);
  write_layers(script);
  script.source.paragraph();
  for (const controller::OverrideController& own : graph.overrides) write_override(script, own);
  write_menus(script);
  return std::move(script.source.text);
}

}  // namespace sinew::rhai
