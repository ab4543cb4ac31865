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
    // The usual error would let a planted foot wander by a millimetre.
    const bool plants = plan.options.get<bool>("plant_feet") || !plan.options.get<Records>("feet").empty() ||
                        !plan.options.get<Records>("legs").empty();
    const double degrees = plan.options.find<double>("tolerance").value_or(plants ? 0.01 : k_default.degrees);
    return {degrees, degrees / k_default.degrees * k_default.millimetres};
  }

  rig::Interpolation interpolation(rig::Interpolation usual) const {
    return plan.options.choice<rig::Interpolation>("interpolation").value_or(usual);
  }
};

}  // namespace sinew::jobs
