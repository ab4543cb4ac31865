#pragma once

#include "worker/jobs/clip_job.hpp"
#include "worker/jobs/report.hpp"

namespace sinew::jobs {

// Gives a baked clip on the skeleton of `body`: as it is if it is that model's own, by name for the same skeleton, and
// otherwise through muscles, as also for a mirror and for foot IK. Adds what that costs to the report.
// Throws InputError and Cancelled.
rig::Clip fit(const Motion& motion, Asset& body, ClipReport& report, const std::stop_token& stop);

}  // namespace sinew::jobs
