#pragma once

#include "worker/jobs/clip_job.hpp"
#include "worker/jobs/report.hpp"

namespace sinew::jobs {

struct Performance {
  rig::Clip clip;
  std::vector<int> turned;  // The joints that effects have turned, in order.
};

// As `fit`, and then with the procedural motion that the clip's options ask for. `upright` turns the body's Y up.
// Throws InputError and Cancelled.
Performance perform(const Motion& motion, Asset& body, const rig::Quat& upright, ClipReport& report,
                    const Context& context);

}  // namespace sinew::jobs
