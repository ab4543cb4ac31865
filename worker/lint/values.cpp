// What menus, drivers and defaults put into VRChat's parameters.
#include <fmt/core.h>

#include <cmath>

#include "worker/base/text.hpp"
#include "worker/controller/vrchat.hpp"
#include "worker/lint/linter.hpp"

namespace sinew::lint {
namespace {

using controller::Parameter;
using controller::ParameterType;
namespace vrchat = controller::vrchat;

// Empty if it can hold the value. A bool takes anything, and only what is synced has a range.
std::string_view broken_rule(const Parameter& parameter, double value) {
  const ParameterType type = parameter.exposure ? parameter.exposure->type : parameter.type;
  const bool is_synced = parameter.exposure && parameter.exposure->is_synced;
  if (type == ParameterType::integer && value != std::trunc(value)) return "an int is a whole number";
  if (type == ParameterType::integer && is_synced && (value < 0 || value > 255)) return "a synced int is from 0 to 255";
  return type == ParameterType::floating && is_synced && std::abs(value) > 1 ? "a synced float is from -1 to 1" : "";
}

class ValueChecker {
 public:
  explicit ValueChecker(Linter& linter) : m_linter(linter), m_graph(linter.graph) {
    for (const Parameter& parameter : m_graph.parameters) m_parameters.emplace(parameter.name, &parameter);
  }

  void run() {
    for (const Parameter& parameter : m_graph.parameters)
      check_value(parameter.name, parameter.default_value(), {&parameter}, parameter.origin);
    for (const controller::Control& control : m_graph.controls) {
      const Owners owners = {&control, &m_graph.menus[control.menu]};
      check_value(control.parameter, control.value, owners, control.origin);
      check_name(control.parameter, owners);
      for (const std::string& axis : control.axes) check_name(axis, owners);
    }
    for (const controller::Machine& machine : m_graph.machines) check_drivers(machine);
    for (const controller::State& state : m_graph.states) check_drivers(state);
  }

 private:
  void check_value(const std::string& name, double value, Owners owners, const Location& origin) {
    const auto known = m_parameters.find(name);
    const std::string_view rule = known == m_parameters.end() ? "" : broken_rule(*known->second, value);
    if (rule.empty()) return;
    owners.push_back(known->second);
    m_linter.report("parameter-value", owners, fmt::format("`{}` cannot hold {:g}: {}", shorten(name), value, rule), {},
                    &origin);
  }

  // A menu by itself goes with parameters from elsewhere.
  void check_name(const std::string& name, const Owners& owners) {
    if (!m_graph.has_controller || name.empty() || m_parameters.contains(name)) return;
    m_linter.report("missing-parameter", owners,
                    fmt::format("this control uses `{}`, which is not a parameter", shorten(name)),
                    m_linter.suggest_parameter(name));
  }

  template <typename Owner>
  void check_drivers(const Owner& owner) {
    for (const Index index : owner.behaviours) {
      const controller::Behaviour& behaviour = m_graph.behaviours[index];
      if (!vrchat::is_driver(behaviour)) continue;
      for (const controller::Field& entry : behaviour.fields["parameters"].children) {
        const auto number = [&](const char* key) {
          return controller::parse_stored_number(entry[key].text).value_or(0);
        };
        const std::optional<vrchat::Change> change = vrchat::change_of(entry);
        if (change == vrchat::Change::set)
          check_value(entry["name"].text, number("value"), m_linter.owners_of(owner), behaviour.origin);
        if (const double chance = number("chance"); change == vrchat::Change::random && (chance < 0 || chance > 1)) {
          m_linter.report("parameter-value", m_linter.owners_of(owner),
                          fmt::format("a chance is from 0 to 1, not {:g}", chance), {}, &behaviour.origin);
        }
      }
    }
  }

  Linter& m_linter;
  const controller::Graph& m_graph;
  std::unordered_map<std::string_view, const Parameter*> m_parameters;  // Also those that the Animator lacks.
};

}  // namespace

void check_values(Linter& linter) { ValueChecker(linter).run(); }

}  // namespace sinew::lint
