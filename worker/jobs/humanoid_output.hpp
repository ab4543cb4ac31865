#pragma once

#include "worker/jobs/clip_job.hpp"
#include "worker/jobs/report.hpp"

namespace sinew::jobs {

// Converts a clip to muscles, refusing values that have overflowed. Throws InputError and Cancelled.
humanoid::MuscleClip to_muscles(Asset& asset, const rig::Clip& clip, const std::stop_token& stop);

// Sets the report's joint error and foot slide, from the landmarks that the muscles gave back on some avatar.
void measure_joints(const humanoid::MuscleClip& clip, const humanoid::Landmarks& played, ClipReport& report);
void measure_feet(const humanoid::MuscleClip& clip, const humanoid::Landmarks& played, ClipReport& report);

enum class TakeUse : uint8_t {
  shared,
  last,  // Its keys may be freed, to make room for the result.
};

// Writes a humanoid .anim file, whose object has the name of the job's stem. Effects are played on `body`, and the
// bones that they turn get curves of their own unless they are human ones. Throws InputError and Cancelled.
ClipReport write_humanoid(const ClipJob& job, Asset& body, TakeUse use, ByteSink& sink, const Context& context);

}  // namespace sinew::jobs
