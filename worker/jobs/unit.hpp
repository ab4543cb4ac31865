#pragma once

#include "worker/jobs/clip_job.hpp"
#include "worker/jobs/report.hpp"

// A unit is a model that is ready for a game: its meshes grouped into costume chunks, its clips, and a box to select it
// by.
namespace sinew::jobs {

struct Box {
  rig::Vec3 least{INFINITY};
  rig::Vec3 most{-INFINITY};
};

struct UnitParts {
  std::map<std::string, std::vector<std::string>> chunks;  // Of meshes, by name.
  Box selection;                                           // In the rest pose.
};

// From the options, or else from `comment` and the meshes' own. A mesh that only marks the selection box is taken out
// of the model. Throws InputError, naming `source`.
UnitParts find_unit_parts(rig::Model& model, std::string_view comment, const Options& options,
                          const std::string& source);

struct UnitClip {
  ClipReport report;
  bool is_humanoid = false;
};

// JSON, as schema/unit.schema.json describes it. The clips are in the order of the model's.
std::string describe_unit(const std::string& name, const std::string& model_file, const rig::Model& model,
                          const UnitParts& parts, std::span<const UnitClip> clips);

}  // namespace sinew::jobs
