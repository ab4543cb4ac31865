#include "worker/formats/unity/asset_reader.hpp"

#include <algorithm>
#include <cmath>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/controller/validation.hpp"
#include "worker/controller/vrchat.hpp"
#include "worker/formats/unity/controller_reader.hpp"
#include "worker/formats/unity/motion_reader.hpp"
#include "worker/formats/unity/references.hpp"

namespace sinew::unity {
namespace {

using controller::Link;
namespace vrchat = controller::vrchat;

void read_override(const AssetFile& file, const YamlNode& fields, MotionReader& motions, controller::Graph& graph) {
  controller::OverrideController result{Namer().name(fields["m_Name"].text, "Override", file.location(fields)),
                                        motions.link(fields["m_Controller"])};
  if (result.base.kind != Link::Kind::asset) file.fail(fields, "this overrides no controller");
  for (const YamlNode& entry : fields["m_Clips"].children)
    result.clips.emplace_back(motions.link(entry["m_OriginalClip"]), motions.link(entry["m_OverrideClip"]));
  graph.overrides.push_back(std::move(result));
}

void read_expression_parameters(const AssetFile& file, const YamlNode& fields, controller::Graph& graph) {
  std::set<std::string> names = {""};  // Old SDKs keep unnamed slots.
  for (const YamlNode& entry : fields["parameters"].children) {
    if (!names.insert(entry["name"].text).second) continue;
    const controller::ParameterType type = vrchat::k_expression_types[file.choice(entry["valueType"], {0, 1, 2})];
    controller::Parameter parameter{{entry["name"].text, file.location(entry)}, type};
    const double value = file.number(entry["defaultValue"]);
    parameter.defaults[parameter.default_slot()] =
        type == controller::ParameterType::floating ? value : std::clamp(std::trunc(value), 0.0, 255.0);
    parameter.is_in_animator = false;
    parameter.exposure = {type, file.flag(entry["saved"]), file.flag(entry["networkSynced"], true)};
    graph.parameters.push_back(std::move(parameter));
  }
}

// Sub-menus in the same file are added to `menus` as they are found.
void read_menus(const AssetFile& file, const AssetObject& root, MotionReader& motions, controller::Graph& graph) {
  std::vector<const AssetObject*> menus = {&root};
  for (controller::Index index = 0; index < menus.size(); ++index) {
    const YamlNode& fields = file.whole(*menus[index], "controls");
    graph.menus.push_back({{fields["m_Name"].text, file.location(fields)}});
    for (const YamlNode& entry : fields["controls"].children) {
      file.choice(entry["type"], {101, 102, 103, 201, 202, 203});
      controller::Control control{{entry["name"].text, file.location(entry)},
                                  index,
                                  static_cast<controller::ControlType>(file.integer(entry["type"], 101)),
                                  entry["parameter"]["name"].text,
                                  file.number(entry["value"])};
      for (const YamlNode& axis : entry["subParameters"].children) control.axes.push_back(axis["name"].text);
      for (const YamlNode& label : entry["labels"].children)
        control.labels.emplace_back(label["name"].text, motions.link(label["icon"]));
      control.icon = motions.link(entry["icon"]);
      if (read_reference(entry["subMenu"])) {
        control.foreign_sub_menu = motions.link(entry["subMenu"]);
      } else if (const AssetObject* sub_menu = file.follow(entry["subMenu"])) {
        control.sub_menu = static_cast<controller::Index>(std::ranges::find(menus, sub_menu) - menus.begin());
        if (control.sub_menu == menus.size()) menus.push_back(sub_menu);
      }
      graph.menus.back().controls.push_back(append(graph.controls, std::move(control)));
    }
  }
}

void read_main_object(const AssetFile& file, controller::Graph& graph, Diagnostics& warnings) {
  if (file.objects.empty())
    throw InputError("unity-invalid", {file.path}, "the file holds no object", "is it cut off?");
  const auto found = std::ranges::find_if(
      file.objects, [](const AssetObject& object) { return object.id == FileId{object.class_id} * 100'000; });
  const AssetObject& main = found != file.objects.end() ? *found : file.objects.front();
  const controller::Asset script = read_reference(main.fields["m_Script"]).value_or(controller::Asset());
  MotionReader motions(file, graph, warnings);
  if (main.class_id == static_cast<int>(ClassId::override_controller)) {
    read_override(file, file.whole(main, "m_Clips"), motions, graph);
  } else if (script.is(vrchat::parameters_script())) {
    read_expression_parameters(file, file.whole(main, "parameters"), graph);
  } else if (script.is(vrchat::menu_script())) {
    read_menus(file, main, motions, graph);
  } else if (motions.link(main).kind == Link::Kind::nothing) {
    warnings.pop_back();
    throw InputError("unknown-format", {file.path},
                     fmt::format("this holds a {}, which is not an asset of an Animator", shorten(main.fields.key)));
  }
  motions.finish();
}

}  // namespace

bool is_graph_file(std::string_view path) {
  return std::ranges::count(std::array{".controller", ".overridecontroller", ".anim", ".mask", ".asset"},
                            extension_of(path)) > 0;
}

controller::Graph read_graph(Sources& sources, const std::string& path, Diagnostics& warnings) {
  if (!is_graph_file(path))
    throw InputError("unknown-format", {path}, "this is not one of Unity's animation assets",
                     "those are .controller, .overrideController, .anim, .mask and .asset files");
  const AssetFile file(sources.read_required(path, k_largest_asset), path);
  controller::Graph graph{.system_name = {valid_utf8(stem_of(path)), {path}}, .needs_asset_key = false};
  if (extension_of(path) == ".controller") {
    read_controller(file, {}, graph, warnings);
  } else {
    read_main_object(file, graph, warnings);
  }
  Diagnostics faults;
  validate(graph, controller::Extent::whole, faults);
  if (const auto fault = std::ranges::find(faults, Severity::error, &Diagnostic::severity); fault != faults.end())
    throw InputError(*fault);
  return graph;
}

}  // namespace sinew::unity
