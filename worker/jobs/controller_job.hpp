#pragma once

#include "worker/jobs/asset.hpp"
#include "worker/jobs/job.hpp"

namespace sinew::jobs {

// From a script to its controller and what goes with it. Throws InputError and Cancelled.
void build_controller(const Job& job, Artifacts& artifacts, const Context& context);

}  // namespace sinew::jobs
