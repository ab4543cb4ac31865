#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/lint/linter.hpp"

namespace sinew::lint {
namespace {

using controller::Destination;

// Conditions are taken to be able to hold; other lints report those that cannot.
class Walk {
 public:
  explicit Walk(const controller::Graph& graph)
      : states(graph.states.size()),
        m_graph(graph),
        m_entered(graph.machines.size()),
        m_left(m_entered),
        m_active(m_entered) {}

  // Returns the states that were not reached before.
  std::vector<Index> spread(Destination start) {
    std::vector<Index> found;
    for (m_next = {start}; !m_next.empty();) {
      const auto [kind, index] = m_next.back();
      m_next.pop_back();
      if (kind == Destination::Kind::state && index != controller::k_none && mark(states, index)) {
        found.push_back(index);
        follow(m_graph.states[index].transitions, m_graph.states[index].machine);
        activate(m_graph.states[index].machine);
      } else if (kind == Destination::Kind::machine && mark(m_entered, index)) {
        follow(m_graph.machines[index].entry_transitions, index);
        m_next.push_back({Destination::Kind::state, default_state(m_graph, m_graph.machines[index])});
      } else if (kind == Destination::Kind::exit && mark(m_left, index) && m_graph.machines[index].parent) {
        const Index parent = *m_graph.machines[index].parent;
        follow(m_graph.machines[index].transitions, parent);
        m_next.push_back({Destination::Kind::machine, parent});
      }
    }
    return found;
  }

  std::vector<bool> states;

 private:
  static bool mark(std::vector<bool>& flags, Index index) {
    const bool is_new = !flags[index];
    flags[index] = true;
    return is_new;
  }

  // Here an Exit has the index of its machine.
  void follow(const std::vector<Index>& transitions, Index machine) {
    for (const Index index : transitions) {
      const Destination& to = m_graph.transitions[index].destination;
      m_next.push_back({to.kind, to.kind == Destination::Kind::exit ? machine : to.index});
    }
  }

  void activate(std::optional<Index> machine) {
    for (; machine && mark(m_active, *machine); machine = m_graph.machines[*machine].parent) {
      follow(m_graph.machines[*machine].any_state_transitions, *machine);
    }
  }

  const controller::Graph& m_graph;
  std::vector<bool> m_entered;
  std::vector<bool> m_left;
  std::vector<bool> m_active;
  std::vector<Destination> m_next;
};

// People leave loose states in a graph: empty ones as headings and credits, and others as short cuts to a nested tree.
bool is_label(const controller::State& state, const std::set<Link>& nested) {
  if (!state.transitions.empty() || !state.behaviours.empty() || !state.motion) return false;
  return state.motion->kind == Link::Kind::nothing ||
         (state.motion->kind == Link::Kind::blend_tree && nested.contains(*state.motion));
}

}  // namespace

void check_reachability(Linter& linter) {
  const controller::Graph& graph = linter.graph;
  Walk walk(graph);
  for (const controller::Layer& layer : graph.layers) walk.spread({Destination::Kind::machine, layer.machine});

  // A layer with no transition at all is one that a program plays by name.
  std::vector<bool> has_transitions(graph.layers.size());
  std::vector<bool> is_destination(graph.states.size());
  for (const controller::Transition& transition : graph.transitions) {
    has_transitions[transition.layer] = true;
    if (transition.destination.kind == Destination::Kind::state) is_destination[transition.destination.index] = true;
  }
  std::set<Link> nested;
  for (const controller::BlendTree& tree : graph.blend_trees) {
    for (const controller::BlendChild& child : tree.children) nested.insert(child.motion);
  }
  // One warning covers a group of states, and is at one that starts it if there is such a one. A state that is allowed
  // is taken to be played by name.
  for (const int pass : {0, 1, 2}) {
    for (Index index = 0; index < graph.states.size(); ++index) {
      const controller::State& state = graph.states[index];
      if (walk.states[index] || !has_transitions[graph.machines[state.machine].layer] || is_label(state, nested))
        continue;
      const Owners owners = linter.owners_of(state);
      if (pass == 0 ? !linter.is_allowed("unreachable-state", owners) : pass == 1 && is_destination[index]) continue;
      const size_t others = walk.spread({Destination::Kind::state, index}).size() - 1;
      linter.report("unreachable-state", owners,
                    fmt::format("nothing leads to the state `{}` in the layer `{}`{}", shorten(state.name),
                                shorten(owners.back()->name),
                                others == 0 ? "" : fmt::format(", nor to {} more that it leads to", others)),
                    "add a transition to it, or allow this if a program plays it by name");
    }
  }
}

}  // namespace sinew::lint
