#include "worker/scenario/simulation.hpp"

#include <algorithm>

#include "worker/controller/vrchat.hpp"

namespace sinew::scenario {

Simulation::Simulation(std::shared_ptr<const runtime::Program> played, const runtime::AnimatorSettings& settings)
    : animator(std::move(played), settings), departures(program().layers.size()) {
  const controller::Graph& graph = program().graph;
  const auto is_exposed = [](const controller::Parameter& own) { return own.exposure.has_value(); };
  const auto is_of_vrchat = [](const controller::Behaviour& own) {
    return controller::vrchat::type_of(own) != nullptr;
  };
  if (std::ranges::any_of(graph.parameters, is_exposed) || std::ranges::any_of(graph.behaviours, is_of_vrchat))
    show_role();
}

void Simulation::show_role() {
  if (const Index parameter = program().find_parameter("IsLocal"); parameter != runtime::k_none)
    animator.set(parameter, animator.status().is_local ? 1 : 0);
}

void Simulation::step(float seconds) {
  if (frames == 0 && on_start) on_start(*this);
  latest.clear();
  time += seconds;
  ++frames;
  animator.update(seconds, this);
  if (on_step) on_step(*this);
}

void Simulation::reload(std::shared_ptr<const runtime::Program> rebuilt) {
  animator.reload(std::move(rebuilt));
  latest.clear();
  history.clear();
  departures.assign(program().layers.size(), {});
}

void Simulation::moved(const Move& move) {
  history.push_back(latest.emplace_back(Happening{Happening::Kind::transition, time, move.layer, move}));
  if (history.size() > k_longest_history) history.pop_front();
  ++transition_count;
  const runtime::Status& status = animator.status();
  departures[move.layer] = {time, move.transition, status.layers[move.layer].earlier, status.values};
  if (visits != nullptr) visits->states[move.to] = true;
}

void Simulation::passed(Index transition) {
  if (visits != nullptr) visits->transitions[program().graph.transitions[transition].written_as] = true;
}

void Simulation::behaved(Index layer, Index state, Index behaviour) {
  latest.push_back({.kind = Happening::Kind::behaviour,
                    .time = time,
                    .layer = layer,
                    .move = {.to = state},
                    .behaviour = behaviour});
}

void Simulation::fired(Index layer, const rig::Event& event, float weight) {
  latest.push_back({.kind = Happening::Kind::event, .time = time, .layer = layer, .event = event, .weight = weight});
}

}  // namespace sinew::scenario
