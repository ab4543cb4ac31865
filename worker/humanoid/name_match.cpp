#include "worker/humanoid/name_match.hpp"

#include <algorithm>

#include "worker/humanoid/stance.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::humanoid {
namespace {

using rig::Quat;
using rig::Vec3;

bool has_bind_pose(const MatchedRig& rig) {
  return rig.character != nullptr && rig.character->origin.reference == Reference::bind_pose;
}

// An FBX file's nodes are often saved in the middle of a clip, and then only its skin knows the true rest pose.
rig::WorldPose rest_of(const MatchedRig& own) {
  rig::WorldPose rest = rig::to_world(own.skeleton, rig::rest_pose(own.skeleton));
  if (!has_bind_pose(own)) return rest;
  const BoneMap& map = own.character->avatar.map;
  rig::WorldPose bound = rig::to_world(own.skeleton, *bind_pose(own.skeleton, map));
  // A mesh's space can be turned against the model's.
  const Quat turn = nearest_quarter_turns(rig::mirror_x(rig::inverse(own.character->origin.placement.rotation)) *
                                          Figure{bound, map}.upright());
  for (rig::WorldJoint& joint : bound) joint = {turn * joint.position, turn * joint.rotation};
  return bound;
}

}  // namespace

std::vector<rig::ShapeTrack> match_shapes(const rig::Skeleton& source, const rig::Clip& clip,
                                          const rig::Skeleton& target) {
  std::multimap<std::string_view, const rig::ShapeTrack*> by_name;
  for (const rig::ShapeTrack& track : clip.shapes)
    by_name.emplace(source[track.joint].blend_shapes[track.shape], &track);
  std::vector<rig::ShapeTrack> matched;
  for (int joint = 0; joint < std::ssize(target); ++joint) {
    for (size_t shape = 0; shape < target[joint].blend_shapes.size(); ++shape) {
      const auto [first, end] = by_name.equal_range(target[joint].blend_shapes[shape]);
      const auto own = std::find_if(
          first, end, [&](const auto& entry) { return source[entry.second->joint].name == target[joint].name; });
      if (first != end) matched.push_back({joint, shape, (own == end ? first : own)->second->weight});
    }
  }
  return matched;
}

NameMatch::NameMatch(const MatchedRig& source, const MatchedRig& target)
    : m_source(source),
      m_target(target),
      m_target_local(rig::rest_pose(target.skeleton)),
      m_source_rest(rest_of(source)),
      m_target_rest(rest_of(target)),
      m_signs(rig::reflection_signs(target.skeleton, m_target_local)) {
  const rig::JointIndex index(source.skeleton);
  for (const rig::Joint& joint : target.skeleton) m_namesakes.push_back(index.find(joint.name));
  m_ratio = measure_ratio();
  if (!are_humanoids()) return;
  m_rests_agree = limbs_agree(false);
  // A file of clips without a skin may have no rest pose at all. If its joints have the target's axes, none is needed.
  m_copies_rotations = !has_bind_pose(source) && limbs_agree(true);
  if (m_copies_rotations) {
    m_turn = nearest_quarter_turns(rig::mirror_x(rig::inverse(target.character->origin.placement.rotation) *
                                                 source.character->origin.placement.rotation));
  }
  m_standing_hips = {standing_pose(*source.character)[source.character->avatar.map[hips]].position,
                     standing_pose(*target.character)[target.character->avatar.map[hips]].position};
}

// Whether each bone of the trunk and limbs points the same way in both rest poses: in the world, or in its own axes.
bool NameMatch::limbs_agree(bool is_local) const {
  constexpr double k_slack = 12;
  const BoneMap& source = m_source.character->avatar.map;
  const BoneMap& target = m_target.character->avatar.map;
  const auto agree = [&](Bone from, Bone to) {
    const auto direction = [&](const rig::WorldPose& pose, const BoneMap& map) {
      const Vec3 along = pose[map[to]].position - pose[map[from]].position;
      return is_local ? rig::inverse(pose[map[from]].rotation) * along : along;
    };
    return rig::degrees_between(direction(m_source_rest, source), direction(m_target_rest, target)) < k_slack;
  };
  return std::ranges::all_of(
             k_limbs, [&](const Limb& limb) { return agree(limb.upper, limb.lower) && agree(limb.lower, limb.end); }) &&
         std::ranges::all_of(k_sides, [&](Side side) { return agree(hips, leg(side).upper); }) &&
         (is_local || agree(hips, head)) && (!is_local || !m_rests_agree);
}

double NameMatch::measure_ratio() const {
  double source_length = 0;
  double target_length = 0;
  if (are_humanoids()) {
    source_length = Figure{m_source.character->avatar.t_pose, m_source.character->avatar.map}.leg_length();
    target_length = Figure{m_target.character->avatar.t_pose, m_target.character->avatar.map}.leg_length();
  }
  for (size_t joint = 0; joint < m_namesakes.size() && !are_humanoids(); ++joint) {
    const int parent = m_target.skeleton[joint].parent;
    if (parent == rig::k_no_joint || m_namesakes[joint] == rig::k_no_joint || m_namesakes[parent] == rig::k_no_joint)
      continue;
    source_length +=
        glm::distance(m_source_rest[m_namesakes[joint]].position, m_source_rest[m_namesakes[parent]].position);
    target_length += glm::distance(m_target_rest[joint].position, m_target_rest[parent].position);
  }
  return source_length > 0 && target_length > 0 ? target_length / source_length : 1;
}

bool NameMatch::is_same_skeleton(const rig::Clip& clip) const {
  if (are_humanoids()) {
    const BoneMap& source = m_source.character->avatar.map;
    const BoneMap& target = m_target.character->avatar.map;
    const auto is_alike = [&](Bone bone) {
      return !source.has(bone) || (target.has(bone) ? m_namesakes[target[bone]] == source[bone] : info(bone).mass == 0);
    };
    return (m_rests_agree || m_copies_rotations) && std::ranges::all_of(bones_parents_first(), is_alike);
  }
  const std::set<int> found(m_namesakes.begin(), m_namesakes.end());
  const auto is_found = [&](const rig::Track& track) { return found.contains(track.joint); };
  return 2 * std::ranges::count_if(clip.tracks, is_found) >= std::ssize(clip.tracks);
}

rig::Clip NameMatch::transfer(const rig::Clip& clip) const {
  std::vector<bool> moves(m_source.skeleton.size());
  for (const rig::Track& track : clip.tracks) moves[track.joint] = track.translation.varies();
  rig::Clip result = rig::timing_of(clip);
  rig::bake_poses(
      m_target.skeleton,
      [&](size_t frame) { return transfer(rig::pose_at_frame(m_source.skeleton, clip, frame), moves); }, result);
  return result;
}

rig::LocalPose NameMatch::transfer(const rig::LocalPose& pose, const std::vector<bool>& moves) const {
  const rig::WorldPose source = rig::to_world(m_source.skeleton, pose);
  const std::vector<glm::dmat3> source_bases = rig::world_bases(m_source.skeleton, pose);
  rig::LocalPose result = m_target_local;
  rig::WorldPose world(result.size());
  std::vector<glm::dmat3> bases(result.size());
  for (int joint = 0; joint < std::ssize(result); ++joint) {
    const int parent = m_target.skeleton[joint].parent;
    const rig::WorldJoint above = parent == rig::k_no_joint ? rig::WorldJoint() : world[parent];
    const glm::dmat3 basis = parent == rig::k_no_joint ? glm::dmat3(1) : bases[parent];
    auto& [translation, rotation, scale] = result[joint];
    const bool is_hips = m_standing_hips && joint == m_target.character->avatar.map[hips];
    const bool is_above_hips = m_standing_hips && !is_hips &&
                               rig::descends_from(m_target.skeleton, m_target.character->avatar.map[hips], joint);
    // An armature's node is turned to suit its file, so only its motion carries over, which the hips' includes.
    if (const int own = m_namesakes[joint]; own != rig::k_no_joint && !(is_above_hips && m_copies_rotations)) {
      const rig::Joint& namesake = m_source.skeleton[own];
      const Quat axes = m_copies_rotations ? rig::k_identity
                                           : rig::inverse(m_source_rest[own].rotation) * m_target_rest[joint].rotation;
      rotation = rig::reflected(glm::normalize(rig::inverse(above.rotation) * m_turn * source[own].rotation * axes),
                                m_signs[joint]);
      for (int c = 0; c < 3; ++c)
        scale[c] *= namesake.rest.scale[c] != 0 ? pose[own].scale[c] / namesake.rest.scale[c] : 1;
      if (is_hips) {
        const Vec3 place = m_standing_hips->second + m_turn * (source[own].position - m_standing_hips->first) * m_ratio;
        translation = rig::into_basis(basis, place - above.position, translation);
      } else if (moves[own]) {
        const Vec3 shift = pose[own].translation - namesake.rest.translation;
        translation += rig::into_basis(
            basis,
            m_turn * (namesake.parent == rig::k_no_joint ? shift : source_bases[namesake.parent] * shift) * m_ratio,
            Vec3(0));
      }
    }
    world[joint] = {above.position + basis * translation, above.rotation * rig::reflected(rotation, m_signs[joint])};
    bases[joint] = basis * rig::basis_of(result[joint]);
  }
  return result;
}

}  // namespace sinew::humanoid
