#pragma once

#include <optional>
#include <stop_token>

#include "worker/base/stream.hpp"
#include "worker/formats/unity/import_settings.hpp"
#include "worker/humanoid/muscle_clip.hpp"

namespace sinew::unity {

struct MuscleCurves {
  humanoid::MuscleClip& clip;  // Writing leaves the body's curves with the values that Unity will play.
  const humanoid::AvatarSettings& avatar;
  rig::Tolerance tolerance;
  rig::Interpolation interpolation = rig::Interpolation::cubic;
  humanoid::CurveMask mask;
};

struct Anim {
  const rig::Skeleton& skeleton;
  const rig::Clip& clip;  // Its name, settings and events, and the joint and blend-shape keys to write.
  Prefab prefab;
  bool is_legacy = false;
  std::optional<MuscleCurves> muscles;
};

// What an additive layer subtracts: a time in the clip itself, or the start of another that goes in the same file.
struct AdditiveReference {
  double time = 0;
  const Anim* other = nullptr;
};

// Reduces and writes one humanoid curve at a time, so memory does not grow with the file. Throws Cancelled.
void write_anim(const Anim& anim, const std::optional<AdditiveReference>& additive, ByteSink& sink,
                const std::stop_token& stop = {});

}  // namespace sinew::unity
