#include "server/preview/performer.hpp"

#include <algorithm>

#include "server/rpc/playback_messages.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/gltf/writer.hpp"
#include "worker/rig/sampling.hpp"

namespace sinew::preview {
namespace {

constexpr int k_path_steps = 400;

void add_joint(v1::Frame& frame, const rig::Transform& joint) {
  const auto& [t, q, s] = joint;
  for (const double value : {t.x, t.y, t.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z})
    frame.add_joints(static_cast<float>(value));
}

void trace_path(inspector::Performer& performer, double duration, const std::function<rig::Vec3(double)>& place_at) {
  for (int step = 0; step <= k_path_steps; ++step) {
    const rig::Vec3 place = place_at(duration * step / k_path_steps);
    for (const double value : {place.x, place.y, place.z}) performer.add_path(static_cast<float>(value));
  }
}

// The joint that carries the body.
int anchor_of(jobs::Asset& asset, const rig::Clip& take) {
  const humanoid::Character* character = take.playback.has_root_joint ? nullptr : asset.find_character();
  if (character != nullptr) return character->avatar.map[humanoid::hips];
  int first = static_cast<int>(asset.model.skeleton.size());
  for (const rig::Track& track : take.tracks) {
    if (track.translation.varies()) first = std::min(first, track.joint);
  }
  return first < std::ssize(asset.model.skeleton) ? first : 0;
}

// An Animator only goes forwards, so each look at it starts a new one.
scenario::Simulation& play_to(std::optional<scenario::Simulation>& simulation,
                              const std::shared_ptr<const runtime::Program>& program, double time) {
  simulation.emplace(program, runtime::AnimatorSettings()).step(0);
  for (; time > 0; time -= runtime::Animator::k_longest_update) simulation->step(static_cast<float>(time));
  return *simulation;
}

}  // namespace

void fill(inspector::Figure& figure, jobs::Asset& asset, const jobs::Options& options) {
  const rig::Quat turn = upright_turn(asset, options);
  for (const double value : {turn.x, turn.y, turn.z, turn.w}) figure.add_upright(value);
  if (const humanoid::Character* character = asset.find_character()) {
    for (const humanoid::Bone leg : {humanoid::left_upper_leg, humanoid::right_upper_leg})
      figure.add_legs(character->avatar.map[leg]);
  }
  if (asset.model.appearance.meshes.empty()) return;
  StringSink bytes;
  gltf::write({.skeleton = asset.model.skeleton, .appearance = std::exchange(asset.model.appearance, {})},
              gltf::Container::binary, asset.path, bytes);
  figure.set_skin(bytes.text());
}

Poser perform_take(jobs::Asset& asset, const jobs::ClipPlan* plan, inspector::Performer& performer) {
  const rig::Skeleton skeleton = asset.model.skeleton;
  const auto take = std::make_shared<const rig::Clip>(plan != nullptr ? asset.model.clips[plan->take] : rig::Clip());
  v1::Outline& outline = *performer.mutable_outline();
  rpc::add_joints(outline, skeleton);
  outline.set_model(valid_utf8(asset.path));
  for (const rig::ShapeTrack& track : take->shapes) {
    v1::Outline::Property& property = *outline.add_properties();
    property.set_name(std::string(controller::k_blend_shape) + skeleton[track.joint].blend_shapes[track.shape]);
    property.set_joint(track.joint);
  }

  const double duration = plan != nullptr ? plan->timing.duration : 0;
  const double start = plan != nullptr ? jobs::time_in_take(*take, plan->first) : 0;
  const double speed = duration > 0 ? (jobs::time_in_take(*take, plan->last) - start) / duration : 0;
  // A result that has its way back is twice as long.
  const auto in_take = [=](double time) { return start + speed * std::max(0.0, std::min(time, 2 * duration - time)); };
  if (!skeleton.empty()) {
    trace_path(performer, duration, [&, anchor = anchor_of(asset, *take)](double time) {
      return rig::to_world(skeleton, rig::pose_at(skeleton, *take, in_take(time)))[anchor].position;
    });
  }
  return [=](double time, v1::Frame& frame) {
    const double moment = in_take(time);
    for (const rig::Transform& joint : rig::pose_at(skeleton, *take, moment)) add_joint(frame, joint);
    for (const rig::ShapeTrack& track : take->shapes) {
      float weight = 0;
      rig::sample(track.weight, {&moment, 1}, {&weight});
      frame.add_properties(100 * weight);
    }
  };
}

Poser perform_program(std::shared_ptr<const runtime::Program> program, inspector::Performer& performer) {
  rpc::fill(*performer.mutable_outline(), *program);
  const runtime::Figure& figure = program->layout.figure;
  // At its very end, a loop is back at its start.
  const double last = program->layers[0].roles[0].motions[0]->length * (1 - 1e-6);
  const int anchor = figure.character ? figure.character->avatar.map[humanoid::hips] : 0;
  std::optional<scenario::Simulation> simulation;
  if (!figure.skeleton.empty()) {
    trace_path(performer, last, [&](double time) {
      const runtime::Animator& animator = play_to(simulation, program, time).animator;
      if (program->has_root_motion) return animator.root.translation;
      rig::LocalPose pose;
      for (int joint = 0; joint < std::ssize(figure.skeleton); ++joint)
        pose.push_back(rig::transform_at(animator.pose(), joint));
      return rig::to_world(figure.skeleton, pose)[anchor].position;
    });
  }
  return [played = std::move(program), last](double time, v1::Frame& frame) {
    std::optional<scenario::Simulation> own;
    rpc::fill(frame, play_to(own, played, std::min(time, last)));
    rpc::add_pose(frame, own->animator);
  };
}

}  // namespace sinew::preview
