#pragma once

#include "worker/jobs/asset.hpp"

// Which clips a model gives. Everything here throws InputError.
namespace sinew::jobs {

struct ClipPlan {
  std::string name;
  size_t take = 0;   // Among the model's clips.
  double first = 0;  // Frames on the take's timeline.
  double last = 0;
  rig::Clip timing;                      // Of the result, with its settings and events, and without tracks.
  std::optional<double> additive_frame;  // On the take's timeline, from the .meta file.
  humanoid::CurveMask mask;
  Options options;  // All that apply to this clip.
};

bool has_motion(const rig::Clip& take);

// From the `clips` option, or else the .meta file, or else the model's comments, or else each take that has motion.
// Options win over what those files say, and an entry of `clips` wins over the rule.
std::vector<ClipPlan> plan_clips(const Asset& asset, const Options& options, Diagnostics& warnings);

// The plan of this name, or else the whole take of this name. An empty name stands for the only plan.
ClipPlan select_plan(const Asset& asset, const std::vector<ClipPlan>& plans, const std::string& name,
                     const Options& options);

// In the take's own seconds.
double time_in_take(const rig::Clip& take, double frame);

// Whether the plan has just the take's own frames.
// The frame that an option counts from the clip's start. One beyond its end is the last, with a warning.
double frame_within(const ClipPlan& plan, const Options& options, std::string_view name, const std::string& path,
                    Diagnostics& warnings);

bool is_whole(const rig::Clip& take, const ClipPlan& plan);

// A baked clip.
rig::Clip cut(const rig::Clip& take, const ClipPlan& plan);

// As it would be without a `sample_rate`.
ClipPlan at_own_rate(const Asset& asset, ClipPlan plan);

// A single frame of a take, with the settings of `plan`.
ClipPlan plan_still(size_t take, double frame, const ClipPlan& plan);

}  // namespace sinew::jobs
