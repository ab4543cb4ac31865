// VRChat's expressions menu.
#include <fmt/core.h>

#include "worker/base/text.hpp"
#include "worker/controller/vrchat.hpp"
#include "worker/dsl/calls.hpp"

namespace sinew::dsl {
namespace {

using controller::ControlType;
using controller::ParameterType;

// A control works only on an expression parameter, so it makes its parameter one.
void expose(Session& session, Index index) {
  controller::Parameter& parameter = session.graph.parameters[index];
  if (parameter.exposure || controller::vrchat::built_in_type(parameter.name)) return;
  parameter.exposure = {std::min(parameter.type, ParameterType::boolean)};
  session.exposed_by_menu.insert(index);
}

std::string exposed_name(const Call& c, const Value& value) {
  if (value.is(Type::string)) return to_text(value);
  const std::string& name = graph(c).parameters[index_of(value)].name;
  if (controller::vrchat::built_in_type(name))
    report(c, "parameter-type", fmt::format("VRChat sets `{}` itself, so a menu cannot", name));
  expose(session(c), index_of(value));
  return name;
}

// Those that a control or a driver can give a value other than 0 and 1.
std::set<std::string> find_graded(const controller::Graph& graph) {
  std::set<std::string> names;
  for (const controller::Control& control : graph.controls) {
    if (control.value != 1) names.insert(control.parameter);
    names.insert(control.axes.begin(), control.axes.end());
  }
  for (const controller::Behaviour& behaviour : graph.behaviours) {
    if (!controller::vrchat::is_driver(behaviour)) continue;
    for (const controller::Field& entry : behaviour.fields["parameters"].children) {
      const std::string& value = entry["value"].text;
      if (controller::vrchat::change_of(entry) != controller::vrchat::Change::set || (value != "0" && value != "1"))
        names.insert(entry["name"].text);
    }
  }
  return names;
}

// The parameters that follow the name are the control's own for a button or toggle, and otherwise its axes.
Index add_control(const Call& c, ControlType type) {
  const Settings settings(c, {"icon", "parameter", "value", "labels"});
  controller::Control control{new_part(c), index_of(c[0]), type};
  const bool is_switch = type <= ControlType::toggle;
  if (const Value* value = is_switch && c.size() > 3 && c[3].is_number() ? &c[3] : settings.find("value"))
    control.value = to_number(c, *value);
  if (const Value* own = is_switch ? &c[2] : settings.find("parameter")) control.parameter = exposed_name(c, *own);
  for (size_t i = 2; type >= ControlType::two_axis && i < c.size() && !c[i].is(Type::map); ++i) {
    to_parameter_name(c, c[i], ParameterType::floating, "a puppet");
    control.axes.push_back(exposed_name(c, c[i]));
  }
  if (const Value* icon = settings.find("icon")) control.icon = to_asset_link(*icon);
  for (size_t i = 0; settings.find("labels") != nullptr && i < to_list(*settings.find("labels")).size(); ++i) {
    const Value& label = to_list(*settings.find("labels"))[i];
    const bool has_icon = label.is(Type::array) && to_list(label).size() == 2;
    origin(c);
    control.labels.emplace_back(to_text(has_icon ? to_list(label)[0] : label),
                                has_icon ? to_asset_link(to_list(label)[1]) : Link());
  }
  const Index index = append(graph(c).controls, std::move(control));
  graph(c).menus[index_of(c[0])].controls.push_back(index);
  return index;
}

}  // namespace

void settle_menus(Session& session) {
  controller::Graph& graph = session.graph;
  if (graph.controls.empty()) return;
  const auto expose_named = [&](const std::string& name) {
    if (const auto index = session.parameter_names.find(graph.parameters, name)) expose(session, *index);
  };
  for (const controller::Control& control : graph.controls) {
    expose_named(control.parameter);
    std::ranges::for_each(control.axes, expose_named);
  }
  const std::set<std::string> graded = find_graded(graph);
  for (const Index index : session.exposed_by_menu) {
    controller::Parameter& own = graph.parameters[index];
    const bool is_switch = !graded.contains(own.name) && (own.default_value() == 0 || own.default_value() == 1);
    if (own.type == ParameterType::floating && is_switch) own.exposure->type = ParameterType::boolean;
  }
}

void add_menu_calls(Library& library) {
  library.add("menu", "Aac", [](const Call& c) {
    if (graph(c).menus.empty()) graph(c).menus.push_back({{"Menu", origin(c)}});
    return handle("Menu");
  });
  const auto add = [&](std::string_view name, ControlType type, size_t parameters, std::string_view more = "") {
    std::string signature = "Menu, string";
    for (size_t i = 0; i < parameters; ++i) signature += ", " + k_parameter_name;
    add_setter(library, name, signature.append(more).append(", map?"), [type](const Call& c) { add_control(c, type); });
  };
  for (const char* value : {"", ", number"}) {
    add("button", ControlType::button, 1, value);
    add("toggle", ControlType::toggle, 1, value);
  }
  add("radial", ControlType::radial, 1);
  add("two_axis", ControlType::two_axis, 2);
  add("four_axis", ControlType::four_axis, 4);
  library.add("sub_menu", "Menu, string, map?", [](const Call& c) {
    const Index control = add_control(c, ControlType::sub_menu);
    return handle("Menu", graph(c).controls[control].sub_menu = append(graph(c).menus, {new_part(c)}));
  });
  add_setter(library, "link_menu", "Menu, string, Asset|(), map?", [](const Call& c) {
    const Index control = add_control(c, ControlType::sub_menu);
    graph(c).controls[control].foreign_sub_menu = to_link(c[2]);
  });
}

}  // namespace sinew::dsl
