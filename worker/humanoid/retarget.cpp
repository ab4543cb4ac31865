#include "worker/humanoid/retarget.hpp"

#include <algorithm>

#include "worker/rig/frames.hpp"
#include "worker/rig/sampling.hpp"
#include "worker/rig/simd.hpp"

namespace sinew::humanoid {
namespace {

// One a joint, with a key for whatever differs from the rest pose.
std::vector<rig::Track> still_tracks(const rig::Skeleton& skeleton, const rig::LocalPose& pose) {
  std::vector<rig::Track> tracks(skeleton.size());
  for (int joint = 0; joint < std::ssize(skeleton); ++joint) {
    tracks[joint].joint = joint;
    const auto& [translation, rotation, scale] = pose[joint];
    const rig::Transform& rest = skeleton[joint].rest;
    if (glm::distance(translation, rest.translation) > 1e-5 * glm::length(translation) + 1e-9)
      rig::add_key(tracks[joint].translation.values, translation);
    if (rotation != rest.rotation && std::abs(glm::dot(rotation, rest.rotation)) < 1 - 1e-12)
      rig::add_key(tracks[joint].rotation.values, rotation);
  }
  return tracks;
}

rig::Planes rotations_of(const JointFit& fit, Bone bone, rig::Planes frames) {
  const size_t count = frames[0].size();
  for (std::vector<float>& plane : frames) plane.resize(rig::padded(count));
  fit.to_rotations(bone, count, {frames[0].data(), frames[1].data(), frames[2].data(), frames[3].data()});
  for (std::vector<float>& plane : frames) plane.resize(count);
  return frames;
}

void add_translations(const JointFit& fit, Bone bone, const MuscleClip& muscles, rig::Planes& planes) {
  const auto curves = std::span(muscles.curves).subspan(translation_curve(bone), 3);
  if (std::ranges::all_of(curves, &std::vector<float>::empty)) return;
  planes = {};
  for (size_t frame = 0; frame < muscles.frame_count; ++frame) {
    rig::Vec3 shift(0);
    for (int c = 0; c < 3; ++c) shift[c] = curves[c].empty() ? 0 : curves[c][frame];
    rig::add_key(planes, fit.translation(bone, shift));
  }
}

}  // namespace

Landmarks retarget(const MuscleClip& muscles, const rig::Skeleton& skeleton, const Character& character, FootIk foot_ik,
                   rig::Clip& clip, const std::stop_token& stop) {
  const Avatar& avatar = character.avatar;
  PlayedBones bones;
  Landmarks landmarks = play(muscles, avatar, foot_ik, &bones, stop);
  const JointFit fit(skeleton, character);
  clip.tracks = still_tracks(skeleton, fit.base());
  rig::Planes& hips_keys = clip.tracks[avatar.map[hips]].translation.values = {};
  for (size_t frame = 0; frame < muscles.frame_count; ++frame)
    rig::add_key(hips_keys, fit.hips_translation(rig::point_at(bones.hips, frame)));
  for (const Bone bone : bones_parents_first()) {
    if (!avatar.map.has(bone)) continue;
    rig::Track& track = clip.tracks[avatar.map[bone]];
    track.rotation.values = rotations_of(fit, bone, std::move(bones.frames[bone]));
    if (bone != hips && avatar.settings.has_translation_dof)
      add_translations(fit, bone, muscles, track.translation.values);
  }
  std::erase_if(clip.tracks, [](const rig::Track& track) {
    return track.translation.values[0].empty() && track.rotation.values[0].empty();
  });
  rig::finish_baking(clip);
  return landmarks;
}

}  // namespace sinew::humanoid
