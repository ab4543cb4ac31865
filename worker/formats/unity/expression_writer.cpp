#include "worker/formats/unity/expression_writer.hpp"

#include <algorithm>

#include "worker/controller/vrchat.hpp"
#include "worker/formats/unity/references.hpp"

namespace sinew::unity {
namespace {

namespace vrchat = controller::vrchat;

YamlNode named(const std::string& name) {
  YamlNode node{YamlNode::Kind::map};
  node.set("name", name);
  return node;
}

YamlNode to_node(const OutputFile& file, const controller::Control& control) {
  YamlNode node = named(control.name);
  node.set("icon", reference_node(file.locate(control.icon)));
  node.set("type", std::to_string(static_cast<int>(control.type)));
  node.set("parameter", named(control.parameter));
  node.set("value", number(control.value));
  node.set("style", "0");
  node.set("subMenu", reference_node(control.sub_menu == controller::k_none
                                         ? file.locate(control.foreign_sub_menu)
                                         : controller::Asset{.file_id = file.ids.menus[control.sub_menu]}));
  YamlNode& axes = node.set("subParameters", {YamlNode::Kind::list});
  for (const std::string& axis : control.axes) axes.children.push_back(named(axis));
  YamlNode& labels = node.set("labels", {YamlNode::Kind::list});
  for (const auto& [text, icon] : control.labels)
    labels.children.emplace_back(named(text)).set("icon", reference_node(file.locate(icon)));
  return node;
}

}  // namespace

void put_expression_parameters(OutputFile& file, std::string_view name) {
  controller::Behaviour object{vrchat::parameters_script()};
  YamlNode& list = object.fields.set("parameters", {YamlNode::Kind::list});
  for (const controller::Parameter& parameter : file.graph.parameters) {
    if (!parameter.exposure) continue;
    YamlNode& entry = list.children.emplace_back(named(parameter.name));
    entry.set("valueType", std::to_string(std::ranges::find(vrchat::k_expression_types, parameter.exposure->type) -
                                          vrchat::k_expression_types.begin()));
    entry.set("saved", std::to_string(flag(parameter.exposure->is_saved)));
    entry.set("defaultValue", number(parameter.default_value()));
    entry.set("networkSynced", std::to_string(flag(parameter.exposure->is_synced)));
  }
  put_script_object(file, main_file_id(ClassId::script), object, name);
}

void put_menus(OutputFile& file, std::string_view name) {
  for (size_t i = 0; i < file.graph.menus.size(); ++i) {
    const controller::Menu& menu = file.graph.menus[i];
    controller::Behaviour object{vrchat::menu_script()};
    YamlNode& list = object.fields.set("controls", {YamlNode::Kind::list});
    for (const controller::Index control : menu.controls)
      list.children.push_back(to_node(file, file.graph.controls[control]));
    put_script_object(file, file.ids.menus[i], object, i == 0 ? name : menu.name);
  }
}

}  // namespace sinew::unity
