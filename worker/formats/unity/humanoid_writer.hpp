#pragma once

#include <stop_token>
#include <string_view>

#include "worker/base/stream.hpp"
#include "worker/humanoid/muscle_clip.hpp"

namespace sinew::unity {

struct HumanoidClipSettings {
  humanoid::Tolerance tolerance;
  bool loops = false;
};

// Reduces and writes one curve at a time, so memory does not grow with the file. Throws Cancelled.
void write_humanoid_clip(const humanoid::MuscleClip& clip, std::string_view name, const HumanoidClipSettings& settings,
                         ByteSink& sink, const std::stop_token& stop = {});

}  // namespace sinew::unity
