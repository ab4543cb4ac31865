// Layers, machines and states.
#include <algorithm>
#include <cmath>

#include "worker/formats/rhai/transitions.hpp"

namespace sinew::rhai {
namespace {

using controller::Destination;
using controller::Machine;
using controller::State;

// The arguments that follow a node's name, if it lies on the grid. Otherwise it gets a call.
std::string place(const controller::Point& position, Pieces& calls) {
  const controller::Point cell = {position[0] / controller::k_cell[0], position[1] / controller::k_cell[1]};
  const bool is_on_grid = cell[0] == std::trunc(cell[0]) && cell[1] == std::trunc(cell[1]);
  calls.add_if(!is_on_grid, "at_pixel({}, {})", number(position[0]), number(position[1]));
  return is_on_grid ? fmt::format(", {}, {}", number(cell[0]), number(cell[1])) : "";
}

void add_node_positions(const Machine& machine, Pieces& calls) {
  Pieces nodes;
  for (size_t i = 0; i < controller::k_node_names.size(); ++i) {
    nodes.add_if(machine.node_positions[i] != controller::k_node_positions[i], "{}: {}", controller::k_node_names[i],
                 point(machine.node_positions[i]));
  }
  calls.add_if(!nodes.items.empty(), "nodes_at_pixel({})", map(nodes.items));
}

class LayerWriter {
 public:
  explicit LayerWriter(Script& script)
      : m_script(script),
        m_graph(script.graph),
        m_source(script.source),
        m_is_direct(find_direct_states(m_graph)),
        m_machines(m_graph.machines.size()),
        m_states(m_graph.states.size()),
        m_is_named(m_states.size()) {}

  void write() {
    // States with a direct tree have Write Defaults on unless they say otherwise.
    std::vector<int64_t> votes(m_graph.layers.size());
    int64_t all_votes = 0;
    for (size_t i = 0; i < m_graph.states.size(); ++i) {
      const int vote = m_is_direct[i] ? 0 : (*m_graph.states[i].writes_defaults ? 1 : -1);
      votes[m_graph.machines[m_graph.states[i].machine].layer] += vote;
      all_votes += vote;
    }
    for (const controller::Transition& transition : m_graph.transitions) {
      if (transition.destination.kind == Destination::Kind::state) m_is_named[transition.destination.index] = true;
    }
    for (const Machine& machine : m_graph.machines) {
      if (const Index first = default_state(m_graph, machine);
          first != controller::k_none && first != first_state(m_graph, machine))
        m_is_named[first] = true;
    }
    m_source.paragraph("Defaults");
    if (!m_graph.states.empty()) m_source.statement("", fmt::format("aac.write_defaults({})", all_votes > 0));
    m_defaults = write_transition_defaults(m_script);
    for (const controller::Layer& layer : m_graph.layers)
      m_machines[layer.machine] = m_script.names.take(layer.name, "layer");
    for (size_t i = 0; i < m_graph.layers.size(); ++i) {
      m_writes_defaults = votes[i] == 0 ? all_votes > 0 : votes[i] > 0;
      write_layer(m_graph.layers[i], m_writes_defaults != (all_votes > 0));
    }
    for (const controller::Layer& layer : m_graph.layers) write_syncing(layer);
  }

 private:
  void write_layer(const controller::Layer& layer, bool has_own_write_defaults) {
    const Machine& root = m_graph.machines[layer.machine];
    Pieces calls;
    keep_name(layer, layer.name, calls);
    calls.add_if(unity_name(root) != controller::unity_name({layer.name}), "machine_name({})",
                 quoted(unity_name(root)));
    calls.add_if(differs(layer.weight, 1), "weight({})", number(layer.weight));
    calls.add_if(layer.is_additive, "additive()");
    calls.add_if(layer.has_ik_pass, "ik_pass()");
    calls.add_if(layer.affects_timing, "affects_timing()");
    calls.add_if(layer.mask != Link(), "mask({})", m_script.link(layer.mask));
    calls.add_if(has_own_write_defaults, "write_defaults({})", m_writes_defaults);
    add_node_positions(root, calls);
    m_source.paragraph();
    m_source.statement(m_machines[layer.machine], fmt::format("controller.layer({})", quoted(layer.name)), calls);
    write_behaviours(m_script, m_machines[layer.machine], root.behaviours);
    if (root.states.empty() && root.machines.empty() && root.any_state_transitions.empty() &&
        root.entry_transitions.empty())
      return;
    Names names(&m_script.names);
    m_source.open_block();
    write_nodes(layer.machine, names);
    write_routes(layer.machine);
    m_source.close_block();
  }

  void write_nodes(Index index, Names& names) {
    for (const Index state : m_graph.machines[index].states) write_state(state, names);
    for (const Index child : m_graph.machines[index].machines) {
      const Machine& machine = m_graph.machines[child];
      Pieces calls;
      const std::string cell = place(machine.position, calls);
      keep_name(machine, machine.name, calls);
      add_node_positions(machine, calls);
      m_source.paragraph();
      m_source.statement(m_machines[child] = names.take(machine.name, "machine"),
                         fmt::format("{}.sub_machine({}{})", m_machines[index], quoted(machine.name), cell), calls);
      write_behaviours(m_script, m_machines[child], machine.behaviours);
      write_nodes(child, names);
    }
  }

  void write_state(Index index, Names& names) {
    const State& state = m_graph.states[index];
    Pieces calls;
    calls.add("set_motion({})", m_script.link(*state.motion));
    calls.add_if(differs(state.speed, 1), "speed({})", number(state.speed));
    calls.add_if(state.cycle_offset != 0, "cycle_offset({})", number(state.cycle_offset));
    calls.add_if(state.is_mirrored, "mirror()");
    calls.add_if(state.has_foot_ik, "foot_ik()");
    Pieces unused;
    for (size_t i = 0; i < state.parameters.size(); ++i) {
      const auto& [name, is_active] = state.parameters[i];
      calls.add_if(is_active, "{}_parameter({})", controller::k_drive_names[i],
                   m_script.parameter(name, type_for(static_cast<controller::Drive>(i))));
      unused.add_if(!is_active && !name.empty(), "{}: {}", controller::k_drive_names[i], quoted(name));
    }
    unused.add_if(state.unused_position != State::k_unused_position, "position: {}", point(state.unused_position));
    calls.add_if(*state.writes_defaults != (m_is_direct[index] || m_writes_defaults), "write_defaults({})",
                 *state.writes_defaults);
    calls.add_if(!state.tag.empty(), "tagged({})", quoted(state.tag));
    keep_name(state, state.name, calls);
    const std::string cell = place(state.position, calls);
    calls.add_if(!unused.items.empty(), "unused({})", map(unused.items));
    if (m_is_named[index] || !state.transitions.empty() || !state.behaviours.empty())
      m_states[index] = names.take(state.name, "state");
    m_source.statement(m_states[index],
                       fmt::format("{}.state({}{})", m_machines[state.machine], quoted(state.name), cell), calls);
    write_behaviours(m_script, m_states[index], state.behaviours);
  }

  void write_routes(Index index) {
    const Machine& machine = m_graph.machines[index];
    const std::string& own = m_machines[index];
    const auto write = [&](const std::string& from, const std::vector<Index>& list) {
      write_transitions(m_script, from, list, m_defaults, [&](const Destination& to) {
        return to.kind == Destination::Kind::nothing
                   ? "()"
                   : (to.kind == Destination::Kind::state ? m_states : m_machines)[to.index];
      });
    };
    m_source.paragraph();
    if (const Index first = default_state(m_graph, machine); first != first_state(m_graph, machine)) {
      m_source.statement(
          "", fmt::format("{}.default_state({})", own, first == controller::k_none ? "()" : m_states[first]));
    }
    write(own + ".entry()", machine.entry_transitions);
    write(own + ".any_state()", machine.any_state_transitions);
    for (const Index state : machine.states) write(m_states[state], m_graph.states[state].transitions);
    write(own, machine.transitions);
    for (const Index child : machine.machines) write_routes(child);
  }

  // Outside its layer's block, a machine is found by name.
  std::string find_machine(Index index) const {
    const Machine& machine = m_graph.machines[index];
    return machine.parent ? fmt::format("{}.find_sub_machine({})", find_machine(*machine.parent), quoted(machine.name))
                          : m_machines[index];
  }

  void write_syncing(const controller::Layer& layer) {
    if (!layer.synced_to) return;
    const std::string& own = m_machines[layer.machine];
    m_source.paragraph();
    m_source.statement("", fmt::format("{}.synced_to({})", own, m_machines[m_graph.layers[*layer.synced_to].machine]));
    for (const controller::SyncedState& synced : layer.synced_states) {
      const State& state = m_graph.states[synced.state];
      const std::string variable = synced.behaviours.empty() ? "" : m_script.names.take(state.name, "state");
      Pieces calls;
      if (synced.motion) calls.add("set_motion({})", m_script.link(*synced.motion));
      m_source.statement(
          variable,
          fmt::format("{}.synced_state({}.find_state({}))", own, find_machine(state.machine), quoted(state.name)),
          calls);
      write_behaviours(m_script, variable, synced.behaviours);
    }
  }

  Script& m_script;
  const controller::Graph& m_graph;
  Source& m_source;
  std::vector<bool> m_is_direct;
  std::vector<std::string> m_machines;  // Their variables.
  std::vector<std::string> m_states;
  std::vector<bool> m_is_named;  // Whether a statement other than its own refers to a state.
  controller::Timing m_defaults;
  bool m_writes_defaults = false;  // Of the layer in hand.
};

}  // namespace

void write_layers(Script& script) { LayerWriter(script).write(); }

}  // namespace sinew::rhai
