#include "server/rpc/playback_messages.hpp"

#include "server/rpc/graph_messages.hpp"
#include "worker/base/text.hpp"
#include "worker/runtime/timing.hpp"
#include "worker/scenario/words.hpp"

namespace sinew::rpc {
namespace {

using runtime::Index;

void fill(v1::Frame::Playing& playing, const runtime::Clock& clock) {
  playing.set_state(clock.state);
  playing.set_normalized_time(clock.normalised());
}

void fill(v1::Frame::Layer& layer, const runtime::Status& status, Index index) {
  const runtime::Phase& phase = status.phase_of(index);
  if (phase.current.state != runtime::k_none) fill(*layer.mutable_current(), phase.current);
  if (phase.is_in_transition()) fill(*layer.mutable_next(), phase.next);
  layer.set_progress(phase.progress());
  layer.set_weight(status.layers[index].weight);
  for_each_state(phase, [&](const runtime::Clock& clock, float of_state) {
    for_each_clip(status, status.motion_of(index, clock.state), [&](const runtime::Motion::Node& node, float weight) {
      v1::Frame::ClipShare& share = *layer.add_clips();
      share.set_clip(valid_utf8(node.clip->name));
      share.set_weight(of_state * weight);
    });
  });
}

}  // namespace

void add_joints(v1::Outline& outline, const rig::Skeleton& skeleton) {
  for (const rig::Joint& own : skeleton) {
    v1::Outline::Joint& joint = *outline.add_joints();
    joint.set_name(valid_utf8(own.name));
    joint.set_parent(own.parent);
  }
}

void fill(v1::Outline& outline, const runtime::Program& program) {
  for (Index i = 0; i < program.parameters.size(); ++i) {
    v1::Outline::Parameter& parameter = *outline.add_parameters();
    parameter.set_name(valid_utf8(program.graph.parameters[i].name));
    parameter.set_type(static_cast<v1::Outline::Parameter::Type>(static_cast<int>(program.parameters[i].type) + 1));
    parameter.set_animated(program.parameters[i].is_animated);
  }
  for (const controller::Layer& layer : program.graph.layers) outline.add_layers(valid_utf8(layer.name));
  for (Index i = 0; i < program.states.size(); ++i) {
    v1::Outline::State& state = *outline.add_states();
    state.set_path(valid_utf8(program.state_name(i)));
    state.set_layer(program.states[i].layer);
  }
  add_joints(outline, program.layout.figure.skeleton);
  for (const auto& [own, channel] : program.layout.channels) {
    v1::Outline::Property& property = *outline.add_properties();
    property.set_path(valid_utf8(own.path));
    property.set_name(valid_utf8(own.name));
    property.set_holds_objects(channel.holds_objects);
    if (const int joint = program.layout.find_joint(own.path); joint != rig::k_no_joint) property.set_joint(joint);
  }
  for (size_t i = 0; i < program.graph.assets.size(); ++i)
    outline.add_assets(valid_utf8(scenario::object_name(program, static_cast<float>(i + 1))));
  outline.set_model(valid_utf8(program.layout.figure.file));
}

void fill(v1::Frame::Happening& message, const runtime::Program& program, const scenario::Happening& happening) {
  message.set_kind(static_cast<v1::Frame::Happening::Kind>(static_cast<int>(happening.kind) + 1));
  message.set_time(happening.time);
  message.set_layer(happening.layer);
  message.set_name(valid_utf8(scenario::subject_of(program, happening)));
  message.set_text(valid_utf8(scenario::describe(program, happening)));
}

void fill(v1::Frame& frame, const scenario::Simulation& simulation) {
  const runtime::Status& status = simulation.animator.status();
  frame.set_time(simulation.time);
  frame.mutable_parameters()->Assign(status.values.begin(), status.values.end());
  for (Index layer = 0; layer < status.layers.size(); ++layer) fill(*frame.add_layers(), status, layer);
  const auto& [t, q, unused] = simulation.animator.root;
  for (const double value : {t.x, t.y, t.z, q.x, q.y, q.z, q.w}) frame.add_root(value);
}

void add_pose(v1::Frame& frame, const runtime::Animator& animator) {
  const runtime::Layout& layout = animator.program().layout;
  for (size_t joint = 0; joint < layout.parents.size(); ++joint) {
    for (runtime::Slot plane = 0; plane < runtime::k_joint_group; plane += runtime::k_block)
      frame.add_joints(animator.pose()[runtime::translation_slot(joint) + plane]);
  }
  for (const auto& [property, channel] : layout.channels) frame.add_properties(animator.pose()[channel.slot]);
}

void add_motions(v1::Frame& frame, const runtime::Status& status, const v1::PlayRequest::Place& place) {
  constexpr size_t k_most_motions = 2000;
  const runtime::Program& program = *status.program;
  if (place.layer() >= program.layers.size() || place.state() >= program.states.size() ||
      program.states[place.state()].layer != program.layers[place.layer()].source)
    return;
  const runtime::Motion& motion = status.motion_of(place.layer(), place.state());
  const std::span<const float> weights = motion.is_tree() ? weigh(status, motion) : std::span<const float>();
  const int count = static_cast<int>(std::min(motion.nodes.size(), k_most_motions));
  for (int i = 0; i < count; ++i) frame.add_motions()->set_weight(weights.empty() ? 1 : weights[i]);
  for (int i = 0; i < count; ++i) {
    const runtime::Motion::Node& node = motion.nodes[i];
    v1::Frame::Motion& own = *frame.mutable_motions(i);
    own.set_is_clip(node.clip != nullptr);
    if (node.clip != nullptr) own.set_name(valid_utf8(node.clip->name));
    if (node.tree == nullptr) continue;
    own.set_name(valid_utf8(node.tree->name));
    own.set_blend_type(std::string(controller::k_blend_names[static_cast<size_t>(node.tree->type)]));
    for (size_t axis = 0; axis < axis_count(node.tree->type); ++axis)
      own.add_axes(static_cast<int32_t>(node.tree->parameters[axis]));
    int next = static_cast<int>(node.first_child);
    for (const runtime::Tree::Child& child : node.tree->children) {
      if (next >= count) break;
      frame.mutable_motions(next)->set_parent(i);
      fill(*frame.mutable_motions(next++)->mutable_position(), child.position);
    }
  }
}

}  // namespace sinew::rpc
