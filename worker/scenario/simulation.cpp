#include "worker/scenario/simulation.hpp"

namespace sinew::scenario {

Simulation::Simulation(std::shared_ptr<const runtime::Program> played, const runtime::AnimatorSettings& settings)
    : animator(std::move(played), settings), departures(program().layers.size()) {}

void Simulation::step(float seconds) {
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
