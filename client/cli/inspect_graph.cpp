#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "client/cli/graph_files.hpp"
#include "worker/base/text.hpp"
#include "worker/controller/lowering.hpp"
#include "worker/formats/graphviz/writer.hpp"
#include "worker/runtime/unity_curves.hpp"

namespace sinew::cli {
namespace {

using controller::Link;
using Json = nlohmann::ordered_json;

// A script can make trees that nothing plays.
size_t count_played_trees(const controller::Graph& graph) {
  std::vector<bool> is_played(graph.blend_trees.size(), !graph.has_controller);
  const auto play = [&](const std::optional<Link>& motion) {
    if (motion && motion->kind == Link::Kind::blend_tree) is_played[motion->index] = true;
  };
  for (const controller::State& state : graph.states) play(state.motion);
  for (const controller::Layer& layer : graph.layers) {
    for (const controller::SyncedState& synced : layer.synced_states) play(synced.motion);
  }
  std::vector<controller::Index> parents_first = trees_children_first(graph);
  std::ranges::reverse(parents_first);
  for (const controller::Index tree : parents_first) {
    for (const controller::BlendChild& child : graph.blend_trees[tree].children)
      play(is_played[tree] ? child.motion : Link());
  }
  return static_cast<size_t>(std::ranges::count(is_played, true));
}

std::string name_of(const controller::Graph& graph, const Link& link) {
  if (link.kind == Link::Kind::clip) return graph.clips[link.index].name;
  if (link.kind != Link::Kind::asset) return {};
  const controller::Asset& asset = graph.assets[link.index];
  return asset.path.empty() ? fmt::format("{}:{}", asset.guid, asset.file_id) : asset.path;
}

Json sample(const controller::Clip& clip, const std::vector<double>& times) {
  Json samples = Json::array();
  for (const controller::Curve& curve : clip.curves) {
    if (curve.keys.empty() || curve.holds_objects) continue;
    const rig::Spline spline = runtime::spline_of(curve, 0);
    std::vector<double> values;
    for (const double time : times) values.push_back(spline.at(time));
    samples.push_back({{"path", curve.path},
                       {"property", curve.property},
                       {"muscle", runtime::muscle_curve(curve).has_value()},
                       {"values", values}});
  }
  return samples;
}

Json summarise(const controller::Clip& clip, const std::vector<double>& times) {
  const auto stop = clip.settings.find("m_StopTime");
  const bool is_elsewhere = !clip.source.empty() || !clip.model.empty();
  Json out = {{"name", clip.name},
              {"duration",
               stop != clip.settings.end() ? Json(stop->second) : (is_elsewhere ? Json() : Json(natural_length(clip)))},
              {"loop", clip.looping.value_or(false)},
              {"curves", clip.curves.size()},
              {"events", clip.events.size()}};
  if (is_elsewhere) out["from"] = clip.model.empty() ? clip.source : clip.model;
  if (!times.empty()) out["samples"] = sample(clip, times);
  return out;
}

Json summarise(const controller::Graph& graph, const std::vector<double>& times) {
  Json out = {{"counts",
               {{"layers", graph.layers.size()},
                {"parameters", std::ranges::count_if(graph.parameters, &controller::Parameter::is_in_animator)},
                {"states", graph.states.size()},
                {"transitions", graph.transitions.size()},
                {"blend_trees", count_played_trees(graph)},
                {"behaviours", graph.behaviours.size()}}}};
  for (const char* list : {"parameters", "layers", "clips", "masks", "overrides", "menus"}) out[list] = Json::array();
  for (const controller::Parameter& parameter : graph.parameters) {
    out["parameters"].push_back({{"name", parameter.name},
                                 {"type", controller::k_type_names[static_cast<size_t>(parameter.type)]},
                                 {"default", parameter.default_value()},
                                 {"exposed", parameter.exposure.has_value()}});
  }
  for (const controller::Layer& layer : graph.layers) {
    out["layers"].push_back({{"name", layer.shown_as.value_or(layer.name)},
                             {"weight", layer.weight},
                             {"additive", layer.is_additive},
                             {"synced_to", layer.synced_to ? Json(graph.layers[*layer.synced_to].name) : Json()},
                             {"states", Json::array()}});
  }
  for (const controller::State& state : graph.states)
    out["layers"][graph.machines[state.machine].layer]["states"].push_back(path_of(graph, state));
  for (const controller::Clip& clip : graph.clips) out["clips"].push_back(summarise(clip, times));
  for (const controller::Mask& mask : graph.masks) {
    Json& entry = out["masks"].emplace_back(
        Json{{"name", mask.name}, {"body_parts", Json::array()}, {"transforms", Json::array()}});
    for (size_t i = 0; i < mask.parts.size(); ++i) {
      if (mask.parts[i]) entry["body_parts"].push_back(controller::k_body_parts[i]);
    }
    for (const auto& [path, is_on] : mask.paths) {
      if (is_on) entry["transforms"].push_back(path);
    }
  }
  for (const controller::OverrideController& own : graph.overrides) {
    Json& entry = out["overrides"].emplace_back(
        Json{{"name", own.name}, {"base", name_of(graph, own.base)}, {"clips", Json::array()}});
    for (const auto& [original, replacement] : own.clips)
      entry["clips"].push_back(name_of(graph, original) + " -> " + name_of(graph, replacement));
  }
  for (const controller::Menu& menu : graph.menus) {
    Json& entry = out["menus"].emplace_back(Json{{"name", menu.name}, {"controls", Json::array()}});
    for (const controller::Index control : menu.controls) entry["controls"].push_back(graph.controls[control].name);
  }
  return out;
}

// Each entry as its name and then its other fields, leaving out those that are empty or false.
std::string describe(const Json& entry) {
  std::vector<std::string> fields;
  for (const auto& [key, value] : entry.items()) {
    if (key == "name" || value.empty() || value == false || (value.is_string() && value.get<std::string>().empty()))
      continue;
    std::vector<std::string> items;
    for (const Json& item : value)
      items.push_back(item.is_string() ? item.get<std::string>()
                                       : (item.is_number() ? controller::stored_number(item.get<double>()) : ""));
    fields.push_back(
        value.is_boolean() ? key : fmt::format("{}{} {}", key, value.is_array() ? ":" : "", list_some(items, 8)));
  }
  return printable(join(fields, "; "));
}

std::string to_text(const Json& summary) {
  std::string out;
  for (const auto& [key, list] : summary.items()) {
    if (key == "counts" || list.empty()) continue;
    out += fmt::format("{}{} ({})\n", static_cast<char>(key[0] - 'a' + 'A'), key.substr(1), list.size());
    for (const Json& entry : list)
      out += fmt::format("  {:<32} {}\n", printable(entry["name"].get<std::string>()), describe(entry));
  }
  const Json& counts = summary["counts"];
  return out + fmt::format("{} states, {} transitions, {} blend trees, {} behaviours\n", counts["states"].dump(),
                           counts["transitions"].dump(), counts["blend_trees"].dump(), counts["behaviours"].dump());
}

}  // namespace

int inspect_graph(const Arguments& arguments) {
  return console::with_file(arguments.file, [&](console::SingleFile& file) {
    std::optional<controller::Graph> graph = load_graph(file);
    if (!graph && !has_errors(file.diagnostics))
      throw InputError("one-controller", {file.path}, "the script makes no controller");
    if (!graph) return;
    if (arguments.dot || !graph->overrides.empty()) AssetIndex(file.sources.root()).resolve(*graph);
    if (arguments.dot) return console::print(graphviz::to_dot(*graph));
    const Json summary = summarise(lower_for_unity(std::move(*graph), false), arguments.times);
    console::print(arguments.json ? summary.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"
                                  : to_text(summary));
  });
}

}  // namespace sinew::cli
