#pragma once

#include <span>

#include "worker/jobs/clip_job.hpp"
#include "worker/jobs/conversion.hpp"

namespace sinew::jobs {

// Warns of options that do nothing for any of these clips, for want of another.
void warn_of_idle_options(const ConversionRequest& request, std::span<const ClipJob> jobs, Diagnostics& warnings);

}  // namespace sinew::jobs
