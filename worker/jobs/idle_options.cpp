#include "worker/jobs/idle_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/path.hpp"
#include "worker/jobs/formats.hpp"

namespace sinew::jobs {

void warn_of_idle_options(const ConversionRequest& request, std::span<const ClipJob> jobs, Diagnostics& warnings) {
  const std::string& source = request.job.source;
  const Options& options = request.job.options;
  const auto is_set = [&](std::string_view name) {
    const auto is_on = [&](const Options& own) { return own.has(name) && own.values().at(name) != OptionValue(false); };
    return is_on(options) || std::ranges::any_of(jobs, [&](const ClipJob& job) { return is_on(job.plan.options); });
  };
  const auto require = [&](std::initializer_list<std::string_view> names, bool is_met, std::string_view need) {
    for (const std::string_view name : names) {
      if (!is_met && is_set(name))
        warnings.push_back(warning("option-unused", {source}, fmt::format("`{}` does nothing without {}", name, need)));
    }
  };
  require({"foot_ik", "target_bones"}, is_bare_clip(source) || is_set("target") || is_set("library"), "a `target`");
  require({"colliders"}, is_set("bone_chains"), "`bone_chains`");
  require({"step_threshold", "step_variation", "step_seed", "step_time", "step_height", "crouch"}, is_set("legs"),
          "`legs`");
  require({"path_speed", "path_facing"}, is_set("path"), "a `path`");
  require({"root_rotation_offset", "root_y_offset"}, options.get<std::string>("root_motion") != "keep",
          "root motion to extract");
  // A rule gives these to all its sources, and only some may need them.
  if (!request.is_one_file) return;
  require({"name"}, jobs.size() == 1 || !options.has("name"), "a single clip");
  require({"chunks", "bounds"}, format_of(source, options) == Format::unit, "a unit as the output");
  require({"model"}, is_bare_clip(source), "an .anim or .tanim source");
  require({"frame_rate"}, extension_of(source) == ".txt", "a MilkShape text source; `sample_rate` is for the output");
}

}  // namespace sinew::jobs
