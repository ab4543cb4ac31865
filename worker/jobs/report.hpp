#pragma once

#include <string>

#include "worker/base/diagnostic.hpp"
#include "worker/rig/root_motion.hpp"

namespace sinew::jobs {

// What a conversion says of one clip. Errors are in millimetres on a figure of human size.
struct ClipReport {
  std::string name;
  std::string artifact;  // The file that holds it.
  size_t frames = 0;
  double duration = 0;
  bool is_additive = false;
  bool has_root_motion = false;
  rig::Cycle cycle;  // In that file's axes and unit.
  double joint_error = 0;
  double foot_slide = 0;
  double loop_seam = 0;
};

// Warns of errors that a viewer would see.
void judge(const ClipReport& report, const rig::Playback& playback, const std::string& source, Diagnostics& warnings);

}  // namespace sinew::jobs
