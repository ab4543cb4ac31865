#include "worker/procedural/route.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>

#include "worker/rig/frames.hpp"
#include "worker/rig/root_motion.hpp"
#include "worker/rig/sampling.hpp"

namespace sinew::procedural {
namespace {

constexpr size_t k_samples = 128;  // Between two points.

// Halfway between the ways in and out. Where it turns right back, it does so in a bend to its left.
Vec3 direction_at(std::span<const Waypoint> points, size_t i) {
  const size_t last = points.size() - 1;
  const bool is_closed = points[0].place == points[last].place;
  const auto way = [&](size_t to) { return rig::unit(points[to].place - points[to - 1].place); };
  const Vec3 in = way(i > 0 ? i : (is_closed ? last : 1));
  const Vec3 out = way(i < last ? i + 1 : (is_closed ? 1 : last));
  return glm::length(in + out) > 1e-6 ? rig::unit(in + out) : glm::cross(rig::k_y_axis, in);
}

}  // namespace

Route::Route(std::span<const Waypoint> points, double speed, double easing, bool loops) {
  double time = 0;
  double stopped_at = 0;
  bool is_stopped = !loops;
  for (size_t i = 0; i < points.size(); ++i) {
    const Vec3& start = points[std::max<size_t>(i, 1) - 1].place;
    const Vec3 chord = points[i].place - start;
    const Vec3 leaving = direction_at(points, std::max<size_t>(i, 1) - 1);
    const Vec3 arriving = direction_at(points, i);
    for (size_t sample = i == 0 ? k_samples : 1; sample <= k_samples; ++sample) {
      const double s = static_cast<double>(sample) / k_samples;
      const Vec3 place = start + chord * (s * s * (3 - 2 * s)) +
                         (leaving * (1 - s) - arriving * s) * (glm::length(chord) * s * (1 - s));
      m_distances.push_back(i == 0 ? 0 : m_distances.back() + glm::distance(m_places.back(), place));
      m_places.push_back(place);
      m_directions.push_back(rig::unit(rig::unit(chord) * (6 * s * (1 - s)) + leaving * ((1 - s) * (1 - 3 * s)) +
                                       arriving * (s * (3 * s - 2))));
    }
    const bool is_last = i + 1 == points.size();
    const bool stops = points[i].wait > 0 || (is_last && (!loops || points[0].wait > 0));
    if (const double length = m_distances.back() - stopped_at; i > 0 && (stops || is_last)) {
      const double ease = std::min(easing, length / speed);
      const Stage stage{time, 0, stopped_at, m_distances.back(), is_stopped ? ease : 0, stops ? ease : 0};
      m_stages.push_back(stage);
      time += m_stages.back().seconds = length / speed + (stage.ease_in + stage.ease_out) / 2;
      stopped_at = stage.to;
    }
    if (i == 0 && points.back().wait > 0) is_stopped = true;
    if (!stops) continue;
    // The feet need a moment to come home at the end.
    m_stages.push_back(
        {time, is_last && !loops ? std::max(points[i].wait, easing) : points[i].wait, stopped_at, stopped_at, 0, 0});
    time += m_stages.back().seconds;
    is_stopped = true;
  }
}

Transform Route::along(double distance) const {
  const size_t after = std::clamp<size_t>(std::ranges::upper_bound(m_distances, distance) - m_distances.begin(), 1,
                                          m_distances.size() - 1);
  const double share =
      (distance - m_distances[after - 1]) / std::max(m_distances[after] - m_distances[after - 1], 1e-30);
  const Vec3 direction = glm::mix(m_directions[after - 1], m_directions[after], share);
  return {glm::mix(m_places[after - 1], m_places[after], share),
          glm::angleAxis(std::atan2(direction.x, direction.z), rig::k_y_axis)};
}

Transform Route::at(double time) const {
  const Stage& stage = *(std::ranges::upper_bound(m_stages, std::max(time, 0.0), {}, &Stage::start) - 1);
  if (stage.to == stage.from) return along(stage.from);
  // Seconds at full speed: all of them, less what easing in and out loses.
  const double now = std::min(time - stage.start, stage.seconds);
  const double starting = std::min(now, stage.ease_in);
  const double stopping = std::max(0.0, now - (stage.seconds - stage.ease_out));
  const double run = now - (starting > 0 ? starting - starting * starting / (2 * stage.ease_in) : 0) -
                     (stopping > 0 ? stopping * stopping / (2 * std::max(stage.ease_out, 1e-9)) : 0);
  return along(std::lerp(stage.from, stage.to, run / (stage.seconds - (stage.ease_in + stage.ease_out) / 2)));
}

void follow(const rig::Skeleton& skeleton, const rig::Clip& clip, const Route& route, const Quat& facing,
            rig::Clip& result) {
  // A whole number of plays, so that the result can loop.
  const double plays = clip.duration > 0 ? std::max(1.0, std::round(result.duration / clip.duration)) : 0;
  const auto time_in_clip = [&](size_t frame) {
    const double place = plays * result.time_of(frame) / result.duration;
    return clip.duration * (place - std::min(std::floor(place), plays - 1));
  };
  const auto pose_of = [&](size_t frame) {
    rig::LocalPose pose = rig::pose_at(skeleton, clip, time_in_clip(frame));
    const Transform place =
        rig::compose(route.at(route.duration() * result.time_of(frame) / result.duration), {Vec3(0), facing});
    for (size_t joint = 0; joint < pose.size(); ++joint) {
      if (skeleton[joint].parent != rig::k_no_joint || skeleton[joint].has_mesh) continue;
      const Transform carried = rig::compose(place, pose[joint]);
      pose[joint] = {carried.translation, carried.rotation, pose[joint].scale};
    }
    return pose;
  };
  for (const rig::ShapeTrack& track : clip.shapes) {
    std::vector<float>& weights =
        result.shapes.emplace_back(rig::ShapeTrack{track.joint, track.shape}).weight.values[0];
    for (size_t frame = 0; frame < result.frame_count; ++frame) {
      const double time = time_in_clip(frame);
      rig::sample(track.weight, {&time, 1}, {&weights.emplace_back()});
    }
  }
  result.events.clear();
  for (size_t play = 0; !clip.events.empty() && static_cast<double>(play) < plays; ++play) {
    for (rig::Event event : clip.events) {
      event.time = result.duration * (static_cast<double>(play) + event.time / clip.duration) / plays;
      result.events.push_back(std::move(event));
    }
  }
  if (plays == 0) result.events = clip.events;
  rig::bake_poses(skeleton, pose_of, result);
}

}  // namespace sinew::procedural
