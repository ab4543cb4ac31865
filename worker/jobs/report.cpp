#include "worker/jobs/report.hpp"

#include <fmt/core.h>

#include "worker/base/text.hpp"

namespace sinew::jobs {

void judge(const ClipReport& report, const rig::Playback& playback, const std::string& source, Diagnostics& warnings) {
  constexpr double k_large = 50;
  const auto warn = [&](std::string code, std::string_view problem, double millimetres, std::string hint) {
    if (millimetres <= k_large) return;
    warnings.push_back(
        warning(std::move(code), {source},
                fmt::format("in clip `{}`, {} by up to {:.0f} mm", shorten(report.name), problem, millimetres),
                std::move(hint)));
  };
  warn("round-trip", "joints miss their places", report.joint_error,
       "check the bone map with `sinew inspect`; bones that stretch need `translation_dof`, and a large `tolerance` "
       "does this too");
  warn("foot-slide", "a planted foot slides", report.foot_slide,
       "`foot_ik`, or Foot IK in a humanoid clip's state, holds a foot as far as its leg reaches");
  if (playback.wrap == rig::Wrap::loop && !playback.blends_loop) {
    warn("loop-seam", "joints jump when it loops", report.loop_seam,
         "choose another `start` or `end`, or turn on `loop_pose`");
  }
}

}  // namespace sinew::jobs
