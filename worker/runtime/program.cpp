#include "worker/runtime/program.hpp"

#include <xxhash.h>

#include <algorithm>
#include <set>

#include "worker/runtime/motions.hpp"

namespace sinew::runtime {
namespace {

using controller::Link;
namespace vrchat = controller::vrchat;

controller::Graph with_placeholders(controller::Graph graph) {
  std::optional<Link> placeholder;
  for (controller::State& state : graph.states) {
    if (!state.motion && !placeholder)
      placeholder = {Link::Kind::clip, append(graph.clips, controller::placeholder_clip())};
    if (!state.motion) state.motion = placeholder;
  }
  return graph;
}

double number(const controller::Field& field) {
  const double value = controller::parse_stored_number(field.text).value_or(0);
  return std::isnan(value) ? 0 : std::clamp(value, -2.0 * INT32_MAX, 2.0 * INT32_MAX);
}

}  // namespace

Program::Program(controller::Graph lowered, ProgramSettings settings)
    : graph(with_placeholders(std::move(lowered))), layout(std::move(settings.figure), graph, played_clips(graph)) {
  for (const controller::Parameter& parameter : graph.parameters) {
    m_parameter_names.emplace(parameter.name, static_cast<Index>(parameters.size()));
    parameters.push_back({parameter.type, false, parameter.exposure && parameter.exposure->is_synced});
  }
  for (const auto& [parameter, slot] : layout.parameters) parameters[parameter].is_animated = true;
  add_transitions();
  add_machines_and_states();
  add_behaviours(settings.playable);
  add_layers(settings.takes);
  measure();
  index_names();
  if (procedural::Effects own = settings.effects ? settings.effects(layout.figure) : procedural::Effects();
      !own.is_empty())
    effects.emplace(std::move(own), layout.figure.skeleton);
  for (controller::Clip& clip : graph.clips) clip.curves = {};
}

void Program::add_transitions() {
  transitions.reserve(graph.transitions.size());
  for (const controller::Transition& own : graph.transitions) {
    Transition& transition =
        transitions.emplace_back(Transition{{}, own.destination, own.timing.value_or(controller::Timing())});
    transition.timing.exit_time = std::max(0.0F, static_cast<float>(transition.timing.exit_time));
    for (controller::Condition condition : own.clauses.front()) {
      condition.is_verbatim = true;
      const Index parameter = find_parameter(condition.parameter);
      const bool is_usable = parameter != k_none && suits(condition, parameters[parameter].type);
      transition.conditions.push_back(
          {is_usable ? parameter : k_none, condition.comparison, static_cast<float>(condition.threshold)});
    }
  }
}

void Program::add_machines_and_states() {
  const auto usable = [&](const std::vector<Index>& all) {
    std::vector<Index> list = enabled_transitions(graph, all);
    std::erase_if(list, [&](Index i) {
      const controller::Transition& own = graph.transitions[i];
      return own.timing && !own.timing->has_exit_time && own.clauses.front().empty();
    });
    return list;
  };
  layers.resize(graph.layers.size());
  for (const controller::Machine& own : graph.machines) {
    machines.push_back({usable(own.entry_transitions), usable(own.transitions), own.parent.value_or(k_none),
                        default_state(graph, own)});
    if (!own.parent) layers[own.layer].any_state_transitions = usable(own.any_state_transitions);
  }
  for (const controller::State& own : graph.states) {
    const Index layer = graph.machines[own.machine].layer;
    State& state = states.emplace_back(State{usable(own.transitions),
                                             own.machine,
                                             layer,
                                             controller::append(layers[layer].roles, Role{{}, own.behaviours}),
                                             bounded_speed(own.speed),
                                             bounded_speed(own.cycle_offset),
                                             {},
                                             own.is_mirrored,
                                             *own.writes_defaults});
    for (size_t drive = 0; drive < own.parameters.size(); ++drive) {
      const Index parameter = own.parameters[drive].is_active ? find_parameter(own.parameters[drive].name) : k_none;
      const bool fits =
          parameter != k_none && parameters[parameter].type == type_for(static_cast<controller::Drive>(drive));
      state.parameters[drive] = fits ? parameter : k_none;
    }
    holds_values |= !state.writes_defaults;
  }
}

void Program::add_behaviours(size_t playable) {
  for (const controller::Behaviour& own : graph.behaviours) {
    Behaviour& behaviour = behaviours.emplace_back();
    const controller::Field& fields = own.fields;
    const vrchat::BehaviourType* type = vrchat::type_of(own);
    if (type != nullptr && type->name == "layer_control" &&
        number(fields["playable"]) == static_cast<double>(playable)) {
      const double layer = number(fields["layer"]);
      behaviour = {
          .layer = layer >= 1 && layer < static_cast<double>(layers.size()) ? static_cast<Index>(layer) : k_none,
          .goal = static_cast<float>(std::clamp(number(fields["goalWeight"]), 0.0, 1.0)),
          .duration = static_cast<float>(number(fields["blendDuration"]))};
    }
    if (!vrchat::is_driver(own)) continue;
    behaviour.is_local_only = number(fields["localOnly"]) != 0;
    for (const controller::Field& entry : fields["parameters"].children) {
      const std::optional<vrchat::Change> kind = vrchat::change_of(entry);
      const auto pair = [&](const std::string& name) {
        return std::array{number(entry[name + "Min"]), number(entry[name + "Max"])};
      };
      const bool copies = kind == vrchat::Change::copy;
      Change change{kind.value_or(vrchat::Change::set),   find_parameter(entry["name"].text),
                    find_parameter(entry["source"].text), number(entry["value"]),
                    pair(copies ? "dest" : "value"),      number(entry["chance"])};
      if (number(entry["convertRange"]) != 0) change.source_range = pair("source");
      if (kind && change.target != k_none && !vrchat::built_in_type(entry["name"].text) &&
          (!copies || change.source != k_none))
        behaviour.changes.push_back(change);
    }
  }
}

void Program::add_layers(const Takes& takes) {
  MotionMaker maker(*this, takes);
  std::vector<std::vector<Index>> states_of(layers.size());
  for (Index state = 0; state < states.size(); ++state) states_of[states[state].layer].push_back(state);
  for (Index index = 0; index < layers.size(); ++index) {
    const controller::Layer& own = graph.layers[index];
    Layer& layer = layers[index];
    layer.source = own.synced_to.value_or(index);
    layer.machine = graph.layers[layer.source].machine;
    layer.weight = index == 0 ? 1 : static_cast<float>(std::clamp(own.weight, 0.0, 1.0));
    layer.is_additive = index > 0 && own.is_additive;
    layer.affects_timing = own.affects_timing;
    has_additive_layers |= layer.is_additive;
    if (own.mask.kind == Link::Kind::mask) {
      if (!masks.contains(own.mask.index)) masks[own.mask.index] = layer_mask(layout, graph.masks[own.mask.index]);
      layer.mask = &masks[own.mask.index];
    }

    const std::vector<Index>& members = states_of[layer.source];
    std::vector<Link> links(members.size());
    if (own.synced_to) {
      layers[layer.source].synced_layers.push_back(index);
      layer.roles.assign(members.size(), {});
    }
    for (const controller::SyncedState& synced : own.synced_states) {
      links[states[synced.state].ordinal] = synced.motion.value_or(Link());
      layer.roles[states[synced.state].ordinal].behaviours = synced.behaviours;
    }
    std::set<Block> blocks;
    for (size_t i = 0; i < members.size(); ++i) {
      const controller::State& state = graph.states[members[i]];
      const bool can_change = states[members[i]].parameter(controller::Drive::mirror) != k_none;
      for (const bool is_mirrored : {false, true}) {
        const Motion* motion = layer.roles[i].motions[is_mirrored ? 1 : 0] = maker.make(
            own.synced_to ? links[i] : *state.motion,
            {can_change ? is_mirrored : state.is_mirrored, state.has_foot_ik, layer.is_additive}, state.origin);
        blocks.insert(motion->footprint.blocks.begin(), motion->footprint.blocks.end());
      }
    }
    layer.blocks.assign(blocks.begin(), blocks.end());
  }
}

void Program::measure() {
  std::set<Block> blocks;
  for (Layer& layer : layers) {
    layer.frozen_start = frozen_size;
    for (const Block block : layer.blocks) frozen_size += size_of(block.kind) + k_block;
    blocks.insert(layer.blocks.begin(), layer.blocks.end());
  }
  for (const Block block : blocks) {
    if (animated.empty() || animated.back().second != block.slot) animated.emplace_back(block.slot, block.slot);
    animated.back().second += size_of(block.kind);
  }
  for (const Motion& motion : motions) most_nodes = std::max(most_nodes, motion.nodes.size());
  for (const Clip& clip : clips) {
    has_root_motion |= clip.timeline.root_path.size() > 1;
    has_events |= !clip.timeline.events.empty();
  }
}

void Program::index_names() {
  std::string identity = std::to_string(layout.size()) + ' ' + std::to_string(frozen_size);
  for (const controller::Parameter& parameter : graph.parameters)
    identity.append(parameter.name).push_back(static_cast<char>(parameter.type));
  for (const controller::Layer& layer : graph.layers) identity.append(layer.name).push_back('\0');

  // A whole path comes before one that only ends the same way.
  ByName<std::vector<Index>> endings;
  const auto add = [](std::vector<Index>& list, Index state) {
    if (list.empty() || list.back() != state) list.push_back(state);
  };
  for (Index state = 0; state < states.size(); ++state) {
    const std::string path = state_name(state);
    const std::string& layer = graph.layers[states[state].layer].name;
    identity.append(path).push_back('\0');
    std::string dotted = layer + "/" + path;
    add(m_state_names[path], state);
    add(m_state_names[dotted], state);
    std::ranges::replace(dotted, '/', '.');
    for (const std::string& alias : {dotted, unity_name(graph.states[state]), layer + "/" + graph.states[state].name})
      add(endings[alias], state);
    for (size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1))
      add(endings[path.substr(slash + 1)], state);
  }
  for (const auto& [name, found] : endings) {
    std::vector<Index>& list = m_state_names[name];
    std::set<Index> taken;
    for (const Index state : list) taken.insert(states[state].layer);
    std::ranges::copy_if(found, std::back_inserter(list),
                         [&](Index state) { return !taken.contains(states[state].layer); });
  }
  fingerprint = XXH32(identity.data(), identity.size(), 0);
}

Index Program::find_parameter(std::string_view name) const {
  const auto entry = m_parameter_names.find(name);
  return entry == m_parameter_names.end() ? k_none : entry->second;
}

Index Program::find_layer(std::string_view name) const {
  const auto layer = std::ranges::find(graph.layers, name, &controller::Layer::name);
  return layer == graph.layers.end() ? k_none : static_cast<Index>(layer - graph.layers.begin());
}

std::span<const Index> Program::find_states(std::string_view name) const {
  const auto entry = m_state_names.find(name);
  return entry == m_state_names.end() ? std::span<const Index>() : entry->second;
}

Index Program::find_state(std::string_view name, Index layer) const {
  for (const Index state : find_states(name)) {
    if (layer == k_none || states[state].layer == layers[layer].source) return state;
  }
  return k_none;
}

}  // namespace sinew::runtime
