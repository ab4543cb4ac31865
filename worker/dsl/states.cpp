// Machines and states.
#include <fmt/core.h>

#include "worker/base/text.hpp"
#include "worker/dsl/calls.hpp"

namespace sinew::dsl {
namespace {

controller::State& state(const Call& c) { return graph(c).states[index_of(c[0])]; }

Value add_sub_machine(const Call& c) {
  std::vector<controller::Machine>& machines = graph(c).machines;
  const Index parent = index_of(c[0]);
  size_t depth = 0;
  for (std::optional<Index> above = parent; above; above = machines[*above].parent) ++depth;
  if (depth > controller::k_deepest_machine)
    throw ScriptError::limit(fmt::format("sub-machines may be nested {} deep", controller::k_deepest_machine));
  const Index index = append(machines, {new_part(c), machines[parent].layer, parent, place_node(c, parent)});
  machines[parent].machines.push_back(index);
  return handle("SubMachine", index);
}

template <typename Node>
Index find_node(const Call& c, const std::vector<Index>& list, const std::vector<Node>& nodes, std::string_view what) {
  script::Meter::current().spend(list.size());
  for (const Index index : list) {
    if (nodes[index].name == c[1].text()) return index;
  }
  std::vector<std::string> names;
  for (const Index index : list) names.push_back(nodes[index].name);
  script::Meter::current().spend(100 * list.size());
  throw ScriptError(
      fmt::format("`{}` has no {} `{}`", shorten(graph(c).machines[index_of(c[0])].name), what, shorten(c[1].text())),
      did_you_mean(c[1].text(), names));
}

void choose_default(const Call& c) {
  controller::Graph& g = graph(c);
  controller::Machine& machine = g.machines[index_of(c[0])];
  const Index chosen = c[1].is(Type::unit) ? controller::k_none : index_of(c[1]);
  if (chosen == controller::k_none || g.machines[g.states[chosen].machine].layer == machine.layer) {
    machine.chosen_default = chosen;
  } else {
    report(c, "transition-target",
           fmt::format("`{}` cannot start in `{}`, which is in another layer", shorten(machine.name),
                       shorten(g.states[chosen].name)));
  }
}

void set_unused(const Call& c) {
  const Settings settings(c, {"speed", "mirror", "cycle_offset", "time", "position"});
  for (size_t i = 0; i < controller::k_drive_names.size(); ++i) {
    const Value* name = settings.find(controller::k_drive_names[i]);
    if (name != nullptr && !state(c).parameters[i].is_active) state(c).parameters[i].name = to_text(*name);
  }
  if (const Value* position = settings.find("position")) state(c).unused_position = to_point(c, *position);
}

void add_state_settings(Library& library) {
  for (const char* name : {"set_clip", "set_motion"})
    add_setter(library, name, "State, " + k_motion, [](const Call& c) { state(c).motion = to_link(c[1]); });
  add_setter(library, "speed", "State, number", [](const Call& c) { state(c).speed = to_number(c, c[1]); });
  add_setter(library, "cycle_offset", "State, number",
             [](const Call& c) { state(c).cycle_offset = to_number(c, c[1]); });
  add_setter(library, "mirror", "State, bool?", [](const Call& c) { state(c).is_mirrored = optional_flag(c); });
  add_setter(library, "foot_ik", "State, bool?", [](const Call& c) { state(c).has_foot_ik = optional_flag(c); });
  add_setter(library, "write_defaults", "State, bool",
             [](const Call& c) { state(c).writes_defaults = c[1].boolean(); });
  add_setter(library, "tagged", "State, string", [](const Call& c) { state(c).tag = to_text(c[1]); });
  for (size_t i = 0; i < controller::k_drive_names.size(); ++i) {
    const std::string_view name = controller::k_drive_names[i];
    add_setter(library, fmt::format("{}_parameter", name), "State, " + k_parameter_name, [i, name](const Call& c) {
      state(c).parameters[i] = {
          to_parameter_name(c, c[1], type_for(static_cast<controller::Drive>(i)), fmt::format("a state's {}", name)),
          true};
    });
  }
  add_setter(library, "unused", "State, map", set_unused);
}

}  // namespace

Index add_state(const Call& call, Index machine, controller::Part part) {
  const Index index = append(graph(call).states, {std::move(part), machine, place_node(call, machine)});
  graph(call).machines[machine].states.push_back(index);
  return index;
}

void add_state_calls(Library& library) {
  for (const char* signature : {"Layer|SubMachine, string", "Layer|SubMachine, string, number, number"}) {
    library.add("sub_machine", signature, add_sub_machine);
    library.add("state", signature,
                [](const Call& c) { return handle("State", add_state(c, index_of(c[0]), new_part(c))); });
  }
  library.add("find_state", "Layer|SubMachine, string", [](const Call& c) {
    return handle("State", find_node(c, graph(c).machines[index_of(c[0])].states, graph(c).states, "state"));
  });
  library.add("find_sub_machine", "Layer|SubMachine, string", [](const Call& c) {
    return handle("SubMachine",
                  find_node(c, graph(c).machines[index_of(c[0])].machines, graph(c).machines, "sub-machine"));
  });
  add_setter(library, "default_state", "Layer|SubMachine, State|()", choose_default);
  add_state_settings(library);
}

}  // namespace sinew::dsl
