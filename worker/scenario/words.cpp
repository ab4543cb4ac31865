#include "worker/scenario/words.hpp"

#include <fmt/core.h>

#include "worker/base/text.hpp"

namespace sinew::scenario {
namespace {

std::string describe_move(const runtime::Program& program, const runtime::Observer::Move& move) {
  if (move.from == k_none) return "starts in " + program.state_name(move.to);
  std::vector<std::string> reasons;
  if (move.transition == k_none) {
    reasons.emplace_back("played");
  } else {
    const controller::Transition& transition = program.graph.transitions[move.transition];
    if (!transition.clauses[0].empty()) reasons.push_back(describe(transition.clauses[0]));
    if (transition.timing->has_exit_time)
      reasons.push_back(fmt::format("exit time {:g}", transition.timing->exit_time));
  }
  if (move.duration > 0) reasons.push_back(fmt::format("over {:.3g} s", move.duration));
  std::string text =
      fmt::format("{} -> {} ({})", program.state_name(move.from), program.state_name(move.to), join(reasons, ", "));
  if (move.assumptions.any()) text += "; assumes that " + join(describe(move.assumptions), ", and that ");
  return text;
}

// VRChat's name for it, or else its script's.
std::string behaviour_name(const runtime::Program& program, Index behaviour) {
  const controller::Behaviour& own = program.graph.behaviours[behaviour];
  if (const controller::vrchat::BehaviourType* type = controller::vrchat::type_of(own)) return std::string(type->name);
  return own.script.name.empty() ? own.script.guid : own.script.name;
}

}  // namespace

std::string subject_of(const runtime::Program& program, const Happening& happening) {
  if (happening.kind == Happening::Kind::transition) return program.state_name(happening.move.to);
  return happening.kind == Happening::Kind::event ? happening.event.function
                                                  : behaviour_name(program, happening.behaviour);
}

std::string layer_name(const runtime::Program& program, Index layer) {
  return layer < program.layers.size() ? program.graph.layers[layer].name
                                       : fmt::format("overlay {}", layer - program.layers.size());
}

std::string describe(const runtime::Program& program, const Happening& happening) {
  const std::string layer = layer_name(program, happening.layer) + ": ";
  if (happening.kind == Happening::Kind::transition) return layer + describe_move(program, happening.move);
  if (happening.kind == Happening::Kind::event) return layer + "event " + happening.event.function;
  return fmt::format("{}{} runs {}", layer, program.state_name(happening.move.to),
                     behaviour_name(program, happening.behaviour));
}

std::vector<std::string> describe(const runtime::Assumptions& assumptions) {
  constexpr std::array k_texts = {
      "an exit time still counts after a clip that does not loop has passed it",
      "exit times go by the way that a state has played, backwards too, and not by its time parameter",
      "an Exit with no way on leads to the parent's default state",
      "every layer sees a trigger in the update that uses it up",
      "the first source stays the current state after an interruption"};
  std::vector<std::string> texts;
  for (size_t i = 0; i < assumptions.size(); ++i) {
    if (assumptions[i]) texts.emplace_back(k_texts[i]);
  }
  return texts;
}

std::string parameter_text(const runtime::Program& program, Index parameter, double value) {
  switch (program.parameters[parameter].type) {
    case controller::ParameterType::trigger: return value != 0 ? "set" : "not set";
    case controller::ParameterType::boolean: return value != 0 ? "true" : "false";
    case controller::ParameterType::integer: return fmt::format("{}", static_cast<int64_t>(value));
    default: return controller::stored_number(value);
  }
}

std::string object_name(const runtime::Program& program, float value) {
  if (!(value >= 1 && value <= static_cast<float>(program.graph.assets.size()))) return {};
  const controller::Asset& asset = program.graph.assets[static_cast<size_t>(value) - 1];
  return asset.path.empty() ? asset.guid : asset.path;
}

}  // namespace sinew::scenario
