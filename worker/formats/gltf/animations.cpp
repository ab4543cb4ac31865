#include "worker/formats/gltf/animations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/rig/frames.hpp"

namespace sinew::gltf {
namespace {

// Key times by accessor. Channels usually share a few.
using Timelines = std::map<size_t, std::shared_ptr<std::vector<double>>>;

std::shared_ptr<std::vector<double>> read_times(const Json& input, Accessors& accessors, Timelines& timelines) {
  std::shared_ptr<std::vector<double>>& times = timelines[input.size()];
  if (times) return times;
  const std::vector<float> stored = accessors.read(input, "SCALAR", 1);
  if (stored.empty()) input.fail("has no keys");
  if (const auto late = std::ranges::is_sorted_until(stored); late != stored.end()) {
    input.fail(fmt::format("has times that go backwards at key {}", late - stored.begin()));
  }
  times = std::make_shared<std::vector<double>>(stored.begin(), stored.end());
  // Exporters repeat a time to make a jump.
  for (size_t i = 1; i < times->size(); ++i) (*times)[i] = std::max((*times)[i], (*times)[i - 1] + 1e-9);
  return times;
}

rig::Interpolation read_interpolation(const Json& sampler) {
  const std::string_view name = sampler.text_or("interpolation", "LINEAR");
  if (name == "LINEAR") return rig::Interpolation::linear;
  if (name == "STEP") return rig::Interpolation::step;
  if (name == "CUBICSPLINE") return rig::Interpolation::cubic;
  sampler["interpolation"].fail("must be STEP, LINEAR or CUBICSPLINE");
}

void read_keys(const Json& sampler, size_t width, Accessors& accessors, rig::Channel& channel) {
  channel.interpolation = read_interpolation(sampler);
  std::vector<rig::Planes*> parts{&channel.values};
  if (channel.interpolation == rig::Interpolation::cubic) {
    parts = {&channel.in_tangents, &channel.values, &channel.out_tangents};
  }
  const Json output = sampler["output"];
  const std::vector<float> stored = accessors.read(output, width == 4 ? "VEC4" : "VEC3", width);
  const size_t keys = channel.times->size();
  if (stored.size() != keys * parts.size() * width) {
    output.fail(fmt::format("has {} elements, but {} are needed", stored.size() / width, keys * parts.size()));
  }
  for (size_t part = 0; part < parts.size(); ++part) {
    for (size_t c = 0; c < width; ++c) {
      std::vector<float>& plane = (*parts[part])[c];
      plane.resize(keys);
      for (size_t key = 0; key < keys; ++key) plane[key] = stored[(key * parts.size() + part) * width + c];
    }
  }
  for (size_t key = 0; width == 4 && key < keys; ++key) {
    if (std::ranges::all_of(channel.values, [&](const auto& plane) { return plane[key] == 0; })) {
      output.fail(fmt::format("has a rotation of length zero at key {}", key));
    }
  }
}

// glTF has no frame rate. Most files were baked at a common one, and sampling at it keeps every key.
double infer_frame_rate(const Timelines& timelines, double duration) {
  for (const double rate : {30, 24, 25, 60, 50, 48, 72, 90, 100, 120, 144, 200, 240}) {
    const auto is_on_frame = [&](double time) {
      return std::abs(time - std::round(time * rate) / rate) <= 1e-4 + 2e-7 * time;
    };
    const auto fits = [&](const auto& entry) { return std::ranges::all_of(*entry.second, is_on_frame); };
    if (std::ranges::all_of(timelines, fits)) return rate;
  }
  // Otherwise keep the densest channel's rate; for sparse keys use a multiple of it.
  size_t steps = 1;
  for (const auto& [accessor, times] : timelines) steps = std::max(steps, times->size() - 1);
  const double rate = static_cast<double>(steps) / duration;
  return rate >= 20 ? rate : rate * std::ceil(60 / rate);
}

void set_timing(rig::Clip& clip, const Timelines& timelines, const std::string& path) {
  if (timelines.empty()) return;
  double start = INFINITY;
  for (const auto& [accessor, times] : timelines) start = std::min(start, times->front());
  for (const auto& [accessor, times] : timelines) {
    for (double& time : *times) time -= start;
    clip.duration = std::max(clip.duration, times->back());
  }
  clip.frame_rate = infer_frame_rate(timelines, clip.duration);
  clip.frame_count = rig::count_frames(clip.duration, clip.frame_rate, clip.name, {path});
}

// One sampler holds the weights of all a mesh's shapes.
void read_weights(const Json& sampler, int joint, size_t shape_count, Accessors& accessors, rig::Channel keyed,
                  rig::Clip& clip) {
  keyed.interpolation = read_interpolation(sampler);
  const bool is_cubic = keyed.interpolation == rig::Interpolation::cubic;
  const size_t stride = (is_cubic ? 3 : 1) * shape_count;
  const std::vector<float> stored = accessors.read(sampler["output"], "SCALAR", 1);
  if (stored.size() != keyed.times->size() * stride) {
    sampler["output"].fail(
        fmt::format("has {} weights, but {} are needed", stored.size(), keyed.times->size() * stride));
  }
  for (size_t shape = 0; shape < shape_count; ++shape) {
    rig::Channel weight = keyed;
    for (size_t at = shape; at < stored.size(); at += stride) {
      weight.values[0].push_back(stored[is_cubic ? at + shape_count : at]);
      if (!is_cubic) continue;
      weight.in_tangents[0].push_back(stored[at]);
      weight.out_tangents[0].push_back(stored[at + 2 * shape_count]);
    }
    clip.shapes.push_back({joint, shape, std::move(weight)});
  }
}

void read_tracks(const Json& animation, Accessors& accessors, const std::vector<int>& joint_of_node,
                 const rig::Skeleton& skeleton, Timelines& timelines, rig::Clip& clip) {
  const std::vector<Json> samplers = animation.list("samplers");
  std::map<int, rig::Track> tracks;
  for (const Json& entry : animation.list("channels")) {
    const Json& sampler = entry["sampler"].pick(samplers);
    // Channels that are not used still count towards the clip's length.
    auto times = read_times(sampler["input"], accessors, timelines);
    const Json target = entry["target"];
    const std::optional<Json> node = target.find("node");
    const std::string_view property = target["path"].text();
    if (!node) continue;
    const int joint = joint_of_node[node->index(joint_of_node.size())];
    if (const size_t shapes = skeleton[joint].blend_shapes.size(); property == "weights" && shapes > 0) {
      read_weights(sampler, joint, shapes, accessors, {.times = times}, clip);
    }
    if (property != "translation" && property != "rotation" && property != "scale") continue;
    rig::Track& track = tracks[joint];
    track.joint = joint;
    rig::Channel& channel =
        property == "rotation" ? track.rotation : (property == "scale" ? track.scale : track.translation);
    channel = {.times = std::move(times)};
    read_keys(sampler, property == "rotation" ? 4 : 3, accessors, channel);
  }
  for (auto& [joint, track] : tracks) clip.tracks.push_back(std::move(track));
}

void read_extras(const Json& extras, rig::Clip& clip) {
  if (extras.flag("loop")) clip.playback.wrap = rig::Wrap::loop;
  clip.playback.is_additive = extras.flag("additive");
  for (const Json& event : extras.list("events")) {
    clip.events.push_back({event.number_or("time", 0), std::string(event.text_or("function", "")),
                           std::string(event.text_or("string", "")), event.number_or("float", 0),
                           static_cast<int32_t>(std::clamp<double>(event.number_or("int", 0), INT32_MIN, INT32_MAX))});
  }
}

}  // namespace

std::vector<rig::Clip> read_animations(const Document& document, Accessors& accessors,
                                       const std::vector<int>& joint_of_node, const rig::Skeleton& skeleton) {
  const std::vector<Json> animations = document.root().list("animations");
  // Other programs may mean anything by their extras.
  const std::optional<Json> generator = document.root().dig({"asset", "generator"});
  const bool is_own = generator && generator->minified() == R"("Sinew")";
  std::vector<rig::Clip> clips;
  std::set<std::string> names;
  for (const Json& animation : animations) {
    std::string name(animation.text_or("name", ""));
    if (name.empty()) name = animations.size() == 1 ? valid_utf8(stem_of(document.path())) : "animation";
    rig::Clip& clip = clips.emplace_back(rig::Clip{.name = rig::take_name(name, names)});
    Timelines timelines;
    read_tracks(animation, accessors, joint_of_node, skeleton, timelines, clip);
    set_timing(clip, timelines, document.path());
    if (const std::optional<Json> extras = is_own ? animation.find("extras") : std::nullopt) read_extras(*extras, clip);
  }
  return clips;
}

}  // namespace sinew::gltf
