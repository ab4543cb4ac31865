#include "worker/jobs/effect_baking.hpp"

#include <fmt/core.h>

#include <glm/gtc/quaternion.hpp>
#include <utility>

#include "worker/base/text.hpp"
#include "worker/jobs/effect_options.hpp"
#include "worker/jobs/fitting.hpp"
#include "worker/procedural/planting.hpp"
#include "worker/procedural/route.hpp"
#include "worker/procedural/shaping.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/limits.hpp"
#include "worker/rig/placing.hpp"

namespace sinew::jobs {
namespace {

class Performer {
 public:
  Performer(const Motion& motion, Asset& body, const rig::Quat& upright, const Context& context)
      : m_motion(motion),
        m_options(motion.plan.options),
        m_body(body),
        m_upright(upright),
        m_context(context),
        m_resolved(resolve_effects(m_options, {body.path, body.model, body.find_character(), upright})),
        m_skeleton(m_resolved.skeleton),
        m_plan(m_resolved.effects, m_skeleton),
        m_centre(body.find_character() != nullptr ? body.character().avatar.map[humanoid::hips] : rig::k_no_joint) {}

  Performance run(ClipReport& report) {
    rig::Clip clip = prepare(m_motion, report);
    rig::count_frames(clip.duration, rig::k_step_rate, clip.name, {m_motion.asset->path});
    if (!m_plan.is_empty()) {
      // The steps follow the source's own frames, so that the rate of the result makes no difference to them.
      std::optional<rig::Clip> driver;
      if (m_options.has("sample_rate")) {
        ClipReport ignored;
        driver = prepare({m_motion.asset, at_own_rate(*m_motion.asset, m_motion.plan)}, ignored);
      }
      clip = bake(clip, driver ? *driver : clip, report);
    }
    rig::reframe(m_skeleton, clip, {rig::inverse(m_upright)});
    return {std::move(clip), m_plan.turned};
  }

 private:
  [[noreturn]] void fail(std::string_view key, std::string message, std::string hint = {}) const {
    throw InputError("effect", m_options.origin_of(key, m_body.path), std::move(message), std::move(hint));
  }

  // Effects answer to the motion as it will be played, so what changes that cannot be left to a setting.
  rig::Clip prepare(const Motion& motion, ClipReport& report) const {
    rig::Clip clip = fit(motion, m_body, report, m_context.stop);
    rig::reframe(m_body.model.skeleton, clip, {m_upright});
    const bool has_path = !m_options.get<Records>("path").empty();
    const auto root_path = [&] { return rig::root_path_of(m_skeleton, clip, {m_centre}, {}); };
    rig::Edits edits{.blends_loop = std::exchange(clip.playback.blends_loop, false),
                     .appends_return = clip.playback.wrap == rig::Wrap::ping_pong};
    if (edits.appends_return) clip.playback.wrap = rig::Wrap::loop;
    if (has_path && glm::length(rig::cycle_of(root_path()).displacement) > 0.05 * procedural::size_of(m_skeleton))
      edits.root_motion = rig::RootMotion::remove;
    if (!edits.changes_nothing()) clip = rig::apply_edits(m_skeleton, clip, root_path(), edits);
    return has_path ? follow_path(clip, motion.plan.options.find<double>("sample_rate").value_or(rig::k_step_rate))
                    : clip;
  }

  rig::Clip follow_path(const rig::Clip& clip, double rate) const {
    std::vector<procedural::Waypoint> points;
    for (const Options& record : m_options.get<Records>("path")) {
      const rig::Vec3 place(record.get<double>("x"), 0, record.get<double>("z"));
      if (points.empty() || points.back().place != place) points.push_back({place});
      points.back().wait += record.get<double>("wait");
    }
    if (points.size() == 1 && points[0].place != rig::Vec3(0)) points.insert(points.begin(), {rig::Vec3(0)});
    if (points.size() < 2) fail("path", "the path goes nowhere");
    const bool has_legs = !m_plan.gait.legs.empty();
    const double step_time = has_legs ? m_plan.gait.tuning.time : 0.25;
    const double usual_speed =
        has_legs ? 0.2 * m_plan.gait.leg_length / step_time : procedural::size_of(m_skeleton) / 2;
    const procedural::Route route(points, m_options.find<double>("path_speed").value_or(std::max(usual_speed, 1e-6)),
                                  3 * step_time, clip.playback.wrap == rig::Wrap::loop);

    // A whole number of steps, and so of frames at the usual rates.
    rig::Clip result = rig::timing_of(clip);
    result.duration = std::ceil(route.duration() * rig::k_step_rate / 2 - 1e-6) * 2 / rig::k_step_rate;
    result.frame_rate = rate;
    result.frame_count = rig::count_frames(result.duration, rate, clip.name, m_options.origin_of("path", m_body.path));
    result.timeline.reset();
    rig::keep_duration(result);
    if (clip.duration == 0 && !clip.events.empty() && clip.events.back().time > result.duration) {
      fail("events", fmt::format("the event `{}` is at {:.4g} s, and the path takes {:.4g} s",
                                 shorten(clip.events.back().function), clip.events.back().time, result.duration));
    }
    follow(m_skeleton, clip, route, glm::angleAxis(glm::radians(-m_options.get<double>("path_facing")), rig::k_y_axis),
           result);
    return result;
  }

  rig::Clip bake(const rig::Clip& clip, const rig::Clip& driver, ClipReport& report) const {
    std::optional<procedural::Footing> footing;
    if (!m_resolved.planted.empty()) footing = plant_feet(m_skeleton, driver, m_resolved.planted, m_centre);
    procedural::Baked baked =
        procedural::bake({m_skeleton, m_plan, clip, driver, m_centre, footing ? &*footing : nullptr}, m_context.stop);
    if (footing) report.foot_slide = 1000 * baked.overreach / rig::metre_of(m_body.model);
    if (!m_plan.gait.legs.empty() && baked.overreach > 1e-4 * m_plan.gait.leg_length) {
      throw InputError("out-of-reach",
                       m_options.origin_of(m_options.has("path_speed") ? "path_speed" : "legs", m_body.path),
                       fmt::format("at {:.2f} s of `{}`, `{}` falls {:.3g} short of where it stands, on legs of {:.3g}",
                                   baked.overreach_time, shorten(clip.name),
                                   shorten(m_skeleton[m_plan.gait.legs[baked.overreaching_leg].limb.end].name),
                                   baked.overreach, m_plan.gait.leg_length),
                       "go slower or turn less sharply, shorten `step_time` or `step_threshold`, or `crouch` more");
    }
    return std::move(baked.clip);
  }

  const Motion& m_motion;
  const Options& m_options;
  Asset& m_body;
  rig::Quat m_upright;
  const Context& m_context;
  ResolvedEffects m_resolved;
  const rig::Skeleton& m_skeleton;
  procedural::Plan m_plan;
  int m_centre;
};

}  // namespace

Performance perform(const Motion& motion, Asset& body, const rig::Quat& upright, ClipReport& report,
                    const Context& context) {
  if (!has_effects(motion.plan.options)) return {fit(motion, body, report, context.stop)};
  return Performer(motion, body, upright, context).run(report);
}

}  // namespace sinew::jobs
