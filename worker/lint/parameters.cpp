#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "worker/base/text.hpp"
#include "worker/controller/vrchat.hpp"
#include "worker/lint/region.hpp"

namespace sinew::lint {
namespace {

using controller::ParameterType;
namespace vrchat = controller::vrchat;

class ParameterChecker {
 public:
  explicit ParameterChecker(Linter& linter) : m_linter(linter), m_graph(linter.graph) {}

  void run() {
    for (const controller::Machine& machine : m_graph.machines) {
      for (const auto* list : {&machine.any_state_transitions, &machine.entry_transitions, &machine.transitions})
        check(*list, machine);
      check_behaviours(machine.behaviours, machine);
    }
    for (const controller::State& state : m_graph.states) check(state);
    for (const controller::BlendTree& tree : m_graph.blend_trees) check(tree);
    for (const controller::Behaviour& behaviour : m_graph.behaviours) note_texts(behaviour.fields);
    for (Index i = 0; i < m_graph.assets.size(); ++i) note_curves({Link::Kind::asset, i});
    for (Index i = 0; i < m_graph.clips.size(); ++i) note_curves({Link::Kind::clip, i});
    // A model's clip can have curves that set floats, such as IK weights, for a program to read.
    const bool has_imported_clips = std::ranges::any_of(m_graph.states, [&](const controller::State& state) {
      return state.motion && state.motion->kind == Link::Kind::asset && m_graph.assets[state.motion->index].type == 3;
    });
    for (const controller::Parameter& parameter : m_graph.parameters) {
      if (has_imported_clips && parameter.type == ParameterType::floating) continue;
      if (m_used.contains(parameter.name) || !parameter.is_in_animator || parameter.exposure ||
          vrchat::built_in_type(parameter.name))
        continue;
      m_linter.report("unused-parameter", {&parameter},
                      fmt::format("nothing uses the parameter `{}`", shorten(parameter.name)),
                      "remove it, or allow this if only a program or a clip in another file uses it");
    }
  }

 private:
  template <typename FindOwners, typename Suits>
  void use(const std::string& name, std::string_view user, FindOwners owners, Suits suits_type) {
    m_used.insert(name);
    const controller::Parameter* parameter = m_linter.find_parameter(name);
    if (parameter == nullptr) {
      m_linter.report("missing-parameter", owners(),
                      name.empty() ? fmt::format("{} has no parameter chosen", user)
                                   : fmt::format("{} uses `{}`, which is not a parameter", user, shorten(name)),
                      m_linter.suggest_parameter(name));
    } else if (!suits_type(parameter->type)) {
      m_linter.report("mistyped-parameter", owners(),
                      fmt::format("{} cannot use `{}`, whose type is {}", user, shorten(name),
                                  controller::k_type_names[static_cast<size_t>(parameter->type)]),
                      fmt::format("it is declared at {}", to_string(parameter->origin)));
    }
  }

  template <typename Owner>
  void check(const std::vector<Index>& transitions, const Owner& owner) {
    for (const Index index : transitions) {
      const controller::Transition& transition = m_graph.transitions[index];
      for (const controller::Clause& clause : transition.clauses) {
        for (const controller::Condition& condition : clause) {
          use(
              condition.parameter, "this transition's condition",
              [&] { return m_linter.owners_of(owner, {&transition}); },
              [&](ParameterType type) { return suits(condition, type); });
        }
      }
    }
  }

  void check(const controller::State& state) {
    check(state.transitions, state);
    check_behaviours(state.behaviours, state);
    for (size_t i = 0; i < state.parameters.size(); ++i) {
      // Some of VRChat's own controllers have the flag with no parameter.
      if (!state.parameters[i].is_active || state.parameters[i].name.empty()) continue;
      use(
          state.parameters[i].name, fmt::format("the {} of `{}`", controller::k_drive_names[i], shorten(state.name)),
          [&] { return m_linter.owners_of(state); },
          [&](ParameterType type) { return type == type_for(static_cast<controller::Drive>(i)); });
    }
  }

  void check(const controller::BlendTree& tree) {
    const std::string user = fmt::format("the blend tree `{}`", shorten(tree.name));
    const auto use_float = [&](const std::string& name) {
      use(
          name, user, [&] { return Owners{&tree}; },
          [](ParameterType type) { return type == ParameterType::floating; });
    };
    for (size_t axis = 0; axis < axis_count(*tree.type); ++axis) use_float(tree.parameters[axis]);
    for (const controller::BlendChild& child : tree.children) {
      if (tree.type == controller::BlendType::direct) use_float(child.weight);
    }
  }

  // A driver may set a parameter that only another controller has.
  template <typename Owner>
  void check_behaviours(const std::vector<Index>& behaviours, const Owner& owner) {
    for (const Index index : behaviours) {
      const controller::Behaviour& behaviour = m_graph.behaviours[index];
      if (!vrchat::is_driver(behaviour)) continue;
      for (const controller::Field& entry : behaviour.fields["parameters"].children) {
        const std::string& name = entry["name"].text;
        const controller::Parameter* parameter = m_linter.find_parameter(name);
        const bool adds_to_bool = vrchat::change_of(entry) == vrchat::Change::add && parameter != nullptr &&
                                  parameter->type >= ParameterType::boolean;
        if (!adds_to_bool && !vrchat::built_in_type(name)) continue;
        m_linter.report("mistyped-parameter", m_linter.owners_of(owner),
                        fmt::format("a driver cannot {} `{}`, which is {}", adds_to_bool ? "add to" : "change",
                                    shorten(name), adds_to_bool ? "no number" : "one of VRChat's own"),
                        {}, &behaviour.origin);
      }
    }
  }

  // Any text in a behaviour may be a parameter's name.
  void note_texts(const controller::Field& field) {
    m_used.insert(field.text);
    for (const controller::Field& child : field.children) note_texts(child);
  }

  void note_curves(const Link& motion) {
    using Clips = std::vector<const controller::Clip*>;
    for (const controller::Clip* clip : m_linter.clips_of(motion).value_or(
             motion.kind == Link::Kind::clip ? Clips{&m_graph.clips[motion.index]} : Clips())) {
      for (const controller::Curve& curve : clip->curves) {
        if (curve.class_id == controller::k_animator) m_used.insert(curve.property);
      }
    }
  }

  Linter& m_linter;
  const controller::Graph& m_graph;
  std::unordered_set<std::string_view> m_used;
};

}  // namespace

void check_parameters(Linter& linter) {
  if (linter.graph.has_controller) ParameterChecker(linter).run();
}

void check_expressions(Linter& linter) {
  size_t bits = 0;
  size_t count = 0;
  const controller::Parameter* first_over = nullptr;
  for (const controller::Parameter& parameter : linter.graph.parameters) {
    if (!parameter.exposure) continue;
    if (parameter.exposure->is_synced) bits += parameter.exposure->type == ParameterType::boolean ? 1 : 8;
    ++count;
    if (first_over == nullptr && (bits > vrchat::k_most_synced_bits || count > vrchat::k_most_expression_parameters))
      first_over = &parameter;
  }
  if (first_over != nullptr) {
    linter.report(
        "sync-budget", {first_over},
        bits > vrchat::k_most_synced_bits
            ? fmt::format("the synced parameters take {} bits, and VRChat allows {}", bits, vrchat::k_most_synced_bits)
            : fmt::format("there are {} expression parameters, and VRChat allows {}", count,
                          vrchat::k_most_expression_parameters),
        fmt::format("`{}` is the first that does not fit; a bool takes 1 bit, an int or a float 8",
                    shorten(first_over->name)));
  }
  for (const controller::Menu& menu : linter.graph.menus) {
    if (menu.controls.size() <= vrchat::k_most_controls) continue;
    linter.report("menu-size", {&linter.graph.controls[menu.controls[vrchat::k_most_controls]], &menu},
                  fmt::format("the menu `{}` has {} controls, and VRChat allows {}", shorten(menu.name),
                              menu.controls.size(), vrchat::k_most_controls),
                  "move some into a sub-menu");
  }
}

}  // namespace sinew::lint
