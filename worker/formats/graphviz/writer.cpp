#include "worker/formats/graphviz/writer.hpp"

#include <fmt/core.h>

#include "worker/base/text.hpp"

namespace sinew::graphviz {
namespace {

using controller::Destination;
using controller::Index;
using controller::Link;

// In a label, a backslash starts an escape and an ampersand an entity.
std::string label(const std::vector<std::string>& lines) {
  std::string out;
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    if (!out.empty()) out += "\\n";
    for (const char c : printable(shorten(line, 200)))
      out += c == '&' ? "&amp;" : (c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c});
  }
  return "label=\"" + out + '"';
}

class Writer {
 public:
  explicit Writer(const controller::Graph& graph) : m_graph(graph), m_has_exit(graph.machines.size()) {}

  std::string write() {
    for (Index i = 0; i < m_graph.machines.size(); ++i) add_edges(i);
    m_nodes =
        "digraph controller {\n  rankdir=LR;\n  node [shape=box, style=\"rounded,filled\", fillcolor=gray92];\n  edge "
        "[fontsize=10];\n";
    for (const controller::Layer& layer : m_graph.layers) add_machine(layer.machine, "  ");
    return m_nodes + m_edges + "}\n";
  }

 private:
  std::string motion_name(const Link& link) const {
    if (link.kind == Link::Kind::asset) return m_graph.assets[link.index].name;
    if (link.kind == Link::Kind::blend_tree) return "tree: " + asset_name(m_graph, m_graph.blend_trees[link.index]);
    return link.kind == Link::Kind::clip ? asset_name(m_graph, m_graph.clips[link.index]) : "";
  }

  void add_machine(Index index, const std::string& indent) {
    const controller::Machine& machine = m_graph.machines[index];
    const controller::Layer& layer = m_graph.layers[machine.layer];
    const std::string syncing =
        !machine.parent && layer.synced_to ? "synced to " + m_graph.layers[*layer.synced_to].name : "";
    m_nodes += fmt::format("{0}subgraph cluster_{1} {{\n{0}  {2};\n", indent, index, label({machine.name, syncing}));
    const auto add_node = [&](std::string_view id, std::string_view name, std::string_view colour) {
      m_nodes +=
          fmt::format("{}  {}{} [label=\"{}\", shape=ellipse, fillcolor={}];\n", indent, id, index, name, colour);
    };
    add_node("entry", "Entry", "palegreen");
    if (!machine.any_state_transitions.empty()) add_node("any", "Any State", "paleturquoise");
    if (m_has_exit[index]) add_node("exit", "Exit", "lightpink");
    for (const Index i : machine.states) {
      const controller::State& state = m_graph.states[i];
      m_nodes += fmt::format("{}  state{} [{}{}];\n", indent, i,
                             label({unity_name(state), motion_name(state.motion.value_or(Link()))}),
                             i == default_state(m_graph, machine) ? ", fillcolor=orange" : "");
    }
    for (const Index child : machine.machines) add_machine(child, indent + "  ");
    m_nodes += indent + "}\n";
  }

  // `machine` is the one whose Exit these transitions can go to.
  void add_edges(const std::string& from, const std::vector<Index>& transitions, Index machine) {
    for (const Index index : transitions) {
      const controller::Transition& transition = m_graph.transitions[index];
      const auto [kind, to] = transition.destination;
      if (kind == Destination::Kind::nothing) continue;
      if (kind == Destination::Kind::exit) m_has_exit[machine] = true;
      std::vector<std::string> lines;
      for (const controller::Clause& clause : transition.clauses)
        lines.push_back((lines.empty() ? "" : "|| ") + describe(clause));
      if (transition.timing && transition.timing->has_exit_time)
        lines.push_back("at " + controller::stored_number(transition.timing->exit_time));
      m_edges += fmt::format(
          "  {} -> {}{} [{}{}];\n", from,
          kind == Destination::Kind::state ? "state" : (kind == Destination::Kind::exit ? "exit" : "entry"),
          kind == Destination::Kind::exit ? machine : to, label(lines), transition.is_muted ? ", style=dotted" : "");
    }
  }

  void add_edges(Index index) {
    const controller::Machine& machine = m_graph.machines[index];
    if (const Index first = default_state(m_graph, machine); first != controller::k_none)
      m_edges += fmt::format("  entry{} -> state{} [color=orange];\n", index, first);
    add_edges(fmt::format("entry{}", index), machine.entry_transitions, index);
    add_edges(fmt::format("any{}", index), machine.any_state_transitions, index);
    for (const Index state : machine.states)
      add_edges(fmt::format("state{}", state), m_graph.states[state].transitions, index);
    if (machine.transitions.empty()) return;
    m_has_exit[index] = true;
    add_edges(fmt::format("exit{}", index), machine.transitions, *machine.parent);
  }

  const controller::Graph& m_graph;
  std::vector<bool> m_has_exit;
  std::string m_nodes;
  std::string m_edges;
};

}  // namespace

std::string to_dot(const controller::Graph& graph) { return Writer(graph).write(); }

}  // namespace sinew::graphviz
