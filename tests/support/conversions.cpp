#include "tests/support/conversions.hpp"

#include "worker/base/path.hpp"
#include "worker/jobs/formats.hpp"

namespace sinew::test {

rig::Model dancer(size_t frames, uint32_t seed) {
  rig::Model figure = make_figure();
  add_lively_clip(figure, "dance", frames, seed);
  return figure;
}

rig::Model read_model(const std::string& path, const Files& files) {
  MemorySources sources(files);
  Diagnostics warnings;
  return jobs::read_model(sources, path, {.appearance = true}, warnings);
}

std::string converted(const std::string& source, const Files& files, const Settings& options) {
  const JobOutput output = run_job(source, files, options);
  if (output.artifacts.size() != 1)
    throw std::runtime_error("not one artifact: " + testing::PrintToString(summaries(output.diagnostics)));
  return output.artifacts.begin()->second;
}

rig::Model played(const std::string& source, const Files& files, Settings options) {
  options.insert({{"format", "glb"}, {"tolerance", 0.0}});
  return read_model("out.glb", {{"out.glb", converted(source, files, options)}});
}

unity::YamlNode clip_fields(const std::string& anim, size_t object) {
  return unity::read_asset(anim, "out.anim").at(object).fields;
}

jobs::Records records(jobs::Scope place, const std::vector<std::string>& entries) {
  jobs::Records list;
  for (const std::string& entry : entries) {
    if (const auto problem = jobs::read_record(jobs::split_fields(entry).value(), place, list.emplace_back()))
      throw std::runtime_error(*problem);
  }
  return list;
}

rig::WorldPose world_at(const rig::Model& model, size_t frame, size_t clip) {
  return rig::to_world(model.skeleton,
                       rig::pose_at(model.skeleton, model.clips.at(clip), model.clips.at(clip).time_of(frame)));
}

rig::Vec3 place_of(const rig::Model& model, const std::string& joint, size_t frame, size_t clip) {
  return world_at(model, frame, clip)[joint_named(model, joint)].position;
}

double largest_gap(const rig::Model& a, const rig::Model& b, double scale) {
  if (a.clips.at(0).frame_count != b.clips.at(0).frame_count) return INFINITY;
  std::vector<int> namesakes;
  for (const rig::Joint& joint : a.skeleton) namesakes.push_back(joint_named(b, joint.name));
  double largest = 0;
  for (size_t frame = 0; frame < a.clips[0].frame_count; ++frame) {
    const rig::WorldPose first = world_at(a, frame);
    const rig::WorldPose second = world_at(b, frame);
    for (size_t joint = 0; joint < first.size(); ++joint) {
      const double gap = glm::distance(first[joint].position * scale, second[namesakes[joint]].position);
      largest = std::isnan(gap) ? INFINITY : std::max(largest, gap);
    }
  }
  return largest;
}

}  // namespace sinew::test
