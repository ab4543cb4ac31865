#pragma once

#include "worker/jobs/conversion.hpp"
#include "worker/jobs/formats.hpp"
#include "worker/jobs/surroundings.hpp"
#include "worker/runtime/animator.hpp"

namespace sinew::jobs {

// An animator's poses at even steps, with its root motion and events, to be written as a clip.
class Recording {
 public:
  static constexpr size_t k_most_values = 100'000'000;

  // Throws InputError past the limit.
  void add_frame(const runtime::Animator& animator);
  bool is_empty() const { return m_roots.empty(); }
  void add_event(rig::Event event);  // On the last frame.

  // As a conversion of the figure's model would, or of its bare joints if it has none. With no format, a humanoid
  // gives a humanoid clip and all else a generic one, either with the other properties' curves. Throws InputError and
  // Cancelled.
  void write(const std::string& stem, std::optional<Format> format, double frame_rate, Artifacts& artifacts,
             Surroundings& surroundings, const Context& context) const;

 private:
  void write_joints(const std::string& stem, std::optional<Format> format, double frame_rate, Artifacts& artifacts,
                    Surroundings& surroundings, const Context& context) const;
  rig::Clip to_clip(const rig::Skeleton& skeleton, const std::string& name, double frame_rate) const;

  std::shared_ptr<const runtime::Program> m_program;
  std::vector<float> m_poses;
  std::vector<rig::Transform> m_roots;
  std::vector<rig::Event> m_events;  // Their times are frames.
};

}  // namespace sinew::jobs
