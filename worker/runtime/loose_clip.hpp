#pragma once

#include <mutex>

#include "worker/runtime/program.hpp"

namespace sinew::runtime {

// A clip with a skeleton of its own, such as a packed one, that belongs to no controller. Thread-safe.
class LooseClip {
 public:
  // The clip is baked. `character` is absent unless the skeleton is a humanoid.
  LooseClip(std::string file, rig::Skeleton skeleton, rig::Clip clip, rig::Interpolation interpolation,
            std::optional<humanoid::Character> character);

  const rig::Clip& clip() const { return m_clip; }
  rig::Interpolation interpolation() const { return m_interpolation; }

  // As muscles if the program plays those and this is a humanoid, and otherwise on the figure's joints. Made once for
  // all that play it at one time. Throws InputError if it does not fit the figure.
  std::shared_ptr<const Clip> fit(const std::shared_ptr<const Program>& program, bool is_additive,
                                  rig::Interpolation interpolation) const;

  // With its own settings, for a state to play. Throws InputError.
  Curves curves_for_state(const Layout& layout) const;

  // The slots of the body's position: the root curves, or the translation of the hips or of the first joint that moves.
  std::optional<std::array<Slot, 3>> body_on(const Layout& layout) const;

 private:
  struct Fitted {
    std::weak_ptr<const Program> program;
    bool is_additive;
    rig::Interpolation interpolation;
    std::shared_ptr<const Clip> clip;
  };

  Curves curves_of(const Layout& layout, const rig::Clip& clip, rig::Interpolation interpolation) const;
  std::vector<rig::Transform> root_path_on(const Figure& figure, double size_ratio) const;

  std::string m_file;
  rig::Skeleton m_skeleton;
  rig::Clip m_clip;  // Without its root motion.
  std::vector<rig::Transform> m_root_path;
  rig::Interpolation m_interpolation;
  std::optional<humanoid::Character> m_character;
  mutable std::mutex m_mutex;  // Guards the list below.
  mutable std::vector<Fitted> m_fitted;
};

}  // namespace sinew::runtime
