#include "worker/formats/unity/file_ids.hpp"

#include <xxhash.h>

#include <unordered_map>
#include <unordered_set>

namespace sinew::unity {

using controller::Index;

FileIds::FileIds(const controller::Graph& graph)
    : transitions(graph.transitions.size()), behaviours(graph.behaviours.size()) {
  std::unordered_set<FileId> used = {0, main_file_id(ClassId::animator_controller)};
  const auto make = [&](std::string_view kind, FileId owner, std::string_view name) {
    const std::string text = fmt::format("{} {} {}", kind, owner, name);
    for (uint64_t seed = 0;; ++seed) {
      const auto id = static_cast<FileId>(XXH64(text.data(), text.size(), seed));
      if (used.insert(id).second) return id;
    }
  };
  const auto name_transitions = [&](std::string_view kind, FileId owner, const std::vector<Index>& list) {
    std::unordered_map<FileId, size_t> earlier;
    for (const Index index : list) {
      const FileId to = of(graph.transitions[index].destination);
      transitions[index] = make(kind, owner, fmt::format("{} {}", to, earlier[to]++));
    }
  };
  const auto name_behaviours = [&](FileId owner, const std::vector<Index>& list, FileId synced_layer = 0) {
    for (size_t i = 0; i < list.size(); ++i)
      behaviours[list[i]] = make("behaviour", owner, fmt::format("{} {}", synced_layer, i));
  };

  empty_clip = make("empty clip", 0, "");
  for (const controller::Clip& clip : graph.clips) clips.push_back(make("clip", 0, clip.name));
  for (const controller::BlendTree& tree : graph.blend_trees) blend_trees.push_back(make("tree", 0, tree.name));
  for (const controller::Mask& mask : graph.masks) masks.push_back(make("mask", 0, mask.name));
  for (const controller::Machine& machine : graph.machines) {
    machines.push_back(make("machine", machine.parent ? machines[*machine.parent] : 0, machine.name));
  }
  // A state keeps its id when it moves between machines, unless an earlier one in its layer has its name.
  std::unordered_set<std::string> names;
  for (const controller::State& state : graph.states) {
    const Index layer = graph.machines[state.machine].layer;
    const bool is_first = names.insert(fmt::format("{} {}", layer, state.name)).second;
    states.push_back(make(is_first ? "state" : "namesake",
                          machines[is_first ? graph.layers[layer].machine : state.machine], state.name));
  }
  for (size_t i = 0; i < states.size(); ++i) {
    name_transitions("transition", states[i], graph.states[i].transitions);
    name_behaviours(states[i], graph.states[i].behaviours);
  }
  for (size_t i = 0; i < machines.size(); ++i) {
    name_transitions("transition", machines[i], graph.machines[i].any_state_transitions);
    name_transitions("entry transition", machines[i], graph.machines[i].entry_transitions);
    name_transitions("machine transition", machines[i], graph.machines[i].transitions);
    name_behaviours(machines[i], graph.machines[i].behaviours);
  }
  for (const controller::Layer& layer : graph.layers) {
    for (const controller::SyncedState& synced : layer.synced_states)
      name_behaviours(states[synced.state], synced.behaviours, machines[layer.machine]);
  }
  std::unordered_map<std::string_view, size_t> menu_names;
  for (const controller::Menu& menu : graph.menus) {
    menus.push_back(menus.empty() ? main_file_id(ClassId::script)
                                  : make("menu", static_cast<FileId>(menu_names[menu.name]++), menu.name));
  }
}

FileId FileIds::of(const controller::Link& link) const {
  using enum controller::Link::Kind;
  return (link.kind == clip ? clips : (link.kind == mask ? masks : blend_trees))[link.index];
}

FileId FileIds::of(const controller::Destination& destination) const {
  using enum controller::Destination::Kind;
  return destination.kind == state ? states[destination.index]
                                   : (destination.kind == machine ? machines[destination.index] : 0);
}

}  // namespace sinew::unity
