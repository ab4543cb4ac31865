#include "worker/jobs/humanoid_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "worker/base/text.hpp"
#include "worker/formats/unity/anim_writer.hpp"
#include "worker/humanoid/muscle_edits.hpp"
#include "worker/jobs/effect_baking.hpp"
#include "worker/jobs/effect_options.hpp"
#include "worker/rig/frames.hpp"

namespace sinew::jobs {
namespace {

struct Converted {
  humanoid::MuscleClip muscles;
  rig::Clip rest;  // Baked: its settings, events and blend shapes.
};

Converted convert(const Motion& motion, TakeUse use, const std::stop_token& stop) {
  Asset& asset = *motion.asset;
  const humanoid::Avatar& avatar = asset.character().avatar;
  rig::Clip& take = asset.model.clips[motion.plan.take];
  if (use == TakeUse::last) humanoid::drop_unused_keys(asset.model.skeleton, avatar, take);
  if (use == TakeUse::last && is_whole(take, motion.plan)) {
    Converted whole{to_muscles(asset, take, stop)};
    whole.muscles.frame_rate = motion.plan.timing.frame_rate;
    take.tracks.clear();
    whole.rest = cut(take, motion.plan);
    return whole;
  }
  rig::Clip clip = cut(take, motion.plan);
  humanoid::MuscleClip muscles = to_muscles(asset, clip, stop);
  clip.tracks.clear();
  return {std::move(muscles), std::move(clip)};
}

Converted convert_with_effects(const Motion& motion, Asset& body, const Context& context) {
  ClipReport ignored;
  Performance performed = perform(motion, body, upright_turn(body, motion.plan.options), ignored, context);
  humanoid::MuscleClip muscles = to_muscles(body, performed.clip, context.stop);
  std::vector<bool> is_extra(body.model.skeleton.size());
  for (const int joint : performed.turned) is_extra[joint] = true;
  for (const humanoid::Bone bone : humanoid::bones_parents_first()) {
    for (int joint = body.character().avatar.map[bone]; joint != rig::k_no_joint;
         joint = body.model.skeleton[joint].parent)
      is_extra[joint] = false;
  }
  std::erase_if(performed.clip.tracks, [&](const rig::Track& track) { return !is_extra[track.joint]; });
  return {std::move(muscles), std::move(performed.clip)};
}

// An Animator has no ping-pong, so the clip gets its way back and loops.
void append_return(const rig::Skeleton& skeleton, Converted& converted) {
  humanoid::append_return(converted.muscles);
  rig::Clip& rest = converted.rest;
  rest = rig::apply_edits(skeleton, rest, std::vector<rig::Transform>(rest.frame_count), {.appends_return = true});
  rest.playback.wrap = rig::Wrap::loop;
}

double loop_seam(const humanoid::MuscleClip& clip, const std::vector<rig::Transform>& root_path) {
  double seam = 0;
  for (const rig::Path& path : clip.landmarks) {
    const auto in_place = [&](size_t frame) {
      return rig::relative(root_path[frame], {rig::point_at(path, frame)}).translation;
    };
    seam = std::max(seam, glm::distance(in_place(0), in_place(clip.frame_count - 1)));
  }
  return 1000 * seam;
}

// Unity applies the root settings itself, so only dropping the motion is left to do here.
void settle_root_motion(rig::RootMotion mode, Converted& converted, ClipReport& report) {
  rig::Playback& playback = converted.rest.playback;
  if (mode == rig::RootMotion::keep) playback.root = rig::k_as_authored;
  const std::vector<rig::Transform> path = humanoid::root_path_of(converted.muscles, playback.root);
  report.loop_seam = playback.blends_loop ? 0 : loop_seam(converted.muscles, path);
  report.cycle = rig::cycle_of(path);
  if (playback.is_mirrored) report.cycle = {rig::mirror_x(report.cycle.displacement), -report.cycle.degrees};
  if (mode == rig::RootMotion::remove) {
    humanoid::remove_root_motion(converted.muscles, path);
    playback.root = rig::k_as_authored;
  }
  report.has_root_motion = !playback.root.rotation.is_baked || !playback.root.y.is_baked || !playback.root.xz.is_baked;
}

}  // namespace

humanoid::MuscleClip to_muscles(Asset& asset, const rig::Clip& clip, const std::stop_token& stop) {
  constexpr float k_largest_value = 1e7F;
  const auto& [avatar, origin] = asset.character();
  humanoid::MuscleClip muscles = humanoid::to_muscles(asset.model.skeleton, clip, avatar, origin.placement, stop);
  // Finite input can still overflow, through scales multiplied down a hierarchy.
  for (size_t curve = 0; curve < humanoid::k_curve_slots; ++curve) {
    const std::vector<float>& values = muscles.curves[curve];
    const auto bad = std::ranges::find_if(values, [](float value) { return !(std::abs(value) < k_largest_value); });
    if (bad == values.end()) continue;
    throw InputError("bad-motion", {asset.path},
                     fmt::format("`{}` has no usable value in frame {} of `{}`", humanoid::curve_attribute(curve),
                                 bad - values.begin() + 1, shorten(clip.name)),
                     "look for an extreme scale or position there");
  }
  return muscles;
}

void measure_joints(const humanoid::MuscleClip& clip, const humanoid::Landmarks& played, ClipReport& report) {
  for (size_t i = 0; i < played.size(); ++i)
    report.joint_error = std::max(report.joint_error, 1000 * rig::largest_distance(clip.landmarks[i], played[i]));
}

void measure_feet(const humanoid::MuscleClip& clip, const humanoid::Landmarks& played, ClipReport& report) {
  for (size_t i = 0; i < 2; ++i)
    report.foot_slide =
        std::max(report.foot_slide, 1000 * rig::foot_slide(clip.landmarks[i], played[i], clip.frame_rate, 1));
}

ClipReport write_humanoid(const ClipJob& job, Asset& body, TakeUse use, ByteSink& sink, const Context& context) {
  const auto mode = job.plan.options.choice<rig::RootMotion>("root_motion").value_or(rig::RootMotion::extract);
  const auto to_anim = [&](const Asset& asset, const humanoid::Avatar& avatar, Converted& converted) {
    const rig::Interpolation interpolation = job.interpolation(rig::Interpolation::cubic);
    converted.rest = rig::reduce(asset.model.skeleton, converted.rest, interpolation, job.tolerance(),
                                 converted.rest.tracks.empty() ? 1 : rig::metre_of(asset.model), context.stop);
    return unity::Anim{
        asset.model.skeleton, converted.rest, asset.prefab(), false,
        unity::MuscleCurves{converted.muscles, avatar.settings, job.tolerance(), interpolation, job.plan.mask}};
  };

  std::optional<unity::AdditiveReference> additive;
  Converted still;
  std::optional<unity::Anim> reference;
  if (job.reference && !job.reference_time) {
    ClipReport ignored;
    still = convert(*job.reference, TakeUse::shared, context.stop);
    settle_root_motion(mode, still, ignored);
    reference.emplace(to_anim(*job.reference->asset, job.reference->asset->character().avatar, still));
  }
  if (job.reference) additive = {job.reference_time.value_or(0), reference ? &*reference : nullptr};

  const bool is_performed = has_effects(job.plan.options);
  Asset& figure = is_performed ? body : *job.asset;
  const humanoid::Avatar& avatar = figure.character().avatar;
  Converted converted = is_performed ? convert_with_effects(job, body, context) : convert(job, use, context.stop);
  converted.rest.name = job.stem;
  if (converted.rest.playback.wrap == rig::Wrap::ping_pong) append_return(job.asset->model.skeleton, converted);
  ClipReport report{.name = job.plan.name,
                    .frames = converted.rest.frame_count,
                    .duration = converted.rest.duration,
                    .is_additive = additive.has_value()};
  settle_root_motion(mode, converted, report);
  unity::write_anim(to_anim(figure, avatar, converted), additive, sink, context.stop);

  const humanoid::Landmarks played =
      humanoid::play(converted.muscles, avatar, humanoid::FootIk::off, nullptr, context.stop);
  measure_joints(converted.muscles, played, report);
  measure_feet(converted.muscles, played, report);
  return report;
}

}  // namespace sinew::jobs
