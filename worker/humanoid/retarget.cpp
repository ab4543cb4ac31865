#include "worker/humanoid/retarget.hpp"

#include <algorithm>

#include "worker/rig/euler.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/sampling.hpp"
#include "worker/rig/simd.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::humanoid {
namespace {

using rig::Quat;
using rig::Vec3;

Vec3 to_file(const Placement& placement, const Vec3& point) {
  return rig::mirror_x(rig::inverse(placement.rotation) * (point - placement.lift * rig::k_y_axis));
}

// Joints below the hips that no bone moves keep the T-pose, and all the others keep their rest pose.
class TrackMaker {
 public:
  TrackMaker(const rig::Skeleton& skeleton, const Character& character)
      : m_skeleton(skeleton),
        m_avatar(character.avatar),
        m_placement(character.origin.placement),
        m_base(rig::rest_pose(skeleton)),
        m_signs(rig::reflection_signs(skeleton, m_base)),
        m_tracks(skeleton.size()) {
    const rig::LocalPose standing = rig::to_local(skeleton, standing_pose(character), m_base);
    for (int joint = 0; joint < std::ssize(skeleton); ++joint) {
      m_tracks[joint].joint = joint;
      if (!rig::descends_from(skeleton, joint, m_avatar.map[hips])) continue;
      const auto& [translation, rotation, scale] = standing[joint];
      const rig::Transform& rest = skeleton[joint].rest;
      if (glm::distance(translation, rest.translation) > 1e-5 * glm::length(translation) + 1e-9)
        rig::add_key(m_tracks[joint].translation.values, translation);
      if (std::abs(glm::dot(rotation, rest.rotation)) < 1 - 1e-12)
        rig::add_key(m_tracks[joint].rotation.values, rotation);
      m_base[joint] = standing[joint];
    }
    m_world = rig::to_world(skeleton, m_base);
    m_bases = rig::world_bases(skeleton, m_base);
  }

  void add_rotations(Bone bone, rig::Planes frames) {
    const int joint = m_avatar.map[bone];
    const int parent = m_skeleton[joint].parent;
    const Quat before = bone == hips ? rig::inverse(m_placement.rotation * rig::mirror_x(above(joint).rotation))
                                     : rig::inverse(m_avatar.t_pose[parent].rotation) *
                                           m_avatar.bones[m_avatar.bones[bone].parent].frame;
    const size_t count = frames[0].size();
    for (std::vector<float>& plane : frames) plane.resize(rig::padded(count));
    rig::surround(before, rig::inverse(m_avatar.bones[bone].post), count,
                  {frames[0].data(), frames[1].data(), frames[2].data(), frames[3].data()});
    const glm::vec4 signs(m_signs[joint] * Vec3(1, -1, -1), 1);
    for (int c = 0; c < 4; ++c) {
      frames[c].resize(count);
      for (float& value : frames[c]) value *= signs[c];
    }
    m_tracks[joint].rotation.values = std::move(frames);
  }

  void add_hips(const rig::Path& path) {
    const int joint = m_avatar.map[hips];
    rig::Planes& planes = m_tracks[joint].translation.values = {};
    for (size_t frame = 0; frame < path[0].size(); ++frame) {
      rig::add_key(planes,
                   into_parent(joint, to_file(m_placement, rig::point_at(path, frame)) - above(joint).position));
    }
  }

  void add_translations(Bone bone, const MuscleClip& muscles) {
    const auto curves = std::span(muscles.curves).subspan(translation_curve(bone), 3);
    if (std::ranges::all_of(curves, &std::vector<float>::empty)) return;
    const int joint = m_avatar.map[bone];
    const Quat to_parent = rig::inverse(m_avatar.t_pose[m_skeleton[joint].parent].rotation) *
                           m_avatar.bones[m_avatar.bones[bone].parent].frame;
    rig::Planes& planes = m_tracks[joint].translation.values = {};
    for (size_t frame = 0; frame < muscles.frame_count; ++frame) {
      Vec3 shift(0);
      for (int c = 0; c < 3; ++c) shift[c] = curves[c].empty() ? 0 : curves[c][frame] * m_avatar.human_scale();
      rig::add_key(planes, m_base[joint].translation +
                               into_parent(joint, above(joint).rotation * rig::mirror_x(to_parent * shift)));
    }
  }

  std::vector<rig::Track> finish() {
    std::erase_if(m_tracks, [](const rig::Track& track) {
      return track.translation.values[0].empty() && track.rotation.values[0].empty();
    });
    return std::move(m_tracks);
  }

 private:
  rig::WorldJoint above(int joint) const {
    return m_skeleton[joint].parent == rig::k_no_joint ? rig::WorldJoint() : m_world[m_skeleton[joint].parent];
  }

  Vec3 into_parent(int joint, const Vec3& world) const {
    return m_skeleton[joint].parent == rig::k_no_joint
               ? world
               : rig::into_basis(m_bases[m_skeleton[joint].parent], world, Vec3(0));
  }

  const rig::Skeleton& m_skeleton;
  const Avatar& m_avatar;
  const Placement& m_placement;
  rig::LocalPose m_base;
  std::vector<Vec3> m_signs;
  std::vector<rig::Track> m_tracks;
  rig::WorldPose m_world;
  std::vector<glm::dmat3> m_bases;
};

}  // namespace

Landmarks retarget(const MuscleClip& muscles, const rig::Skeleton& skeleton, const Character& character, FootIk foot_ik,
                   rig::Clip& clip, const std::stop_token& stop) {
  PlayedBones bones;
  Landmarks landmarks = play(muscles, character.avatar, foot_ik, &bones, stop);
  TrackMaker maker(skeleton, character);
  maker.add_hips(bones.hips);
  for (const Bone bone : bones_parents_first()) {
    if (!character.avatar.map.has(bone)) continue;
    maker.add_rotations(bone, std::move(bones.frames[bone]));
    if (bone != hips && character.avatar.settings.has_translation_dof) maker.add_translations(bone, muscles);
  }
  clip.tracks = maker.finish();
  rig::finish_baking(clip);
  return landmarks;
}

rig::WorldPose standing_pose(const Character& character) {
  const Placement& placement = character.origin.placement;
  rig::WorldPose pose;
  for (const auto& [position, rotation, tip] : character.avatar.t_pose) {
    pose.push_back({to_file(placement, position), rig::mirror_x(rig::inverse(placement.rotation) * rotation),
                    to_file(placement, tip)});
  }
  return pose;
}

}  // namespace sinew::humanoid
