#include "worker/rig/frames.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "worker/rig/sampling.hpp"

namespace sinew::rig {
namespace {

bool is_constant(const std::vector<float>& plane) {
  return std::ranges::adjacent_find(plane, std::not_equal_to()) == plane.end();
}

Channel bake_channel(const Channel& source, std::span<const double> times) {
  if (!source.has_keys()) return {};
  if (!source.varies()) times = times.first(1);
  Channel baked{.interpolation = std::min(source.interpolation, Interpolation::linear)};
  std::array<float*, 4> out{};
  for (size_t c = 0; c < source.width(); ++c) {
    baked.values[c].resize(times.size());
    out[c] = baked.values[c].data();
  }
  sample(source, times, out);
  return baked;
}

// Arithmetic on a joint that does not move leaves noise, which must not become keys.
template <size_t N>
void append_key(Channel& channel, size_t frame, const std::array<double, N>& value, const std::array<double, N>& rest,
                double noise) {
  bool is_unchanged = !channel.varies();
  for (size_t c = 0; c < N && is_unchanged; ++c) {
    is_unchanged = std::abs(value[c] - (channel.values[c].empty() ? rest[c] : channel.values[c][0])) <= noise;
  }
  if (is_unchanged) return;
  for (size_t c = 0; c < N; ++c) {
    std::vector<float>& plane = channel.values[c];
    plane.resize(frame, plane.empty() ? static_cast<float>(rest[c]) : float{plane[0]});
    plane.push_back(static_cast<float>(value[c]));
  }
}

void append_vector(Channel& channel, size_t frame, const Vec3& value, const Vec3& rest) {
  append_key<3>(channel, frame, {value.x, value.y, value.z}, {rest.x, rest.y, rest.z},
                3e-7 * glm::length(value) + 1e-12);
}

void append_rotation(Channel& channel, size_t frame, const Quat& value, const Quat& rest) {
  const Quat near = glm::dot(value, rest) < 0 ? -value : value;
  append_key<4>(channel, frame, {near.x, near.y, near.z, near.w}, {rest.x, rest.y, rest.z, rest.w}, 3e-7);
}

}  // namespace

void finish_baking(Clip& clip) {
  auto every_frame = std::make_shared<std::vector<double>>(clip.frame_count);
  for (size_t frame = 0; frame < clip.frame_count; ++frame) (*every_frame)[frame] = clip.time_of(frame);
  const auto first_frame = std::make_shared<std::vector<double>>(1, 0.0);
  for_each_channel(clip, [&](Channel& channel) {
    if (channel.varies() && std::ranges::all_of(channel.values, is_constant)) {
      for (size_t c = 0; c < channel.width(); ++c) channel.values[c] = std::vector{channel.values[c][0]};
    }
    channel.times = channel.varies() ? every_frame : first_frame;
  });
}

void bake_span(const Clip& source, double start, double end, Clip& into) {
  const Clip span{.duration = end - start, .frame_count = into.frame_count};
  std::vector<double> times(into.frame_count);
  for (size_t frame = 0; frame < times.size(); ++frame) times[frame] = start + span.time_of(frame);
  into.tracks.clear();
  into.shapes.clear();
  for (const Track& track : source.tracks) {
    into.tracks.push_back({track.joint, bake_channel(track.translation, times), bake_channel(track.rotation, times),
                           bake_channel(track.scale, times)});
  }
  for (const ShapeTrack& track : source.shapes) {
    into.shapes.push_back({track.joint, track.shape, bake_channel(track.weight, times)});
  }
  finish_baking(into);
}

Clip timing_of(const Clip& clip) {
  return {clip.name, clip.duration, clip.frame_count, clip.frame_rate, {},
          {},        clip.timeline, clip.events,      clip.playback};
}

LocalPose pose_at_frame(const Skeleton& skeleton, const Clip& clip, size_t frame) {
  LocalPose pose = rest_pose(skeleton);
  const auto key_of = [frame](const Channel& channel) { return channel.varies() ? frame : 0; };
  for (const auto& [joint, translation, rotation, scale] : clip.tracks) {
    if (translation.has_keys()) pose[joint].translation = vector_key(translation.values, key_of(translation));
    if (rotation.has_keys()) pose[joint].rotation = glm::normalize(rotation_key(rotation.values, key_of(rotation)));
    if (scale.has_keys()) pose[joint].scale = vector_key(scale.values, key_of(scale));
  }
  return pose;
}

void bake_poses(const Skeleton& skeleton, const std::function<LocalPose(size_t frame)>& pose_of, Clip& clip) {
  std::vector<Track> tracks(skeleton.size());
  for (size_t frame = 0; frame < clip.frame_count; ++frame) {
    const LocalPose pose = pose_of(frame);
    for (size_t joint = 0; joint < skeleton.size(); ++joint) {
      const Transform& rest = skeleton[joint].rest;
      tracks[joint].joint = static_cast<int>(joint);
      append_vector(tracks[joint].translation, frame, pose[joint].translation, rest.translation);
      append_rotation(tracks[joint].rotation, frame, pose[joint].rotation, rest.rotation);
      append_vector(tracks[joint].scale, frame, pose[joint].scale, rest.scale);
    }
  }
  std::erase_if(tracks, [](const Track& track) {
    return track.translation.values[0].empty() && track.rotation.values[0].empty() && track.scale.values[0].empty();
  });
  clip.tracks = std::move(tracks);
  finish_baking(clip);
}

void set_interpolation(Clip& clip, Interpolation interpolation) {
  for_each_channel(clip, [&](Channel& channel) {
    if (!channel.varies() || channel.interpolation == Interpolation::step) return;
    channel.interpolation = interpolation;
    if (interpolation != Interpolation::cubic) return;
    if (channel.width() == 4) keep_one_hemisphere(channel.values);
    for (size_t c = 0; c < channel.width(); ++c) {
      for (size_t frame = 0; frame < clip.frame_count; ++frame) {
        const size_t before = std::max<size_t>(frame, 1) - 1;
        const size_t after = std::min(frame + 1, clip.frame_count - 1);
        const double rise = channel.values[c][after] - channel.values[c][before];
        channel.in_tangents[c].push_back(static_cast<float>(rise / (clip.time_of(after) - clip.time_of(before))));
      }
    }
    channel.out_tangents = channel.in_tangents;
  });
}

void keep_one_hemisphere(std::span<std::vector<float>, 4> rotations) {
  std::array<float, 4> previous = {0, 0, 0, 1};
  for (size_t key = 0; key < rotations[0].size(); ++key) {
    float dot = 0;
    for (size_t c = 0; c < 4; ++c) dot += previous[c] * rotations[c][key];
    for (size_t c = 0; c < 4; ++c) previous[c] = rotations[c][key] = dot < 0 ? -rotations[c][key] : rotations[c][key];
  }
}

std::string take_name(const std::string& wanted, std::set<std::string>& taken) {
  std::string name = wanted;
  for (size_t number = taken.size() + 1; !taken.insert(name).second; ++number)
    name = fmt::format("{} {}", wanted, number);
  return name;
}

}  // namespace sinew::rig
