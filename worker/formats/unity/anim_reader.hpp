#pragma once

#include <optional>

#include "worker/base/sources.hpp"
#include "worker/formats/unity/import_settings.hpp"
#include "worker/humanoid/muscle_clip.hpp"

namespace sinew::unity {

struct ReadAnim {
  rig::Clip clip;                               // Baked, with its transform and blend-shape curves.
  std::optional<humanoid::MuscleClip> muscles;  // If it is a humanoid clip.
  std::optional<double> additive_time;          // Of its additive reference pose, if that is in the clip itself.
  bool has_other_reference = false;             // That pose is in another clip.
};

// Reads a legacy, generic or humanoid .anim file for a model, at the clip's own sample rate or a multiple that reaches
// `least_frame_rate`. Curves for what the model lacks are a warning. Throws InputError.
ReadAnim read_anim(Sources& sources, const std::string& path, const rig::Skeleton& skeleton, const Prefab& prefab,
                   double least_frame_rate, Diagnostics& warnings);

}  // namespace sinew::unity
