#pragma once

#include "worker/jobs/clip_plan.hpp"
#include "worker/rig/edits.hpp"
#include "worker/rig/reduction.hpp"

namespace sinew::jobs {

// A clip of a model.
struct Motion {
  Asset* asset;
  ClipPlan plan;

  const rig::Clip& take() const { return asset->model.clips[plan.take]; }
};

// One clip to convert.
struct ClipJob : Motion {
  std::string stem;                      // Of its file, if it gets one of its own.
  std::optional<Motion> reference;       // For an additive clip: one frame.
  std::optional<double> reference_time;  // If that frame is in the clip itself.

  rig::Tolerance tolerance() const {
    constexpr rig::Tolerance k_default;
    const double degrees = plan.options.get<double>("tolerance");
    return {degrees, degrees / k_default.degrees * k_default.millimetres};
  }

  rig::Interpolation interpolation(rig::Interpolation usual) const {
    return plan.options.choice<rig::Interpolation>("interpolation").value_or(usual);
  }
};

}  // namespace sinew::jobs
