#include "worker/formats/unity/file_ids.hpp"

#include <xxhash.h>

#include <unordered_map>
#include <unordered_set>

namespace sinew::unity {

FileIds::FileIds(const controller::Graph& graph) : transitions(graph.transitions.size()) {
  std::unordered_set<FileId> used = {0, main_file_id(ClassId::animator_controller)};
  const auto make = [&](std::string_view kind, FileId owner, std::string_view name) {
    const std::string text = fmt::format("{} {} {}", kind, owner, name);
    for (uint64_t seed = 0;; ++seed) {
      const auto id = static_cast<FileId>(XXH64(text.data(), text.size(), seed));
      if (used.insert(id).second) return id;
    }
  };
  const auto name_transitions = [&](FileId owner, const std::vector<controller::Index>& list) {
    std::unordered_map<controller::Index, size_t> earlier;
    for (const controller::Index index : list) {
      const controller::Index to = graph.transitions[index].destination;
      transitions[index] = make("transition", owner, fmt::format("{} {}", states[to], earlier[to]++));
    }
  };

  empty_clip = make("empty clip", 0, "");
  for (const controller::Clip& clip : graph.clips) clips.push_back(make("clip", 0, clip.name));
  for (const controller::BlendTree& tree : graph.blend_trees) blend_trees.push_back(make("tree", 0, tree.name));
  for (const controller::Machine& machine : graph.machines) {
    machines.push_back(make("machine", machine.parent ? machines[*machine.parent] : 0, machine.name));
  }
  for (const controller::State& state : graph.states) {
    states.push_back(make("state", machines[graph.layers[graph.machines[state.machine].layer]], state.name));
  }
  for (size_t i = 0; i < states.size(); ++i) name_transitions(states[i], graph.states[i].transitions);
  for (size_t i = 0; i < machines.size(); ++i) name_transitions(machines[i], graph.machines[i].any_state_transitions);
}

}  // namespace sinew::unity
