#include "worker/controller/validation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "worker/base/text.hpp"

namespace sinew::controller {
namespace {

class Validator {
 public:
  Validator(const Graph& graph, Diagnostics& diagnostics) : m_graph(graph), m_diagnostics(diagnostics) {}

  void check_completeness() {
    check_setting(m_graph.system_name, "system_name");
    if (m_graph.needs_asset_key) check_setting(m_graph.asset_key, "asset_key");
    for (const BlendTree& tree : m_graph.blend_trees) {
      if (tree.type) continue;
      report("blend-tree", tree.origin, fmt::format("the blend tree `{}` has no type", shorten(tree.name)),
             "call simple_1d, simple_directional_2d, freeform_directional_2d, freeform_cartesian_2d or direct on it");
    }
    for (const Clip& clip : m_graph.clips) {
      for (const VectorCurve& vector : vector_curves(clip)) check_vector(clip, vector);
    }
  }

  void check_consistency() {
    check_names();
    for (const Clip& clip : m_graph.clips) {
      for (const Curve& curve : clip.curves) check_curve(curve);
    }
    for (const BlendTree& tree : m_graph.blend_trees) check_tree(tree);
    trees_children_first(m_graph,
                         [&](const BlendChild& child, std::span<const Index> path) { report_cycle(child, path); });
    for (const Transition& transition : m_graph.transitions) check_transition(transition);
    for (const Layer& layer : m_graph.layers) check_syncing(layer);
  }

 private:
  void report(std::string code, const Location& origin, std::string message, std::string hint = {}) {
    m_diagnostics.push_back(error(std::move(code), origin, std::move(message), std::move(hint)));
  }

  std::string layer_name(Index layer) const { return shorten(m_graph.layers[layer].name); }
  Index layer_of_state(Index state) const { return m_graph.machines[m_graph.states[state].machine].layer; }

  void check_setting(const Setting& setting, std::string_view call) {
    if (!setting.value.empty()) return;
    report("missing-setting", setting.origin, fmt::format("`{}` is not set", call),
           fmt::format("call aac.{}(\"...\") with some text", call));
  }

  // `scope` tells apart the lists within which a name must be unique.
  void check_name(std::string_view what, Index scope, const std::string& name, const Location& origin) {
    if (name.empty()) return report("empty-name", origin, fmt::format("{} needs a name", what));
    const auto [first, is_new] = m_names.emplace(fmt::format("{} {} {}", what, scope, name), &origin);
    if (is_new) return;
    report("duplicate-name", origin, fmt::format("there is already {} called `{}`", what, shorten(name)),
           fmt::format("the first is at {}", to_string(*first->second)));
  }

  void check_names() {
    const auto check_all = [&](std::string_view what, const auto& parts) {
      for (const Part& part : parts) check_name(what, 0, part.name, part.origin);
    };
    check_all("a parameter", m_graph.parameters);
    check_all("a clip", m_graph.clips);
    check_all("a blend tree", m_graph.blend_trees);
    check_all("a mask", m_graph.masks);
    check_all("a layer", m_graph.layers);
    check_all("an override controller", m_graph.overrides);
    for (const Machine& machine : m_graph.machines) {
      if (machine.parent) check_name("a sub-machine", *machine.parent, unity_name({machine.name}), machine.origin);
    }
    for (const State& state : m_graph.states)
      check_name("a state", state.machine, unity_name({state.name}), state.origin);
  }

  void check_curve(const Curve& curve) {
    if (curve.class_id == 0) {
      const std::array<std::string, 4> known = {"m_IsActive", "m_LocalPosition.x", "m_LocalScale.x",
                                                "localEulerAnglesRaw.x"};
      const std::string typo = did_you_mean(curve.property, known);
      report("unknown-property", curve.origin,
             fmt::format("the property `{}` does not tell its component", shorten(curve.property)),
             typo.empty() ? "name that too, as in clip.curve(path, \"MeshRenderer\", property)" : typo);
    }
    for (size_t i = 1; i < curve.keys.size(); ++i) {
      if (static_cast<float>(curve.keys[i].time) != static_cast<float>(curve.keys[i - 1].time) ||
          curve.keys[i].origin.file.empty())
        continue;
      m_diagnostics.push_back(warning("duplicate-key", curve.keys[i].origin,
                                      fmt::format("this key replaces another at {} s", curve.keys[i].time),
                                      fmt::format("the other is at {}", to_string(curve.keys[i - 1].origin))));
    }
  }

  void check_vector(const Clip& clip, const VectorCurve& vector) {
    const Curve& first = clip.curves[vector.first];
    const auto is_weighted = [](const Key& key) { return key.in_weight || key.out_weight; };
    const auto shape = [](const Key& key) {
      return std::tuple(key.time, key.in_weight.has_value(), key.out_weight.has_value());
    };
    for (size_t axis = 0; axis < vector.property->width; ++axis) {
      const Index part = vector.components[axis];
      if (part == k_none || clip.curves[part].keys.empty() != first.keys.empty()) {
        return report(
            "transform-curve", first.origin,
            fmt::format("`{}.{}` of `{}` has no keys", vector.property->name, "xyzw"[axis], shorten(first.path)),
            "Unity animates all the components of a transform's property, or none");
      }
      const std::vector<Key>& keys = clip.curves[part].keys;
      if ((std::ranges::any_of(keys, is_weighted) || std::ranges::any_of(first.keys, is_weighted)) &&
          !std::ranges::equal(keys, first.keys, {}, shape, shape)) {
        return report(
            "transform-curve", first.origin,
            fmt::format("the components of `{}` have different keys, and some have weights", vector.property->name),
            "give them keys at the same times, with weights on the same sides");
      }
    }
  }

  void check_tree(const BlendTree& tree) {
    for (const BlendChild& child : tree.children) {
      if (!tree.type || child.axes == axis_count(*tree.type)) continue;
      constexpr std::array k_calls = {"add_motion_direct(motion, parameter)", "add_motion(motion, threshold)",
                                      "add_motion(motion, x, y)"};
      report("blend-tree", child.origin, fmt::format("this child does not fit the type of `{}`", shorten(tree.name)),
             fmt::format("use {}", k_calls[axis_count(*tree.type)]));
    }
  }

  void report_cycle(const BlendChild& child, std::span<const Index> path) {
    constexpr size_t k_most_reports = 20;  // Each walks its path.
    if (++m_cycles > k_most_reports) return;
    std::vector<std::string> names;
    for (auto tree = std::ranges::find(path, child.motion.index); tree != path.end(); ++tree)
      names.push_back(shorten(m_graph.blend_trees[*tree].name));
    report("blend-tree", child.origin, fmt::format("the blend tree `{}` would hold itself", names.front()),
           "the cycle is " + list_some(names, 10));
  }

  void check_transition(const Transition& transition) {
    const auto [kind, index] = transition.destination;
    if (kind != Destination::Kind::state && kind != Destination::Kind::machine) return;
    const Index layer = kind == Destination::Kind::state ? layer_of_state(index) : m_graph.machines[index].layer;
    if (layer == transition.layer) return;
    report("transition-target", transition.origin,
           fmt::format("a transition in the layer `{}` cannot go to `{}`, which is in the layer `{}`",
                       layer_name(transition.layer), shorten(describe(m_graph, transition.destination)),
                       layer_name(layer)));
  }

  void check_syncing(const Layer& layer) {
    if (layer.synced_to && m_graph.layers[*layer.synced_to].synced_to) {
      report("synced-layer", layer.origin,
             fmt::format("`{}` is synced to `{}`, which has no states of its own", shorten(layer.name),
                         layer_name(*layer.synced_to)));
    }
    for (const SyncedState& synced : layer.synced_states) {
      if (layer.synced_to == layer_of_state(synced.state)) continue;
      report("synced-layer", synced.origin,
             fmt::format("`{}` is not synced to the layer of `{}`", shorten(layer.name),
                         shorten(m_graph.states[synced.state].name)));
    }
  }

  const Graph& m_graph;
  Diagnostics& m_diagnostics;
  std::unordered_map<std::string, const Location*> m_names;
  size_t m_cycles = 0;
};

}  // namespace

void validate(const Graph& graph, Extent extent, Diagnostics& diagnostics) {
  Validator validator(graph, diagnostics);
  if (extent == Extent::whole) validator.check_completeness();
  validator.check_consistency();
}

}  // namespace sinew::controller
