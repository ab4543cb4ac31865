#include "worker/jobs/joint_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "worker/base/text.hpp"
#include "worker/formats/packed/clip.hpp"
#include "worker/formats/tallow/clip.hpp"
#include "worker/formats/unity/anim_writer.hpp"
#include "worker/formats/unity/yaml_values.hpp"
#include "worker/jobs/effect_baking.hpp"
#include "worker/rig/frames.hpp"

namespace sinew::jobs {
namespace {

// Setting how root motion is extracted asks for that.
rig::RootMotion root_motion_of(const Options& options, std::span<const ClipJob> jobs) {
  const auto is_set = [&](const OptionInfo& option) {
    return option.name.starts_with("root_") &&
           std::ranges::any_of(jobs, [&](const ClipJob& job) { return job.plan.options.has(option.name); });
  };
  return options.choice<rig::RootMotion>("root_motion")
      .value_or(std::ranges::any_of(option_table(), is_set) ? rig::RootMotion::extract : rig::RootMotion::keep);
}

// Moves to `edits` the settings that the format cannot hold.
void take_edits(Format format, rig::Playback& playback, rig::Edits& edits) {
  if (format != Format::generic) edits.blends_loop = std::exchange(playback.blends_loop, false);
  if (format != Format::generic && format != Format::packed)
    edits.cycle_offset = std::exchange(playback.cycle_offset, 0);
  if (format != Format::legacy && format != Format::packed && playback.wrap == rig::Wrap::ping_pong) {
    edits.appends_return = true;
    playback.wrap = rig::Wrap::loop;
  }
  // Unity would apply them again.
  if (edits.root_motion != rig::RootMotion::keep || playback.root == rig::RootSettings())
    playback.root = unity::k_importer_root;
}

// Over the joints that move, each as seen from the root.
double loop_seam(const rig::Skeleton& skeleton, const rig::Clip& clip, const std::vector<rig::Transform>& root_path) {
  const rig::WorldPose first = rig::to_world(skeleton, rig::pose_at_frame(skeleton, clip, 0));
  const rig::WorldPose last = rig::to_world(skeleton, rig::pose_at_frame(skeleton, clip, clip.frame_count - 1));
  double seam = 0;
  for (const rig::Track& track : clip.tracks) {
    if (!track.rotation.varies() && !track.translation.varies()) continue;
    if (skeleton[track.joint].parent == rig::k_no_joint && !track.translation.varies()) continue;
    const auto seen = [&](const rig::Transform& root, const rig::WorldPose& pose) {
      return rig::relative(root, {pose[track.joint].tip}).translation;
    };
    seam = std::max(seam, glm::distance(seen(root_path.front(), first), seen(root_path.back(), last)));
  }
  return seam;
}

void require_finite(const rig::Clip& clip, const std::string& source) {
  rig::for_each_channel(clip, [&](const rig::Channel& channel) {
    for (const std::vector<float>& plane : channel.values) {
      if (std::ranges::all_of(plane,
                              [](float value) { return std::abs(value) <= static_cast<float>(k_largest_number); }))
        continue;
      throw InputError(
          "bad-motion", {source},
          fmt::format("clip `{}` has a value that is not finite or is beyond {}", shorten(clip.name), k_largest_number),
          "look for an extreme scale or position");
    }
  });
}

}  // namespace

JointOutput::JointOutput(Asset& body, const Options& options, std::span<const ClipJob> jobs, const Context& context)
    : model{.skeleton = body.model.skeleton,
            .declares_y_up = body.model.declares_y_up,
            .appearance = std::move(body.model.appearance)},
      m_body(body),
      m_context(context),
      m_reframing{upright_turn(body, options), options.get<double>("scale")},
      m_root_motion(root_motion_of(options, jobs)),
      m_metre(rig::metre_of(body.model) * m_reframing.scale) {
  rig::reframe(model.skeleton, model.appearance, m_reframing);
  if (m_root_motion == rig::RootMotion::extract) rig::add_root_joint(model.skeleton, model.appearance, "RootMotion");
}

const rig::BodyJoints& JointOutput::body_joints() {
  if (m_body_joints) return *m_body_joints;
  const humanoid::Character* character = m_body.find_character();
  if (character == nullptr) return m_body_joints.emplace();
  const humanoid::Avatar& avatar = character->avatar;
  const auto joint = [&](humanoid::Bone bone) {
    return avatar.map[bone] + (m_root_motion == rig::RootMotion::extract ? 1 : 0);
  };
  return m_body_joints.emplace(
      rig::BodyJoints{joint(humanoid::hips),
                      m_reframing.turn * humanoid::standing_pose(*character)[avatar.map[humanoid::hips]].rotation,
                      {joint(humanoid::left_foot), joint(humanoid::right_foot)},
                      avatar.position(humanoid::left_foot).y * m_reframing.scale});
}

JointOutput::Prepared JointOutput::place(const Motion& motion) {
  Prepared placed{.report = {.name = motion.plan.name}};
  placed.clip = perform(motion, m_body, m_reframing.turn, placed.report, m_context).clip;
  rig::reframe(m_body.model.skeleton, placed.clip, m_reframing);
  if (m_root_motion == rig::RootMotion::extract) rig::add_root_joint(placed.clip);
  return placed;
}

rig::Clip JointOutput::reference_of(const ClipJob& job) {
  rig::Clip still = place(*job.reference).clip;
  if (m_root_motion == rig::RootMotion::keep) return still;
  const std::vector<rig::Transform> path = rig::root_path_of(model.skeleton, still, body_joints(), still.playback.root);
  return rig::apply_edits(model.skeleton, still, path, {rig::RootMotion::remove});
}

JointOutput::Prepared JointOutput::prepare(const ClipJob& job, Format format) {
  Prepared prepared = place(job);
  auto& [clip, report] = prepared;
  // Offsets mean what they do in Unity, where turns are left-handed.
  rig::RootSettings settings = clip.playback.root;
  settings.rotation.offset = -settings.rotation.offset;
  const std::vector<rig::Transform> root_path = rig::root_path_of(model.skeleton, clip, body_joints(), settings);
  const bool returns = clip.playback.wrap == rig::Wrap::ping_pong;
  if (!returns) report.cycle = rig::cycle_of(root_path);
  if (!returns && !clip.playback.blends_loop)
    report.loop_seam = 1000 * loop_seam(model.skeleton, clip, root_path) / m_metre;

  rig::Edits edits{m_root_motion};
  take_edits(format, clip.playback, edits);
  if (job.reference && format != Format::generic) {
    edits.difference = rig::pose_at_frame(model.skeleton, reference_of(job), 0);
    clip.playback.is_additive = true;
  }
  if (!edits.changes_nothing()) clip = rig::apply_edits(model.skeleton, clip, root_path, edits);
  require_finite(clip, job.asset->path);
  report.frames = clip.frame_count;
  report.duration = clip.duration;
  report.is_additive = job.reference || clip.playback.is_additive;
  report.has_root_motion = clip.playback.has_root_joint;
  return prepared;
}

void JointOutput::add_error(const rig::Clip& written, Prepared& prepared) const {
  const double error = rig::largest_distance(model.skeleton, prepared.clip, written, m_context.stop);
  if (!std::isfinite(error)) {
    throw InputError("bad-motion", {m_body.path},
                     fmt::format("in clip `{}`, a joint's position overflows", shorten(written.name)),
                     "look for an extreme scale or position");
  }
  prepared.report.joint_error += 1000 * error / m_metre;
}

rig::Clip JointOutput::reduce(const ClipJob& job, Prepared& prepared, rig::Interpolation interpolation) const {
  rig::Clip reduced =
      rig::reduce(model.skeleton, prepared.clip, interpolation, job.tolerance(), m_metre, m_context.stop);
  add_error(reduced, prepared);
  return reduced;
}

ClipReport JointOutput::add_to_model(const ClipJob& job) {
  Prepared prepared = prepare(job, Format::glb);
  model.clips.push_back(reduce(job, prepared, job.interpolation(rig::Interpolation::linear)));
  return prepared.report;
}

void JointOutput::write_anim(const ClipJob& job, Format format, Prepared& prepared, ByteSink& sink) {
  unity::Prefab prefab = m_body.prefab();
  if (m_root_motion == rig::RootMotion::extract) ++prefab.root;
  prepared.clip.name = job.stem;
  const rig::Clip reduced = reduce(job, prepared, job.interpolation(rig::Interpolation::cubic));
  const bool has_reference = job.reference && format == Format::generic;
  const rig::Clip still = has_reference && !job.reference_time ? reference_of(job) : rig::Clip();
  const unity::Anim other{model.skeleton, still, prefab};
  std::optional<unity::AdditiveReference> additive;
  if (has_reference) additive = {job.reference_time.value_or(0), job.reference_time ? nullptr : &other};
  unity::write_anim({model.skeleton, reduced, prefab, format == Format::legacy}, additive, sink, m_context.stop);
  rig::Cycle& cycle = prepared.report.cycle;
  cycle = {rig::mirror_x(cycle.displacement) * prefab.scale, -cycle.degrees};
}

ClipReport JointOutput::write(const ClipJob& job, Format format, ByteSink& sink) {
  Prepared prepared = prepare(job, format);
  rig::Clip& clip = prepared.clip;
  if (format == Format::packed) {
    const packed::Packing packing{job.tolerance(), m_metre, job.interpolation(rig::Interpolation::linear),
                                  model.declares_y_up};
    add_error(packed::write(model.skeleton, clip, packing, sink, m_context.stop), prepared);
  } else if (format == Format::tanim) {
    if (!clip.events.empty() || !clip.shapes.empty() ||
        job.interpolation(rig::Interpolation::linear) != rig::Interpolation::linear) {
      m_context.diagnostics.push_back(warning("not-stored", {job.asset->path},
                                              fmt::format("clip `{}` loses its events, blend shapes or interpolation, "
                                                          "since a .tanim file has only linear joint keys",
                                                          shorten(clip.name))));
    }
    rig::for_each_channel(clip, [](rig::Channel& channel) { channel.interpolation = rig::Interpolation::linear; });
    tallow::write_clip(model.skeleton, reduce(job, prepared, rig::Interpolation::linear), m_body.path, sink);
    rig::Cycle& cycle = prepared.report.cycle;
    cycle = {cycle.displacement * rig::Vec3(1, 1, -1), -cycle.degrees};
  } else {
    write_anim(job, format, prepared, sink);
  }
  return prepared.report;
}

}  // namespace sinew::jobs
