#include "worker/runtime/loose_clip.hpp"

#include <algorithm>

#include "worker/humanoid/name_match.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::runtime {
namespace {

using rig::Interpolation;

rig::Splines splines_of(rig::Channel channel, double frame_rate, Interpolation interpolation) {
  if (channel.width() == 4) rig::keep_one_hemisphere(channel.values);
  rig::Splines splines;
  for (size_t c = 0; c < channel.width(); ++c) {
    splines.push_back(
        rig::Spline::of_frames(channel.values[c], frame_rate,
                               channel.interpolation == Interpolation::step ? Interpolation::step : interpolation));
  }
  return splines;
}

// A clip has no keys for a joint that stays at rest, but still decides its pose.
void hold_at_rest(size_t joint, const rig::Transform& rest, Curves& curves) {
  const auto constants = [](const rig::Vec4& value, int width) {
    rig::Splines splines;
    for (int c = 0; c < width; ++c) splines.push_back(rig::Spline::constant(value[c]));
    return splines;
  };
  curves.set_vector(translation_slot(joint), constants({rest.translation, 0}, 3));
  curves.tracks[{rotation_slot(joint), Kind::rotation}] = constants(to_components(rest.rotation), 4);
  curves.set_vector(scale_slot(joint), constants({rest.scale, 0}, 3));
}

void add_tracks(const rig::Clip& clip, Interpolation interpolation, Curves& curves) {
  const auto splines = [&](const rig::Channel& channel) { return splines_of(channel, clip.frame_rate, interpolation); };
  for (const rig::Track& track : clip.tracks) {
    if (track.translation.has_keys()) curves.set_vector(translation_slot(track.joint), splines(track.translation));
    if (track.rotation.has_keys())
      curves.tracks[{rotation_slot(track.joint), Kind::rotation}] = splines(track.rotation);
    if (track.scale.has_keys()) curves.set_vector(scale_slot(track.joint), splines(track.scale));
  }
}

}  // namespace

LooseClip::LooseClip(std::string file, rig::Skeleton skeleton, rig::Clip clip, Interpolation interpolation,
                     std::optional<humanoid::Character> character)
    : m_file(std::move(file)),
      m_skeleton(std::move(skeleton)),
      m_clip(std::move(clip)),
      m_interpolation(interpolation),
      m_character(std::move(character)) {
  if (!m_clip.playback.has_root_joint) return;
  rig::Clip root = rig::timing_of(m_clip);
  std::ranges::copy_if(m_clip.tracks, std::back_inserter(root.tracks),
                       [](const rig::Track& track) { return track.joint == 0; });
  std::erase_if(m_clip.tracks, [](const rig::Track& track) { return track.joint == 0; });
  for (size_t frame = 0; frame < root.frame_count; ++frame)
    m_root_path.push_back(rig::pose_at_frame({m_skeleton[0]}, root, frame)[0]);
}

std::vector<rig::Transform> LooseClip::root_path_on(const Figure& figure, double size_ratio) const {
  std::vector<rig::Transform> path = m_root_path;
  if (!m_character || !figure.character) {
    for (rig::Transform& root : path) root.translation *= size_ratio;
    return path;
  }
  const rig::Quat& placed = m_character->origin.placement.rotation;
  for (rig::Transform& root : path) {
    root = {placed * rig::mirror_x(root.translation) / m_character->avatar.human_scale(),
            placed * rig::mirror_x(root.rotation) * rig::inverse(placed)};
  }
  return to_figure_space(figure, std::move(path));
}

Curves LooseClip::curves_of(const Layout& layout, const rig::Clip& clip, Interpolation interpolation) const {
  const Figure& figure = layout.figure;
  const rig::Skeleton joints(
      figure.skeleton.begin(),
      figure.skeleton.begin() +
          static_cast<ptrdiff_t>(figure.character ? layout.model_joints : figure.skeleton.size()));
  const humanoid::NameMatch match({m_skeleton, m_character ? &*m_character : nullptr},
                                  {joints, figure.character ? &*figure.character : nullptr});
  Curves curves{
      {.length = clip.duration, .events = clip.events, .root_path = root_path_on(figure, match.size_ratio())}};
  const bool is_own = figure.file == m_file && joints.size() == m_skeleton.size();  // Whose names may repeat.
  const bool are_humanoids = m_character && figure.character;
  const bool is_same_skeleton = is_own || match.is_same_skeleton(m_clip);
  if (!are_humanoids && !is_same_skeleton) {
    throw InputError("missing-joint", {m_file},
                     "the clip is not for this figure's skeleton, and they are not both humanoids");
  }

  rig::Clip moved = is_own ? clip : (is_same_skeleton ? match.transfer(clip) : rig::timing_of(clip));
  if (are_humanoids && (layout.fit || !is_same_skeleton)) {
    const humanoid::MuscleClip muscles =
        to_muscles(m_skeleton, clip, m_character->avatar, m_character->origin.placement);
    MuscleSplines splines;
    for (size_t curve = 0; curve < muscles.curves.size() && layout.fit; ++curve) {
      if (!muscles.curves[curve].empty())
        splines[curve] = rig::Spline::of_frames(muscles.curves[curve], clip.frame_rate, interpolation);
    }
    if (layout.fit) set_muscles(layout, splines, false, curves);
    if (!layout.fit) retarget(muscles, joints, *figure.character, humanoid::FootIk::off, moved);
  }
  const rig::JointIndex namesakes(m_skeleton);
  for (size_t joint = 0; joint < joints.size() && is_same_skeleton; ++joint) {
    if (namesakes.find(joints[joint].name) != rig::k_no_joint) hold_at_rest(joint, joints[joint].rest, curves);
  }
  for (const humanoid::Bone bone : humanoid::bones_parents_first()) {
    const int joint = are_humanoids ? figure.character->avatar.map[bone] : rig::k_no_joint;
    if (joint != rig::k_no_joint && !layout.fit) hold_at_rest(joint, joints[joint].rest, curves);
  }
  add_tracks(moved, interpolation, curves);
  for (const rig::ShapeTrack& track : humanoid::match_shapes(m_skeleton, clip, joints)) {
    const std::string name = std::string(controller::k_blend_shape) + joints[track.joint].blend_shapes[track.shape];
    curves.set_number(layout.find_channel(figure.paths[track.joint], name)->slot,
                      splines_of(track.weight, clip.frame_rate, interpolation)[0].scaled(100));
  }
  return curves;
}

Curves LooseClip::curves_for_state(const Layout& layout) const {
  Curves curves = curves_of(layout, m_clip, m_interpolation);
  curves.timeline.loops = m_clip.playback.wrap == rig::Wrap::loop;
  curves.timeline.cycle_offset = m_clip.playback.cycle_offset;
  return curves;
}

std::optional<std::array<Slot, 3>> LooseClip::body_on(const Layout& layout) const {
  if (layout.fit && m_character) return std::array{layout.curve_slot(0), layout.curve_slot(1), layout.curve_slot(2)};
  int own = rig::k_no_joint;
  for (const rig::Track& track : m_clip.tracks) {
    if (track.translation.varies() && (own == rig::k_no_joint || track.joint < own)) own = track.joint;
  }
  int joint = own == rig::k_no_joint ? own : rig::JointIndex(layout.figure.skeleton).find(m_skeleton[own].name);
  if (layout.figure.character) joint = layout.figure.character->avatar.map[humanoid::hips];
  if (joint == rig::k_no_joint) return std::nullopt;
  const Slot slot = translation_slot(joint);
  return std::array{slot, slot + k_block, slot + 2 * k_block};
}

std::shared_ptr<const Clip> LooseClip::fit(const std::shared_ptr<const Program>& program, bool is_additive,
                                           Interpolation interpolation) const {
  const std::scoped_lock lock(m_mutex);
  std::erase_if(m_fitted, [](const Fitted& fitted) { return fitted.program.expired(); });
  for (const Fitted& fitted : m_fitted) {
    if (fitted.program.lock() == program && fitted.is_additive == is_additive && fitted.interpolation == interpolation)
      return fitted.clip;
  }
  const Layout& layout = program->layout;
  Curves curves = curves_of(layout, m_clip, interpolation);
  if (is_additive && m_clip.playback.is_additive) {
    // Such a clip is the rest pose plus the difference.
    Curves rest = curves_of(layout, {}, interpolation);
    for (const auto& [channel, track] : curves.tracks) {
      const auto [entry, is_new] = rest.tracks.try_emplace(channel);
      for (Slot c = 0; is_new && c < track.size(); ++c)
        entry->second.push_back(rig::Spline::constant(layout.defaults[channel.slot + c * k_block]));
    }
    subtract(layout, rest, 0, curves);
  } else if (is_additive) {
    subtract(layout, {}, 0, curves);
  }
  ClipBudget budget;
  m_fitted.push_back(
      {program, is_additive, interpolation, std::make_shared<Clip>(pack(std::move(curves), budget, {m_file}))});
  return m_fitted.back().clip;
}

}  // namespace sinew::runtime
