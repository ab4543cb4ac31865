#include "worker/rig/reduction.hpp"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/trigonometric.hpp>
#include <numbers>

#include "worker/base/cancellation.hpp"
#include "worker/rig/curve.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/sampling.hpp"

namespace sinew::rig {
namespace {

double largest(const Vec3& v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); }

template <typename Measure>
double most_over_keys(const Channel& channel, const Vec3& rest, Measure measure) {
  double most = measure(channel.has_keys() ? vector_key(channel.values, 0) : rest);
  for (size_t key = 1; key < channel.values[0].size(); ++key) {
    most = std::max(most, measure(vector_key(channel.values, key)));
  }
  return most;
}

class ChannelReducer {
 public:
  ChannelReducer(const Clip& clip, Interpolation interpolation) : m_clip(clip), m_interpolation(interpolation) {}

  Channel reduce(const Channel& baked, double tolerance) {
    if (!baked.varies()) return baked;
    const size_t width = baked.width();
    const Planes* samples = &baked.values;
    if (width == 4) {
      m_rotations = baked.values;
      keep_one_hemisphere(m_rotations);
      samples = &m_rotations;
    }
    Channel reduced{.interpolation =
                        baked.interpolation == Interpolation::step ? Interpolation::step : m_interpolation};
    const std::span<const FrameKey> keys =
        m_reducer.reduce(std::span(*samples).first(width),
                         {static_cast<float>(m_clip.frame_rate), static_cast<float>(tolerance), reduced.interpolation});
    auto times = std::make_shared<std::vector<double>>();
    for (size_t first = 0; first < keys.size(); first += width) {
      times->push_back(m_clip.time_of(keys[first].frame));
      for (size_t c = 0; c < width; ++c) {
        reduced.values[c].push_back(keys[first + c].value);
        if (reduced.interpolation == Interpolation::cubic) reduced.in_tangents[c].push_back(keys[first + c].slope);
      }
    }
    reduced.out_tangents = reduced.in_tangents;
    reduced.times = std::move(times);
    return reduced;
  }

 private:
  const Clip& m_clip;
  Interpolation m_interpolation;
  CurveReducer m_reducer;
  Planes m_rotations;
};

}  // namespace

double metre_of(const Model& model) {
  constexpr double k_human_height = 1.8;
  const Skeleton& skeleton = model.skeleton;
  const bool is_posed = !model.clips.empty() && !model.declares_y_up;  // A BVH file's zero pose may be no body.
  const WorldPose pose = to_world(skeleton, is_posed ? pose_at(skeleton, model.clips[0], 0) : rest_pose(skeleton));
  Vec3 low(INFINITY);
  Vec3 high(-INFINITY);
  // A root, or the joint below it, may be on the far side of a stage from the body.
  const bool has_body = std::ranges::any_of(skeleton, [&](const Joint& joint) {
    return joint.parent != k_no_joint && skeleton[joint.parent].parent != k_no_joint;
  });
  for (size_t i = 0; i < skeleton.size(); ++i) {
    if (has_body && skeleton[i].parent == k_no_joint) continue;
    low = glm::min(low, glm::min(pose[i].position, pose[i].tip));
    high = glm::max(high, glm::max(pose[i].position, pose[i].tip));
  }
  const double metre = skeleton.empty() ? 0 : largest(high - low) / k_human_height;
  if (!(metre > 1e-9 && metre < 1e12)) return 1;
  return model.declares_y_up ? std::min(metre, 1.0) : metre;
}

std::vector<Leverage> leverage_of(const Skeleton& skeleton, const Clip& clip) {
  const Track at_rest;
  std::vector<const Track*> tracks(skeleton.size(), &at_rest);
  for (const Track& track : clip.tracks) tracks[track.joint] = &track;

  std::vector<Leverage> leverage(skeleton.size());
  std::vector<double> world_scales(skeleton.size());
  std::vector<double> lengths(skeleton.size());
  for (size_t i = 0; i < skeleton.size(); ++i) {
    const auto& [joint, translation, rotation, scale] = *tracks[i];
    const Transform& rest = skeleton[i].rest;
    Leverage& own = leverage[i];
    if (const int parent = skeleton[i].parent; parent != k_no_joint) {
      own = {.parent_scale = world_scales[parent], .chain = leverage[parent].chain};
    }
    own.chain +=
        static_cast<int>(std::ranges::count(std::array{translation.varies(), rotation.varies(), scale.varies()}, true));
    own.own_scale = std::max(most_over_keys(scale, rest.scale, largest), 1e-9);
    world_scales[i] = std::clamp(own.parent_scale * own.own_scale, 1e-12, 1e12);
    lengths[i] =
        own.parent_scale * most_over_keys(translation, rest.translation, [](const Vec3& v) { return glm::length(v); });
    own.reach = world_scales[i] * glm::length(skeleton[i].tip.value_or(Vec3(0)));
  }
  for (size_t i = skeleton.size(); i-- > 0;) {
    if (skeleton[i].parent == k_no_joint) continue;
    Leverage& above = leverage[skeleton[i].parent];
    above.reach = std::max(above.reach, lengths[i] + leverage[i].reach);
    above.chain = std::max(above.chain, leverage[i].chain);
  }
  return leverage;
}

// Errors add up down a chain, so each channel gets an equal share of the bound.
Clip reduce(const Skeleton& skeleton, const Clip& clip, Interpolation interpolation, const Tolerance& tolerance,
            double metre, const std::stop_token& stop) {
  const std::vector<Leverage> leverage = leverage_of(skeleton, clip);
  ChannelReducer reducer(clip, interpolation);
  Clip reduced = timing_of(clip);
  for (const Track& track : clip.tracks) {
    throw_if_cancelled(stop);
    const Leverage& own = leverage[track.joint];
    const double share = 1.0 / std::max(own.chain, 1);
    const double length = share * tolerance.millimetres * metre / 1000;
    const double radians = std::min(share * glm::radians(tolerance.degrees), length / std::max(own.reach, 1e-12));
    // An error of e in each of four components moves a quaternion by 2e, which is a rotation of 4e radians.
    reduced.tracks.push_back(
        {track.joint, reducer.reduce(track.translation, length / own.parent_scale / std::numbers::sqrt3),
         reducer.reduce(track.rotation, radians / 4), reducer.reduce(track.scale, radians * own.own_scale)});
  }
  for (const ShapeTrack& track : clip.shapes) {
    reduced.shapes.push_back({track.joint, track.shape, reducer.reduce(track.weight, weight_tolerance(tolerance))});
  }
  return reduced;
}

double weight_tolerance(const Tolerance& tolerance) { return tolerance.millimetres / 1000; }

}  // namespace sinew::rig
