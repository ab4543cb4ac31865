#pragma once

#include "tests/support/figures.hpp"
#include "worker/formats/unity/yaml_reader.hpp"

// Running conversions, and looking at what they wrote.
namespace sinew::test {

using Settings = std::map<std::string, jobs::OptionValue>;

// make_figure with a lively clip called "dance", which travels along Z.
rig::Model dancer(size_t frames, uint32_t seed = 10);

// With its appearance.
rig::Model read_model(const std::string& path, const Files& files);

// The one artifact of a job. Throws if it has an error.
std::string converted(const std::string& source, const Files& files, const Settings& options);

// Converts to GLB, keeping every frame, and reads that.
rig::Model played(const std::string& source, const Files& files, Settings options);

unity::YamlNode clip_fields(const std::string& anim, size_t object = 0);

// From text such as "name=Walk,start=2".
jobs::Records records(jobs::Scope place, const std::vector<std::string>& entries);

rig::WorldPose world_at(const rig::Model& model, size_t frame, size_t clip = 0);
rig::Vec3 place_of(const rig::Model& model, const std::string& joint, size_t frame, size_t clip = 0);

// Over the frames of the first clips, and the joints of `a`, which `b` has too. Positions in `a` are multiplied by
// `scale`.
double largest_gap(const rig::Model& a, const rig::Model& b, double scale = 1);

MATCHER_P2(IsNear, point, distance, "") {  // NOLINT(readability-identifier-naming): as GoogleMock's own
  *result_listener << "which is " << arg.x << ", " << arg.y << ", " << arg.z;
  return glm::distance(rig::Vec3(arg), rig::Vec3(point)) <= distance;
}

}  // namespace sinew::test
