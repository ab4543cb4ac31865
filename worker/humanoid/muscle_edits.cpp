#include "worker/humanoid/muscle_edits.hpp"

#include <algorithm>

#include "worker/rig/frames.hpp"

namespace sinew::humanoid {
namespace {

using rig::Quat;
using rig::Vec3;

void negate(std::vector<float>& values) {
  for (float& value : values) value = -value;
}

// The root is number 0, and the goals follow.
rig::Transform transform_at(const MuscleClip& clip, size_t number, size_t frame) {
  const auto at = [&](size_t component) {
    const std::vector<float>& values = clip.curves[number * k_curves_a_transform + component];
    return values.empty() ? 0.0 : values[frame];
  };
  return {{at(0), at(1), at(2)}, glm::normalize(Quat(at(6), at(3), at(4), at(5)))};
}

// Also leaves its rotations of unit length, and in one hemisphere.
template <typename Change>
void change_transform(MuscleClip& clip, size_t number, Change change) {
  const auto curves = std::span(clip.curves).subspan(number * k_curves_a_transform, k_curves_a_transform);
  if (std::ranges::any_of(curves, &std::vector<float>::empty)) return;
  for (size_t frame = 0; frame < clip.frame_count; ++frame) {
    const auto [t, q, unused] = change(transform_at(clip, number, frame), frame);
    const std::array values = {t.x, t.y, t.z, q.x, q.y, q.z, q.w};
    for (size_t c = 0; c < values.size(); ++c) curves[c][frame] = static_cast<float>(values[c]);
  }
  rig::keep_one_hemisphere(curves.template last<4>());
}

// A goal's frame is not symmetric, so its mirror image is also turned by half about the frame's y or z.
void map_transform(size_t number, MirrorMap& map) {
  const size_t own = number * k_curves_a_transform;
  const size_t other = (number == 0 ? 0 : ((number - 1) ^ 1) + 1) * k_curves_a_transform;
  const Quat to_frame = number == 0 ? rig::k_identity : Quat(0, number <= 2 ? rig::k_y_axis : rig::k_z_axis);
  const Quat traced = rig::mirror_x(Quat(6, 3, 4, 5)) * to_frame;  // Each component is the number of its curve.
  for (size_t c = 0; c < 3; ++c) map[own + c] = {other + c, c == 0};
  for (size_t c = 3; const double source : {traced.x, traced.y, traced.z, traced.w})
    map[own + c++] = {other + static_cast<size_t>(std::abs(source)), source < 0};
}

}  // namespace

MirrorMap mirror_map(const Avatar& avatar) {
  MirrorMap map;
  for (size_t number = 0; number <= k_limbs.size(); ++number) map_transform(number, map);
  for (const Bone bone : bones_parents_first()) {
    const Bone other = opposite(bone);
    const Quat& own_frame = avatar.bones[avatar.bones[bone].parent].frame;
    const Quat& other_frame = avatar.bones[opposite(avatar.bones[bone].parent)].frame;
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3 direction = glm::dmat3(1)[axis];
      map[translation_curve(bone) + axis] = {
          translation_curve(other) + axis, glm::dot(own_frame * direction, rig::mirror_x(other_frame * direction)) < 0};
      // On the midline, only the bend forwards stays as it is.
      if (const int muscle = info(bone).muscles[axis]; muscle != k_no_muscle)
        map[k_first_muscle_curve + muscle] = {k_first_muscle_curve + info(other).muscles[axis],
                                              other == bone && axis < 2};
    }
  }
  return map;
}

void mirror(MuscleClip& clip, const Avatar& avatar) {
  const MirrorMap map = mirror_map(avatar);
  auto original = std::move(clip.curves);
  for (size_t curve = 0; curve < map.size(); ++curve) {
    clip.curves[curve] = std::move(original[map[curve].source]);
    if (map[curve].is_negated) negate(clip.curves[curve]);
  }
  for (size_t left = 0; left + 1 < clip.landmarks.size(); left += 2)
    std::swap(clip.landmarks[left], clip.landmarks[left + 1]);
  for (rig::Path& path : clip.landmarks) negate(path[0]);
  for (size_t number = 0; number <= k_limbs.size(); ++number)
    change_transform(clip, number, [](const rig::Transform& own, size_t /*frame*/) { return own; });
}

void append_return(MuscleClip& clip) {
  const auto append = [&](std::vector<float>& values) {
    if (values.empty()) return;
    values.resize(2 * clip.frame_count - 1);
    std::copy_n(values.begin(), clip.frame_count - 1, values.rbegin());
  };
  std::ranges::for_each(clip.curves, append);
  for (rig::Path& path : clip.landmarks) std::ranges::for_each(path, append);
  clip.frame_count = 2 * clip.frame_count - 1;
}

std::vector<rig::Transform> root_path_of(const MuscleClip& clip, const rig::RootSettings& settings) {
  std::vector<rig::BodyFrame> body;
  body.reserve(clip.frame_count);
  for (size_t frame = 0; frame < clip.frame_count; ++frame) {
    const rig::Transform root = transform_at(clip, 0, frame);
    const auto sole = [&](size_t goal) { return rig::compose(root, transform_at(clip, goal, frame)).translation.y; };
    body.push_back(
        {root.translation, root.rotation, settings.y.basis == rig::Basis::feet ? std::min(sole(1), sole(2)) : 0});
  }
  return rig::find_root_path(body, settings);
}

void remove_root_motion(MuscleClip& clip, const std::vector<rig::Transform>& root_path) {
  change_transform(clip, 0,
                   [&](const rig::Transform& root, size_t frame) { return rig::relative(root_path[frame], root); });
  for (rig::Path& path : clip.landmarks) {
    for (size_t frame = 0; frame < path[0].size(); ++frame)
      rig::set_point(path, frame, rig::relative(root_path[frame], {rig::point_at(path, frame)}).translation);
  }
}

}  // namespace sinew::humanoid
