#include "worker/rig/edits.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

#include "worker/rig/frames.hpp"
#include "worker/rig/sampling.hpp"
#include "worker/rig/skeleton.hpp"
#include "worker/rig/trace.hpp"

namespace sinew::rig {
namespace {

bool moves(const Track& track) { return track.translation.varies() || track.rotation.varies(); }

// Those that move, with none above them that does; or the top joints, for the parts where nothing moves at all.
std::vector<int> topmost_moving(const Skeleton& skeleton, const Clip& clip) {
  std::vector<bool> is_moving(skeleton.size());
  for (const Track& track : clip.tracks) is_moving[track.joint] = moves(track);
  const bool has_motion = std::ranges::any_of(clip.tracks, moves);
  std::vector<int> topmost;
  for (int joint = 0; joint < std::ssize(skeleton); ++joint) {
    const int parent = skeleton[joint].parent;
    if (parent != k_no_joint && is_moving[parent]) {
      is_moving[joint] = true;
    } else if (has_motion ? is_moving[joint] : parent == (clip.playback.has_root_joint ? 0 : k_no_joint)) {
      topmost.push_back(joint);
    }
  }
  return topmost;
}

// The one whose line holds the most joints.
int main_joint(const Skeleton& skeleton, const Clip& clip) {
  std::vector<int> sizes(skeleton.size(), 1);
  for (size_t joint = skeleton.size(); joint-- > 0;) {
    if (skeleton[joint].parent != k_no_joint) sizes[skeleton[joint].parent] += sizes[joint];
  }
  const std::vector<int> candidates = topmost_moving(skeleton, clip);
  return candidates.empty() ? 0 : std::ranges::max(candidates, {}, [&](int joint) { return sizes[joint]; });
}

Transform difference(const Transform& from, const Transform& to) {
  Transform change{to.translation - from.translation, inverse(from.rotation) * to.rotation};
  for (int c = 0; c < 3; ++c) change.scale[c] = from.scale[c] != 0 ? to.scale[c] / from.scale[c] : 1;
  return change;
}

Transform add(const Transform& base, const Transform& change, double share) {
  const Quat turn = share == 1 ? change.rotation : glm::slerp(k_identity, change.rotation, share);
  return {base.translation + change.translation * share, base.rotation * turn,
          base.scale * glm::mix(Vec3(1), change.scale, share)};
}

class Editor {
 public:
  Editor(const Skeleton& skeleton, const Clip& clip, const std::vector<Transform>& root_path, const Edits& edits)
      : m_skeleton(skeleton),
        m_clip(clip),
        m_root_path(root_path),
        m_edits(edits),
        m_last(clip.frame_count - 1),
        m_period(edits.appends_return ? 2 * m_last : m_last),
        m_shift(static_cast<size_t>(
            std::round((edits.cycle_offset - std::floor(edits.cycle_offset)) * static_cast<double>(m_period)))),
        m_carriers(topmost_moving(skeleton, clip)) {
    const LocalPose first = pose_at_frame(skeleton, clip, 0);
    m_world = to_world(skeleton, first);
    m_bases = world_bases(skeleton, first);
    m_signs = reflection_signs(skeleton, first);
    if (!edits.blends_loop || edits.appends_return || m_last == 0) return;
    const LocalPose start = in_place(0);
    const LocalPose end = in_place(m_last);
    for (size_t joint = 0; joint < skeleton.size(); ++joint) m_gap.push_back(difference(end[joint], start[joint]));
  }

  Clip run() const {
    Clip result = timing_of(m_clip);
    result.frame_count = m_period + 1;
    if (m_edits.appends_return) result.duration *= 2;
    for (const ShapeTrack& track : m_clip.shapes) result.shapes.push_back(edit(track));
    bake_poses(m_skeleton, [&](size_t frame) { return pose(frame); }, result);
    const double shift = result.time_of(m_shift);
    for (Event& event : result.events) event.time += event.time < shift ? result.duration - shift : -shift;
    std::ranges::stable_sort(result.events, {}, &Event::time);
    return result;
  }

 private:
  bool is_in_next_cycle(size_t frame) const { return frame + m_shift > m_period; }

  size_t source_of(size_t frame) const {
    const size_t phase = frame + m_shift - (is_in_next_cycle(frame) ? m_period : 0);
    return phase > m_last ? m_period - phase : phase;
  }

  double share_of(size_t source) const {
    return m_gap.empty() ? 0 : static_cast<double>(source) / static_cast<double>(m_last);
  }

  // Moves the figure rigidly in the world.
  void carry(LocalPose& pose, const Transform& motion) const {
    for (const int joint : m_carriers) {
      const int parent = m_skeleton[joint].parent;
      const WorldJoint above = parent == k_no_joint ? WorldJoint() : m_world[parent];
      const glm::dmat3 basis = parent == k_no_joint ? glm::dmat3(1) : m_bases[parent];
      auto& [translation, rotation, scale] = pose[joint];
      const Transform world =
          compose(motion, {above.position + basis * translation, above.rotation * reflected(rotation, m_signs[joint])});
      translation = into_basis(basis, world.translation - above.position, translation);
      rotation = reflected(inverse(above.rotation) * world.rotation, m_signs[joint]);
    }
  }

  LocalPose in_place(size_t source) const {
    LocalPose pose = pose_at_frame(m_skeleton, m_clip, source);
    carry(pose, relative(m_root_path[source], {}));
    return pose;
  }

  Transform root(size_t frame) const {
    const Transform& own = m_root_path[source_of(frame)];
    if (!is_in_next_cycle(frame) || m_edits.appends_return) return own;
    return compose(m_root_path.back(), relative(m_root_path.front(), own));
  }

  LocalPose pose(size_t frame) const {
    const size_t source = source_of(frame);
    LocalPose pose = in_place(source);
    for (size_t joint = 0; joint < m_gap.size(); ++joint)
      pose[joint] = add(pose[joint], m_gap[joint], share_of(source));
    const Transform now = root(frame);
    // A shifted cycle starts in the same place, but is not turned: a walk's hips sway, and it would veer off.
    if (m_edits.root_motion == RootMotion::keep)
      carry(pose, {now.translation - root(0).translation + m_root_path.front().translation, now.rotation});
    for (size_t joint = 0; m_edits.difference && joint < pose.size(); ++joint) {
      pose[joint] = add(m_skeleton[joint].rest, difference((*m_edits.difference)[joint], pose[joint]), 1);
    }
    if (m_edits.root_motion == RootMotion::extract) pose[0] = relative(root(0), now);
    return pose;
  }

  ShapeTrack edit(const ShapeTrack& track) const {
    if (!track.weight.varies()) return track;
    const std::vector<float>& weights = track.weight.values[0];
    ShapeTrack edited{track.joint, track.shape, {.interpolation = track.weight.interpolation}};
    for (size_t frame = 0; frame <= m_period; ++frame) {
      const size_t source = source_of(frame);
      edited.weight.values[0].push_back(
          static_cast<float>(weights[source] + (weights.front() - weights.back()) * share_of(source)));
    }
    return edited;
  }

  const Skeleton& m_skeleton;
  const Clip& m_clip;
  const std::vector<Transform>& m_root_path;
  const Edits& m_edits;
  size_t m_last;    // Of the source's frames.
  size_t m_period;  // Likewise, of the result's.
  size_t m_shift;
  std::vector<int> m_carriers;
  WorldPose m_world;  // These three are used only for joints that do not move.
  std::vector<glm::dmat3> m_bases;
  std::vector<Vec3> m_signs;
  LocalPose m_gap;  // From the last pose to the first.
};

}  // namespace

std::vector<Transform> root_path_of(const Skeleton& skeleton, const Clip& clip, const BodyJoints& body,
                                    const RootSettings& settings) {
  const int centre = body.centre == k_no_joint ? main_joint(skeleton, clip) : body.centre;
  const Quat upright =
      body.centre == k_no_joint ? to_world(skeleton, rest_pose(skeleton))[centre].rotation : body.upright;
  std::vector<int> feet = body.feet;
  for (int joint = 0; body.feet.empty() && joint < std::ssize(skeleton); ++joint) {
    if (descends_from(skeleton, joint, centre)) feet.push_back(joint);
  }
  const Trace trace = trace_joint(skeleton, clip, centre);
  std::vector<BodyFrame> frames;
  for (size_t frame = 0; frame < clip.frame_count; ++frame) {
    frames.push_back(
        {point_at(trace.positions, frame), rotation_key(trace.rotations, frame) * inverse(upright), INFINITY});
  }
  for (size_t i = 0; settings.y.basis == Basis::feet && i < feet.size(); ++i) {
    const std::vector<float> heights = std::move(trace_joint(skeleton, clip, feet[i]).positions[1]);
    for (size_t frame = 0; frame < frames.size(); ++frame)
      frames[frame].feet = std::min(frames[frame].feet, heights[frame] - body.ankle_height);
  }
  return find_root_path(frames, settings);
}

Clip apply_edits(const Skeleton& skeleton, const Clip& clip, const std::vector<Transform>& root_path,
                 const Edits& edits) {
  return Editor(skeleton, clip, root_path, edits).run();
}

}  // namespace sinew::rig
