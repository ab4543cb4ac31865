#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/lint/linter.hpp"

namespace sinew::lint {
namespace {

// With weights that sum to one, a direct tree does not build on its last output.
bool can_diverge(const controller::Graph& graph, const controller::State& state) {
  const controller::BlendTree& tree = graph.blend_trees[state.motion->index];
  return tree.type != controller::BlendType::direct || (!tree.is_normalised && tree.children.size() > 1);
}

bool is_empty(const Linter& linter, const controller::State& state) {
  const auto clips = state.motion ? linter.clips_of(*state.motion) : std::nullopt;
  return clips && std::ranges::all_of(*clips, [](const controller::Clip* clip) { return clip->curves.empty(); });
}

std::string others(size_t count) { return count == 0 ? "" : fmt::format(", like {} more", count); }

}  // namespace

void check_write_defaults(Linter& linter) {
  const controller::Graph& graph = linter.graph;
  const std::vector<bool> is_on = find_write_defaults(graph, linter.settings.writes_defaults);
  const std::vector<bool> is_direct = find_direct_states(graph);
  std::vector<size_t> state_counts(graph.layers.size());
  std::vector<bool> animates(graph.layers.size());
  for (const controller::State& state : graph.states) {
    ++state_counts[graph.machines[state.machine].layer];
    if (state.motion && !is_empty(linter, state)) animates[graph.machines[state.machine].layer] = true;
  }

  std::array<std::vector<const controller::State*>, 2> by_setting;
  std::map<Index, std::vector<const controller::State*>> empty_by_layer;
  for (size_t i = 0; i < graph.states.size(); ++i) {
    const controller::State& state = graph.states[i];
    const Index layer = graph.machines[state.machine].layer;
    const Owners owners = linter.owners_of(state);
    // These need Write Defaults, or do no harm with them, whatever the rest has.
    const bool is_exempt = is_on[i] && (is_direct[i] || state_counts[layer] == 1 || graph.layers[layer].is_additive);
    if (!is_exempt && !linter.is_allowed("mixed-write-defaults", owners))
      by_setting[is_on[i] ? 1 : 0].push_back(&state);
    if (is_on[i] || linter.is_allowed("harmful-write-defaults", owners)) continue;
    if (is_direct[i] && can_diverge(graph, state)) {
      linter.report("harmful-write-defaults", owners,
                    fmt::format("`{}` plays a direct tree with Write Defaults off, so its values build on themselves",
                                shorten(state.name)),
                    "turn Write Defaults on in this state");
    }
    if (layer > 0 && graph.layers[layer].weight > 0 && animates[layer] && is_empty(linter, state))
      empty_by_layer[layer].push_back(&state);
  }

  for (const auto& [layer, states] : empty_by_layer) {
    linter.report(
        "harmful-write-defaults", linter.owners_of(*states[0]),
        fmt::format("`{}` in the layer `{}` has Write Defaults off and no curves{}, so it can overwrite lower layers",
                    shorten(states[0]->name), shorten(graph.layers[layer].name), others(states.size() - 1)),
        "give it a clip that animates an object which is not there; in a script, leave its motion unset");
  }
  if (by_setting[0].empty() || by_setting[1].empty()) return;
  const bool few_are_on = by_setting[1].size() <= by_setting[0].size();
  const auto& few = by_setting[few_are_on ? 1 : 0];
  linter.report("mixed-write-defaults", linter.owners_of(*few[0]),
                fmt::format("`{}` has Write Defaults {}{}, and {} of the other states have it {}",
                            shorten(few[0]->name), few_are_on ? "on" : "off", others(few.size() - 1),
                            by_setting[few_are_on ? 0 : 1].size(), few_are_on ? "off" : "on"),
                "while any state with it off plays, those with it on stop restoring defaults");
}

}  // namespace sinew::lint
