#include "worker/formats/unity/anim_writer.hpp"

#include <algorithm>

#include "worker/base/cancellation.hpp"
#include "worker/formats/unity/clip_text.hpp"
#include "worker/formats/unity/key_printer.hpp"

namespace sinew::unity {
namespace {

class AnimWriter {
 public:
  AnimWriter(const Anim& anim, ByteSink& sink, const std::stop_token& stop)
      : m_anim(anim), m_clip(anim.clip), m_stop(stop), m_printer(m_clip.frame_count, m_clip.frame_rate, sink) {}

  void write(FileId id, FileId additive_clip, double additive_time) {
    put_clip_head(m_text, id, m_clip.name, m_anim.is_legacy);
    write_transforms("m_RotationCurves", &rig::Track::rotation, {1, -1, -1, 1});
    m_text += "  m_CompressedRotationCurves: []\n  m_EulerCurves: []\n";
    write_transforms("m_PositionCurves", &rig::Track::translation, glm::dvec4(-1, 1, 1, 0) * m_anim.prefab.scale);
    write_transforms("m_ScaleCurves", &rig::Track::scale, glm::dvec4(1));
    m_text += m_anim.muscles || !m_clip.shapes.empty() ? "  m_FloatCurves:\n" : "  m_FloatCurves: []\n";
    if (m_anim.muscles) write_muscles(*m_anim.muscles);
    for (const auto& [joint, shape, weight] : m_clip.shapes) {
      write_keys(k_curve_head, weight, glm::dvec4(100));
      put_curve_tail(m_text, "blendShape." + m_anim.skeleton[joint].blend_shapes[shape], path_of(joint),
                     ClassId::skinned_mesh_renderer);
    }
    const bool moves_object =
        std::ranges::any_of(m_clip.tracks, [&](const rig::Track& track) { return path_of(track.joint).empty(); });
    put_clip_tail(m_text, {m_clip.numbering().rate, m_clip.duration, m_clip.playback, m_clip.events, m_anim.is_legacy,
                           moves_object, additive_clip, additive_time});
    flush_text();
    m_printer.flush();
  }

 private:
  std::string path_of(int joint) const { return m_anim.prefab.path_of(m_anim.skeleton, joint); }

  void flush_text() {
    throw_if_cancelled(m_stop);
    m_printer.text(m_text);
    m_text.clear();
  }

  // A constant gets a key at each end, which keeps the clip's length.
  void write_keys(std::string_view head, const rig::Channel& channel, const glm::dvec4& factors) {
    m_text += head;
    flush_text();
    if (channel.varies() || m_clip.duration == 0) return m_printer.keys(channel, factors);
    rig::Channel ends{std::make_shared<std::vector<double>>(std::vector{0.0, m_clip.duration})};
    for (size_t c = 0; c < channel.width(); ++c) ends.values[c].assign(2, channel.values[c][0]);
    m_printer.keys(ends, factors);
  }

  void write_transforms(std::string_view list, rig::Channel rig::Track::* property, const glm::dvec4& factors) {
    const auto has_keys = [&](const rig::Track& track) { return (track.*property).has_keys(); };
    put(m_text, "  {}:{}\n", list, std::ranges::any_of(m_clip.tracks, has_keys) ? "" : " []");
    for (const rig::Track& track : m_clip.tracks) {
      if (!has_keys(track)) continue;
      write_keys("  - curve:\n      serializedVersion: 2\n      m_Curve:\n", track.*property, factors);
      put(m_text, "{}    path: {}\n", k_keys_end, scalar(path_of(track.joint)));
    }
  }

  void write_muscles(const MuscleCurves& muscles) {
    const std::array<rig::FrameKey, 2> at_rest = {{{0, 0, 0}, {static_cast<uint32_t>(m_clip.frame_count - 1), 0, 0}}};
    rig::CurveReducer reducer;
    for (size_t curve = 0; curve < humanoid::k_curve_slots; ++curve) {
      std::vector<float>& samples = muscles.clip.curves[curve];
      if (muscles.mask[curve] || (samples.empty() && curve >= humanoid::k_curve_count)) continue;
      m_text += k_curve_head;
      flush_text();
      if (samples.empty()) {
        m_printer.keys(std::span(at_rest).first(std::min(at_rest.size(), m_clip.frame_count)),
                       rig::Interpolation::cubic);
      } else {
        const float tolerance = humanoid::curve_tolerance(curve, muscles.tolerance, muscles.avatar);
        m_printer.keys(
            reducer.reduce({&samples, 1}, {static_cast<float>(m_clip.frame_rate), tolerance, muscles.interpolation}),
            muscles.interpolation);
        if (humanoid::moves_landmarks(curve)) reducer.play(samples);
      }
      put_curve_tail(m_text, humanoid::curve_attribute(curve), "", ClassId::animator);
    }
  }

  const Anim& m_anim;
  const rig::Clip& m_clip;
  const std::stop_token& m_stop;
  KeyPrinter m_printer;
  std::string m_text;  // Not yet given to the printer.
};

}  // namespace

void write_anim(const Anim& anim, const std::optional<AdditiveReference>& additive, ByteSink& sink,
                const std::stop_token& stop) {
  constexpr FileId k_main = main_file_id(ClassId::animation_clip);
  constexpr FileId k_reference = k_main + 2;
  sink.write(k_file_header);
  if (!additive) return AnimWriter(anim, sink, stop).write(k_main, 0, 0);
  AnimWriter(anim, sink, stop).write(k_main, additive->other == nullptr ? k_main : k_reference, additive->time);
  if (additive->other != nullptr) AnimWriter(*additive->other, sink, stop).write(k_reference, 0, 0);
}

}  // namespace sinew::unity
