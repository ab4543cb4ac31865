#include "worker/jobs/fitting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "worker/humanoid/muscle_edits.hpp"
#include "worker/humanoid/name_match.hpp"
#include "worker/jobs/humanoid_output.hpp"
#include "worker/rig/frames.hpp"

namespace sinew::jobs {
namespace {

void measure_matched_feet(Asset& source, const rig::Clip& clip, Asset& body, const rig::Clip& matched, double ratio,
                          ClipReport& report) {
  if (source.find_character() == nullptr || body.find_character() == nullptr) return;
  const humanoid::Avatar& avatar = body.character().avatar;
  const auto path_of = [](Asset& asset, const rig::Clip& motion, humanoid::Bone foot, double scale) {
    const auto& [own, origin] = asset.character();
    rig::Path path = rig::trace_joint(asset.model.skeleton, motion, own.map[foot]).positions;
    const rig::Quat turn = rig::mirror_x(origin.placement.rotation);
    for (size_t frame = 0; frame < motion.frame_count; ++frame)
      rig::set_point(path, frame, turn * rig::point_at(path, frame) * scale);
    return path;
  };
  for (const humanoid::Bone foot : {humanoid::left_foot, humanoid::right_foot}) {
    const double slide = rig::foot_slide(path_of(source, clip, foot, ratio / avatar.human_scale()),
                                         path_of(body, matched, foot, 1 / avatar.human_scale()), clip.frame_rate, 1);
    report.foot_slide = std::max(report.foot_slide, 1000 * slide);
  }
}

void require_humanoid(Asset& asset, std::string_view purpose) try {
  asset.character();
} catch (const InputError& fault) {
  Diagnostic diagnostic = fault.diagnostic();
  if (diagnostic.code == humanoid::k_not_humanoid)
    diagnostic.message.insert(0, fmt::format("{} needs a humanoid, but ", purpose));
  throw InputError(std::move(diagnostic));
}

}  // namespace

rig::Clip fit(const Motion& motion, Asset& body, ClipReport& report, const std::stop_token& stop) {
  Asset& source = *motion.asset;
  rig::Clip clip = cut(motion.take(), motion.plan);
  const bool is_mirrored = std::exchange(clip.playback.is_mirrored, false);
  const bool is_own = &source == &body;
  const bool has_foot_ik = !is_own && motion.plan.options.get<bool>("foot_ik");
  if (is_own && !is_mirrored) return clip;

  rig::Clip result = rig::timing_of(clip);
  const humanoid::NameMatch match({source.model.skeleton, source.find_character()},
                                  {body.model.skeleton, body.find_character()});
  if (!is_mirrored && !has_foot_ik && match.is_same_skeleton(clip)) {
    result = match.transfer(clip);
    measure_matched_feet(source, clip, body, result, match.size_ratio(), report);
  } else {
    for (Asset* asset : {&source, &body})
      require_humanoid(*asset,
                       is_mirrored ? "a mirror" : (has_foot_ik ? "foot IK" : "retargeting to another skeleton"));
    const humanoid::Avatar& avatar = source.character().avatar;
    humanoid::MuscleClip muscles = to_muscles(source, clip, stop);
    measure_joints(muscles, humanoid::play(muscles, avatar, humanoid::FootIk::off, nullptr, stop), report);
    if (is_mirrored) humanoid::mirror(muscles, avatar);
    const auto foot_ik = has_foot_ik ? humanoid::FootIk::on : humanoid::FootIk::off;
    measure_feet(muscles, humanoid::retarget(muscles, body.model.skeleton, body.character(), foot_ik, result, stop),
                 report);
  }
  result.shapes = humanoid::match_shapes(source.model.skeleton, clip, body.model.skeleton);
  return result;
}

}  // namespace sinew::jobs
