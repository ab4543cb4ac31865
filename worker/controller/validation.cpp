#include "worker/controller/validation.hpp"

#include <fmt/core.h>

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
    check_setting(m_graph.asset_key, "asset_key");
    for (const BlendTree& tree : m_graph.blend_trees) {
      if (tree.type) continue;
      report("blend-tree", tree.origin, fmt::format("the blend tree `{}` has no type", shorten(tree.name)),
             "call simple_1d, simple_directional_2d, freeform_directional_2d, freeform_cartesian_2d or direct on it");
    }
  }

  void check_consistency() {
    check_names();
    for (const Clip& clip : m_graph.clips) {
      for (const Curve& curve : clip.curves) check_curve(curve);
    }
    for (Index tree = 0; tree < m_graph.blend_trees.size(); ++tree) check_tree(tree);
    for (const Transition& transition : m_graph.transitions) check_transition(transition);
  }

 private:
  void report(std::string code, const Location& origin, std::string message, std::string hint = {}) {
    m_diagnostics.push_back(error(std::move(code), origin, std::move(message), std::move(hint)));
  }

  void check_setting(const Setting& setting, std::string_view call) {
    if (!setting.value.empty()) return;
    report("missing-setting", setting.origin, fmt::format("`{}` is not set", call),
           fmt::format("call aac.{}(\"...\") with some text", call));
  }

  // `scope` tells apart the lists within which a name must be unique.
  void check_name(std::string_view what, Index scope, const std::string& name, const Location& origin) {
    if (name.empty()) return report("empty-name", origin, fmt::format("a {} needs a name", what));
    const auto [first, is_new] = m_names.emplace(fmt::format("{} {} {}", what, scope, name), &origin);
    if (is_new) return;
    report("duplicate-name", origin, fmt::format("there is already a {} called `{}`", what, shorten(name)),
           fmt::format("the first is at {}", to_string(*first->second)));
  }

  void check_names() {
    for (const Parameter& parameter : m_graph.parameters) check_name("parameter", 0, parameter.name, parameter.origin);
    for (const Clip& clip : m_graph.clips) check_name("clip", 0, clip.name, clip.origin);
    for (const BlendTree& tree : m_graph.blend_trees) check_name("blend tree", 0, tree.name, tree.origin);
    for (const Machine& machine : m_graph.machines) {
      if (machine.parent) {
        check_name("sub-machine", *machine.parent, unity_name(machine.name), machine.origin);
      } else {
        check_name("layer", 0, machine.name, machine.origin);
      }
    }
    // The JSON names a transition's destination, so a state's name is unique in its whole layer.
    for (const State& state : m_graph.states) {
      check_name("state", m_graph.machines[state.machine].layer, unity_name(state.name), state.origin);
    }
  }

  void check_curve(const Curve& curve) {
    if (!target_of(curve.property)) {
      const std::array<std::string, 1> known = {"m_IsActive"};
      const std::string typo = did_you_mean(curve.property, known);
      report("unknown-property", curve.keys.front().origin,
             fmt::format("the property `{}` cannot be animated", shorten(curve.property)),
             typo.empty() ? "use m_IsActive or blendShape.NAME" : typo);
    }
    for (size_t i = 1; i < curve.keys.size(); ++i) {
      if (static_cast<float>(curve.keys[i].time) != static_cast<float>(curve.keys[i - 1].time)) continue;
      m_diagnostics.push_back(warning("duplicate-key", curve.keys[i].origin,
                                      fmt::format("this key replaces another at {} s", curve.keys[i].time),
                                      fmt::format("the other is at {}", to_string(curve.keys[i - 1].origin))));
    }
  }

  void require_float(Index index, const Location& origin) {
    const Parameter& parameter = m_graph.parameters[index];
    if (parameter.type == ParameterType::floating) return;
    report("parameter-type", origin,
           fmt::format("a blend tree needs a float parameter, and `{}` is not one", shorten(parameter.name)),
           fmt::format("it is declared at {}", to_string(parameter.origin)));
  }

  void check_tree(Index index) {
    const BlendTree& tree = m_graph.blend_trees[index];
    for (const Index parameter : tree.parameters) require_float(parameter, tree.type_origin);
    for (const BlendChild& child : tree.children) {
      if (child.weight) require_float(*child.weight, child.origin);
      if (child.motion.kind == Motion::Kind::blend_tree && child.motion.index >= index) {
        report("blend-tree", child.origin,
               fmt::format("`{}` must be declared before `{}`, which holds it",
                           shorten(m_graph.blend_trees[child.motion.index].name), shorten(tree.name)));
      }
      const size_t coordinates = (child.x ? 1 : 0) + (child.y ? 1 : 0);
      if (tree.type && coordinates != tree.parameters.size()) {
        constexpr std::array k_calls = {"add_motion_direct(motion, parameter)", "add_motion(motion, threshold)",
                                        "add_motion(motion, x, y)"};
        report("blend-tree", child.origin, fmt::format("this child does not fit the type of `{}`", shorten(tree.name)),
               fmt::format("use {}", k_calls[tree.parameters.size()]));
      }
    }
  }

  void check_transition(const Transition& transition) {
    const State& destination = m_graph.states[transition.destination];
    const Index layer = m_graph.machines[destination.machine].layer;
    if (layer == transition.layer) return;
    const auto name_of = [&](Index i) { return shorten(m_graph.machines[m_graph.layers[i]].name); };
    report("transition-target", transition.origin,
           fmt::format("a transition in the layer `{}` cannot go to `{}`, which is in the layer `{}`",
                       name_of(transition.layer), shorten(destination.name), name_of(layer)));
  }

  const Graph& m_graph;
  Diagnostics& m_diagnostics;
  std::unordered_map<std::string, const Location*> m_names;
};

}  // namespace

void validate(const Graph& graph, Extent extent, Diagnostics& diagnostics) {
  Validator validator(graph, diagnostics);
  if (extent == Extent::whole) validator.check_completeness();
  validator.check_consistency();
}

}  // namespace sinew::controller
