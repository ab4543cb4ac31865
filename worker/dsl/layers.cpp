// Layers: new, synced, and merged from an existing controller.
#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/controller/vrchat.hpp"
#include "worker/dsl/calls.hpp"
#include "worker/formats/unity/controller_reader.hpp"

namespace sinew::dsl {
namespace {

Index layer_index(const Call& c, size_t argument = 0) { return graph(c).machines[index_of(c[argument])].layer; }
controller::Layer& layer(const Call& c) { return graph(c).layers[layer_index(c)]; }

[[noreturn]] void fail_no_layer(std::string_view name, const std::vector<std::string>& names) {
  script::Meter::current().spend(100 * names.size());
  const std::string typo = did_you_mean(name, names);
  throw ScriptError(fmt::format("there is no layer `{}`", shorten(name)),
                    typo.empty() ? "the layers are " + list_some(names, 20) : typo);
}

Value find_layer(const Call& c) {
  std::vector<std::string> names;
  script::Meter::current().spend(8 * graph(c).layers.size());
  for (const controller::Layer& own : graph(c).layers) {
    if (own.name == c[1].text()) return handle("Layer", own.machine);
    names.push_back(own.name);
  }
  fail_no_layer(c[1].text(), names);
}

void merge(const Call& c) {
  const Settings settings(c, {"only", "except", "playable"});
  const auto names_in = [&](std::string_view key) {
    std::set<std::string> names;
    for (size_t i = 0; settings.find(key) != nullptr && i < to_list(*settings.find(key)).size(); ++i)
      names.insert(to_text(to_list(*settings.find(key))[i]));
    return names;
  };
  std::set<std::string> only = names_in("only");
  const std::set<std::string> except = names_in("except");
  unity::MergeSettings how{[&](const std::string& name) {
    return (settings.find("only") == nullptr || only.contains(name)) && !except.contains(name);
  }};
  if (const Value* playable = settings.find("playable")) {
    // The other playable layers cannot be controlled.
    std::vector all(controller::vrchat::k_playables.begin(), controller::vrchat::k_playables.end());
    all.insert(all.end(), {"base", "sitting", "t_pose", "ik_pose"});
    how.playable = to_choice(*playable, all);
  }

  const std::string path = to_project_path(c[1]);
  const std::optional<std::string> text = session(c).sources.read(path, unity::k_largest_asset);
  if (!text)
    throw InputError("missing-asset", origin(c), fmt::format("`{}` is not there", shorten(path, 200)),
                     "the path is relative to the project's root, where sinew.toml goes");
  script::Meter::current().take_memory(text->size() + 100'000);
  // A file with a fault must leave no half-read part behind.
  controller::Graph merged = graph(c);
  script::Meter::current().spend(100 * (merged.states.size() + merged.transitions.size()));
  const std::vector<std::string> names =
      unity::read_controller(unity::AssetFile(*text, path), how, merged, session(c).diagnostics);
  graph(c) = std::move(merged);
  only.insert(except.begin(), except.end());
  for (const std::string& name : only) {
    if (std::ranges::count(names, name) == 0) fail_no_layer(name, names);
  }
}

Value synced_state(const Call& c) {
  std::vector<controller::SyncedState>& states = layer(c).synced_states;
  script::Meter::current().spend(states.size() / 4);
  const auto place =
      static_cast<size_t>(std::ranges::find(states, index_of(c[1]), &controller::SyncedState::state) - states.begin());
  const Location location = origin(c);
  if (place == states.size()) states.push_back({index_of(c[1]), location});
  return handle("SyncedState", append(session(c).synced_states, {layer_index(c), place}));
}

}  // namespace

void add_layer_calls(Library& library) {
  library.add("layer", "Controller, string", [](const Call& c) {
    const Index index = add_layer(graph(c), new_part(c));
    return handle("Layer", graph(c).layers[index].machine);
  });
  library.add("find_layer", "Controller, string", find_layer);
  add_setter(library, "merge", "Controller, string, map?", merge);

  add_setter(library, "weight", "Layer, number", [](const Call& c) { layer(c).weight = to_number(c, c[1]); });
  add_setter(library, "additive", "Layer, bool?", [](const Call& c) { layer(c).is_additive = optional_flag(c); });
  add_setter(library, "ik_pass", "Layer, bool?", [](const Call& c) { layer(c).has_ik_pass = optional_flag(c); });
  add_setter(library, "mask", "Layer, Mask|Asset|()", [](const Call& c) { layer(c).mask = to_link(c[1]); });
  add_setter(library, "machine_name", "Layer, string",
             [](const Call& c) { graph(c).machines[index_of(c[0])].shown_as = to_text(c[1]); });
  add_setter(library, "write_defaults", "Layer, bool",
             [](const Call& c) { layer(c).writes_defaults = c[1].boolean(); });
  add_setter(library, "synced_to", "Layer, Layer", [](const Call& c) { layer(c).synced_to = layer_index(c, 1); });
  add_setter(library, "affects_timing", "Layer, bool?",
             [](const Call& c) { layer(c).affects_timing = optional_flag(c); });
  library.add("synced_state", "Layer, State", synced_state);
  add_setter(library, "set_motion", "SyncedState, " + k_motion, [](const Call& c) {
    const auto [own, place] = session(c).synced_states[index_of(c[0])];
    graph(c).layers[own].synced_states[place].motion = to_link(c[1]);
  });
}

}  // namespace sinew::dsl
