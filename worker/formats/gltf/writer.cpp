#include "worker/formats/gltf/writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "worker/formats/gltf/appearance_writer.hpp"
#include "worker/rig/limits.hpp"
#include "worker/rig/sampling.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::gltf {
namespace {

bool has_common_root(const rig::Skeleton& skeleton, const rig::Mesh& mesh) {
  return std::ranges::all_of(mesh.skin, [&](const rig::Bond& bond) {
    return rig::common_ancestor(skeleton, bond.joint, mesh.skin.front().joint) != rig::k_no_joint;
  });
}

void add_nodes(const rig::Model& model, Builder& builder) {
  JsonOut tops = JsonOut::array();
  for (const rig::Joint& joint : model.skeleton) {
    const auto& [t, q, s] = joint.rest;
    JsonOut node = {{"name", joint.name}};
    if (t != rig::Vec3(0)) node["translation"] = {t.x, t.y, t.z};
    if (const rig::Quat unit = glm::normalize(q); unit != rig::k_identity)
      node["rotation"] = {unit.x, unit.y, unit.z, unit.w};
    if (s != rig::Vec3(1)) node["scale"] = {s.x, s.y, s.z};
    if (!joint.comment.empty()) node["extras"]["comment"] = joint.comment;
    const size_t index = builder.add("nodes", std::move(node));
    (joint.parent == rig::k_no_joint ? tops : builder.root["nodes"][joint.parent]["children"]).push_back(index);
  }
  // A skin's joints must share an ancestor.
  if (!std::ranges::all_of(model.appearance.meshes,
                           [&](const rig::Mesh& mesh) { return has_common_root(model.skeleton, mesh); })) {
    tops = JsonOut::array({builder.add("nodes", {{"name", "Scene"}, {"children", tops}})});
  }
  builder.root["scene"] = builder.add("scenes", tops.empty() ? JsonOut::object() : JsonOut{{"nodes", tops}});
}

class AnimationWriter {
 public:
  AnimationWriter(const rig::Clip& clip, Builder& builder)
      : m_clip(clip), m_builder(builder), m_out({{"name", clip.name}}) {}

  void add(const rig::Model& model) {
    for (const auto& [joint, translation, rotation, scale] : m_clip.tracks) {
      add_channel(joint, "translation", translation);
      add_channel(joint, "rotation", rotation);
      add_channel(joint, "scale", scale);
    }
    for (const rig::Mesh& mesh : model.appearance.meshes) add_weights(mesh);
    // An animation needs a channel, and it is what holds the length.
    if (!m_out.contains("channels")) {
      rig::Channel still{.times = std::make_shared<std::vector<double>>(1)};
      rig::add_key(still.values, model.skeleton.front().rest.translation);
      add_channel(0, "translation", still);
    }
    if (m_clip.playback.wrap == rig::Wrap::loop) m_out["extras"]["loop"] = true;
    if (m_clip.playback.is_additive) m_out["extras"]["additive"] = true;
    for (const auto& [time, function, text, number, integer, needs_receiver] : m_clip.events) {
      m_out["extras"]["events"].push_back(
          {{"time", time}, {"function", function}, {"string", text}, {"float", number}, {"int", integer}});
    }
    m_builder.add("animations", std::move(m_out));
  }

 private:
  size_t add_times(const std::vector<double>& seconds) {
    std::vector<float> times;
    for (const double time : seconds) {
      times.push_back(std::max(static_cast<float>(time), times.empty() ? 0 : std::nextafter(times.back(), INFINITY)));
    }
    const auto [entry, is_new] = m_inputs.try_emplace(times);
    if (is_new) m_builder.set_bounds(entry->second = m_builder.add_accessor(times, 1), times, 1);
    return entry->second;
  }

  void add_sampler(int joint, const char* property, const std::vector<double>& times, rig::Interpolation interpolation,
                   size_t output) {
    constexpr std::array k_names = {"STEP", "LINEAR", "CUBICSPLINE"};
    m_out["channels"].push_back(
        {{"sampler", m_out["samplers"].size()}, {"target", {{"node", joint}, {"path", property}}}});
    m_out["samplers"].push_back({{"input", add_times(times)},
                                 {"output", output},
                                 {"interpolation", k_names[static_cast<size_t>(interpolation)]}});
  }

  // A constant gets a key at each end, which keeps the clip's length.
  void add_channel(int joint, const char* property, const rig::Channel& channel) {
    if (!channel.has_keys()) return;
    const std::vector<double> ends = m_clip.duration > 0 ? std::vector{0.0, m_clip.duration} : std::vector{0.0};
    const std::vector<double>& times = channel.varies() ? *channel.times : ends;
    const rig::Interpolation interpolation = channel.varies() ? channel.interpolation : rig::Interpolation::linear;
    const size_t width = channel.width();
    std::vector<float> numbers;
    const auto append = [&](const rig::Planes& planes, size_t key, double factor) {
      for (size_t c = 0; c < width; ++c) numbers.push_back(static_cast<float>(planes[c][key] * factor));
    };
    for (size_t i = 0; i < times.size(); ++i) {
      const size_t key = channel.varies() ? i : 0;
      if (interpolation == rig::Interpolation::cubic) append(channel.in_tangents, key, 1);
      append(channel.values, key, width == 4 ? 1 / glm::length(rig::rotation_key(channel.values, key)) : 1);
      if (interpolation == rig::Interpolation::cubic) append(channel.out_tangents, key, 1);
    }
    add_sampler(joint, property, times, interpolation, m_builder.add_accessor(numbers, width));
  }

  // A mesh's shapes share one sampler, so they are written on every frame.
  void add_weights(const rig::Mesh& mesh) {
    const auto is_own = [&](const rig::ShapeTrack& track) { return track.joint == mesh.joint; };
    if (std::ranges::none_of(m_clip.shapes, is_own) || !m_builder.root["nodes"][mesh.joint].contains("mesh")) return;
    std::vector<double> times(m_clip.frame_count);
    std::vector<float> weights;
    for (size_t frame = 0; frame < times.size(); ++frame) {
      times[frame] = m_clip.time_of(frame);
      for (const rig::BlendShape& shape : mesh.shapes) weights.push_back(static_cast<float>(shape.rest_weight));
    }
    auto interpolation = rig::Interpolation::step;
    std::vector<float> samples(times.size());
    for (const rig::ShapeTrack& track : m_clip.shapes) {
      if (!is_own(track)) continue;
      if (track.weight.varies() && track.weight.interpolation != rig::Interpolation::step)
        interpolation = rig::Interpolation::linear;
      rig::sample(track.weight, times, {samples.data()});
      for (size_t frame = 0; frame < times.size(); ++frame)
        weights[frame * mesh.shapes.size() + track.shape] = samples[frame];
    }
    add_sampler(mesh.joint, "weights", times, interpolation, m_builder.add_accessor(weights, 1));
  }

  const rig::Clip& m_clip;
  Builder& m_builder;
  JsonOut m_out;
  std::map<std::vector<float>, size_t> m_inputs;
};

}  // namespace

void write(const rig::Model& model, Container container, const std::string& source, ByteSink& sink) {
  Builder builder;
  add_nodes(model, builder);
  add_appearance(model.skeleton, model.appearance, builder);
  for (const rig::Clip& clip : model.clips) {
    if (!model.skeleton.empty()) AnimationWriter(clip, builder).add(model);
  }
  if (builder.buffer_size() > rig::k_largest_file) {
    throw InputError("limit", {source},
                     fmt::format("the glTF file would be larger than the limit of {} MiB", rig::k_largest_file >> 20));
  }
  if (container == Container::binary) return builder.write_binary(sink);
  builder.write_text(sink);
}

}  // namespace sinew::gltf
