#include "client/cli/trace.hpp"

#include <fmt/core.h>

#include "client/cli/json_line.hpp"
#include "client/console/console.hpp"
#include "worker/base/text.hpp"
#include "worker/scenario/names.hpp"
#include "worker/scenario/readings.hpp"
#include "worker/scenario/words.hpp"

namespace sinew::cli {
namespace {

using runtime::Index;
using runtime::k_none;
using scenario::Happening;

double rounded(double value) { return std::round(value * 1e6) / 1e6 + 0.0; }

Json to_json(const rig::Transform& place) {
  const auto& [t, q, unused] = place;
  return {{"position", {rounded(t.x), rounded(t.y), rounded(t.z)}},
          {"rotation", {rounded(q.x), rounded(q.y), rounded(q.z), rounded(q.w)}}};
}

Json to_json(const runtime::Program& program, const Happening& happening) {
  constexpr std::array k_types = {"transition", "event", "behaviour"};
  Json line = {{"type", k_types[static_cast<size_t>(happening.kind)]},
               {"time", rounded(happening.time)},
               {"layer", scenario::layer_name(program, happening.layer)},
               {"name", scenario::subject_of(program, happening)}};
  if (const auto& move = happening.move; happening.kind == Happening::Kind::transition) {
    line.update({{"from", move.from == k_none ? Json() : Json(program.state_name(move.from))},
                 {"duration", rounded(move.duration)},
                 {"assumptions", scenario::describe(move.assumptions)}});
  } else if (const rig::Event& event = happening.event; happening.kind == Happening::Kind::event) {
    line.update({{"string", event.text},
                 {"float", event.number},
                 {"int", event.integer},
                 {"weight", rounded(happening.weight)}});
  } else {
    line["state"] = program.state_name(move.to);
  }
  return line;
}

Json layers_json(const runtime::Status& status) {
  const runtime::Program& program = *status.program;
  Json layers = Json::array();
  for (Index index = 0; index < status.layers.size(); ++index) {
    const runtime::Phase& phase = status.phase_of(index);
    Json layer = {{"name", program.graph.layers[index].name},
                  {"weight", rounded(status.layers[index].weight)},
                  {"state", phase.current.state == k_none ? Json() : Json(program.state_name(phase.current.state))},
                  {"normalized_time", rounded(phase.current.normalised())}};
    if (phase.is_in_transition())
      layer.update({{"next_state", program.state_name(phase.next.state)}, {"progress", rounded(phase.progress())}});
    layers.push_back(std::move(layer));
  }
  return layers;
}

void print_line(double time, const std::string& text) {
  console::print(fmt::format("{:9.3f} s  {}\n", time, printable(text)));
}

}  // namespace

void Trace::print_step(const scenario::Simulation& simulation) {
  if (m_style.json) {
    print_json(simulation);
  } else {
    print_text(simulation);
  }
  m_last = simulation.animator;
  m_time = simulation.time;
}

void Trace::print_text(const scenario::Simulation& simulation) {
  const runtime::Program& program = simulation.program();
  for (const Happening& happening : simulation.latest)
    print_line(simulation.time, scenario::describe(program, happening));
  for (Index i = 0; i < program.parameters.size(); ++i) {
    const double value = simulation.animator.status().values[i];
    const double before =
        m_last ? m_last->status().values[i] : static_cast<float>(program.graph.parameters[i].default_value());
    if (value != before && !program.parameters[i].is_animated)
      print_line(simulation.time, fmt::format("{} is {}", program.graph.parameters[i].name,
                                              scenario::parameter_text(program, i, value)));
  }
}

void Trace::print_json(const scenario::Simulation& simulation) {
  const runtime::Program& program = simulation.program();
  const runtime::Animator& animator = simulation.animator;
  for (const Happening& happening : simulation.latest) console::print(json_line(to_json(program, happening)));

  Json frame = {{"type", "frame"},
                {"time", rounded(simulation.time)},
                {"layers", layers_json(animator.status())},
                {"parameters", Json::object()},
                {"values", Json::array()},
                {"root", to_json(scenario::to_unity(program.layout.figure, animator.root))}};
  for (Index i = 0; i < program.parameters.size(); ++i) {
    const double value = animator.status().values[i];
    if (!m_last || value != m_last->status().values[i])
      frame["parameters"][program.graph.parameters[i].name] = rounded(value);
  }
  for (const auto& [property, channel] : program.layout.channels) {
    const float value = animator.pose()[channel.slot];
    if (m_last && value == m_last->pose()[channel.slot]) continue;
    frame["values"].push_back(
        {{"path", property.path},
         {"property", scenario::label_of(program.layout, property)},
         {"value", channel.holds_objects ? Json(scenario::object_name(program, value)) : Json(rounded(value))}});
  }
  for (size_t joint = 0; m_style.poses && joint < program.layout.parents.size(); ++joint) {
    Json place = to_json(scenario::place_of(animator, joint));
    place["path"] = program.layout.figure.paths[joint];
    frame["joints"].push_back(std::move(place));
  }
  console::print(json_line(frame));
}

void Trace::print_end() const {
  if (m_style.json || !m_last) return;
  const runtime::Program& program = m_last->program();
  const auto print_item = [](const std::string& text) { console::print("  " + printable(text) + "\n"); };
  console::print(fmt::format("After {:.3f} s:\n", m_time));
  for (Index layer = 0; layer < program.layers.size(); ++layer) {
    const runtime::Phase& phase = m_last->status().phase_of(layer);
    if (phase.current.state == k_none) continue;
    print_item(fmt::format("{}: {} at {:.3g}{}", program.graph.layers[layer].name,
                           program.state_name(phase.current.state), phase.current.normalised(),
                           phase.is_in_transition() ? fmt::format(", {:.0f}% of the way to {}", 100 * phase.progress(),
                                                                  program.state_name(phase.next.state))
                                                    : ""));
  }
  constexpr size_t k_most_shown_in_full = 30;
  size_t left_out = 0;
  for (const auto& [property, channel] : program.layout.channels) {
    const float value = m_last->pose()[channel.slot];
    if (program.layout.channels.size() > k_most_shown_in_full && value == program.layout.defaults[channel.slot]) {
      ++left_out;
      continue;
    }
    print_item(fmt::format(
        "{}{} is {}", property.path.empty() ? "" : property.path + ": ", scenario::label_of(program.layout, property),
        channel.holds_objects ? scenario::object_name(program, value) : fmt::format("{:.6g}", value)));
  }
  if (left_out > 0) print_item(fmt::format("{} properties have their defaults, which --json shows", left_out));
  if (const rig::Vec3 t = scenario::to_unity(program.layout.figure, m_last->root).translation; t != rig::Vec3(0))
    print_item(fmt::format("the root has moved by [{:.4g}, {:.4g}, {:.4g}]", rounded(t.x), rounded(t.y), rounded(t.z)));
}

}  // namespace sinew::cli
