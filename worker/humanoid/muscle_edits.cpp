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

void mirror_translations(MuscleClip& clip, const Avatar& avatar, Bone bone) {
  const Quat& own = avatar.bones[avatar.bones[bone].parent].frame;
  const Quat& other = avatar.bones[opposite(avatar.bones[bone].parent)].frame;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 direction = glm::dmat3(1)[axis];
    if (glm::dot(own * direction, rig::mirror_x(other * direction)) < 0)
      negate(clip.curves[translation_curve(bone) + axis]);
  }
}

}  // namespace

void mirror(MuscleClip& clip, const Avatar& avatar) {
  for (const Bone bone : bones_parents_first()) {
    const Bone other = opposite(bone);
    for (int axis = 0; axis < 3; ++axis) {
      if (other > bone)
        std::swap(clip.curves[translation_curve(bone) + axis], clip.curves[translation_curve(other) + axis]);
      const int muscle = info(bone).muscles[axis];
      if (muscle == k_no_muscle) continue;
      if (other > bone)
        std::swap(clip.curves[k_first_muscle_curve + muscle],
                  clip.curves[k_first_muscle_curve + info(other).muscles[axis]]);
      // On the midline, only the bend forwards stays as it is.
      if (other == bone && axis < 2) negate(clip.curves[k_first_muscle_curve + muscle]);
    }
  }
  for (const Bone bone : bones_parents_first()) mirror_translations(clip, avatar, bone);
  for (size_t left = 0; left + 1 < clip.landmarks.size(); left += 2)
    std::swap(clip.landmarks[left], clip.landmarks[left + 1]);
  for (rig::Path& path : clip.landmarks) negate(path[0]);

  for (size_t curve = k_curves_a_transform; curve < k_first_muscle_curve; ++curve) {
    if (curve / k_curves_a_transform % 2 == 1) std::swap(clip.curves[curve], clip.curves[curve + k_curves_a_transform]);
  }
  for (size_t number = 0; number <= k_limbs.size(); ++number) {
    const Quat to_frame = number == 0 ? rig::k_identity : Quat(0, number <= 2 ? rig::k_y_axis : rig::k_z_axis);
    change_transform(clip, number, [&](const rig::Transform& own, size_t /*frame*/) {
      return rig::Transform{rig::mirror_x(own.translation), rig::mirror_x(own.rotation) * to_frame};
    });
  }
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
