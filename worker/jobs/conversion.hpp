#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "worker/base/sources.hpp"
#include "worker/humanoid/t_pose.hpp"
#include "worker/jobs/options.hpp"

// The steps from a model file to a humanoid clip, shared by the job and the commands that take one file.
// `path` is the model's. All throw InputError.
namespace sinew::jobs {

// By the extension, in any letter case.
bool is_model(std::string_view path);
rig::Model read_model(Sources& sources, const std::string& path, Diagnostics& warnings);

// An empty name stands for the only clip.
rig::Clip& select_clip(rig::Model& model, const std::string& name, const std::string& path);

struct HumanoidRig {
  humanoid::TPose t_pose;
  humanoid::Avatar avatar;
};

HumanoidRig make_humanoid(const rig::Model& model, const Options& options, const std::string& path);

struct ClipOutput {
  const std::string& path;
  std::string_view name;
  const Options& options;
};

// Takes the clip, to free its keys before the curves are reduced. Also throws Cancelled.
void write_clip(const rig::Skeleton& skeleton, rig::Clip clip, const HumanoidRig& humanoid, const ClipOutput& output,
                ByteSink& sink, const std::stop_token& stop = {});

}  // namespace sinew::jobs
