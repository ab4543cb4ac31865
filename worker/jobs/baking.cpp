#include "worker/jobs/baking.hpp"

#include <fmt/core.h>

#include "worker/formats/gltf/writer.hpp"
#include "worker/formats/unity/graph_writer.hpp"
#include "worker/jobs/one_artifact.hpp"
#include "worker/jobs/playback_loader.hpp"
#include "worker/jobs/property_curves.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::jobs {

void Recording::add_frame(const runtime::Animator& animator) {
  m_program = animator.shared_program();
  const size_t size = m_program->layout.size();
  if (m_poses.size() + size > k_most_values || m_roots.size() >= rig::k_most_frames)
    throw InputError("limit", {}, fmt::format("a recording of this figure may have {} frames", m_roots.size()));
  m_poses.insert(m_poses.end(), animator.pose(), animator.pose() + size);
  m_roots.push_back(animator.root);
}

void Recording::add_event(rig::Event event) {
  event.time = static_cast<double>(m_roots.size() - 1);
  m_events.push_back(std::move(event));
}

rig::Clip Recording::to_clip(const rig::Skeleton& skeleton, const std::string& name, double frame_rate) const {
  const runtime::Layout& layout = m_program->layout;
  rig::Clip clip{name, static_cast<double>(m_roots.size() - 1) / frame_rate, m_roots.size(), frame_rate};
  clip.events = m_events;
  for (rig::Event& event : clip.events) event.time /= frame_rate;
  for (int joint = 0; joint < std::ssize(skeleton); ++joint) {
    for (size_t shape = 0; shape < skeleton[joint].blend_shapes.size(); ++shape) {
      const runtime::Slot slot = layout
                                     .find_channel(layout.figure.paths[joint], std::string(controller::k_blend_shape) +
                                                                                   skeleton[joint].blend_shapes[shape])
                                     ->slot;
      std::vector<float> weights;
      for (size_t at = slot; at < m_poses.size(); at += layout.size()) weights.push_back(m_poses[at] / 100);
      if (std::ranges::count(weights, 0.0F) < std::ssize(weights))
        clip.shapes.push_back({joint, shape, {.values = {std::move(weights)}}});
    }
  }
  const auto pose_of = [&](size_t frame) {
    rig::LocalPose pose;
    for (size_t joint = 0; joint < skeleton.size(); ++joint) {
      rig::Transform& local = pose.emplace_back(rig::transform_at(&m_poses[frame * layout.size()], joint));
      if (skeleton[joint].parent != rig::k_no_joint) continue;
      const rig::Transform carried = rig::compose(m_roots[frame], local);
      local = {carried.translation, carried.rotation, local.scale};
    }
    return pose;
  };
  rig::bake_poses(skeleton, pose_of, clip);
  return clip;
}

void Recording::write_joints(const std::string& stem, std::optional<Format> format, double frame_rate,
                             Artifacts& artifacts, Surroundings& surroundings, const Context& context) const {
  const runtime::Layout& layout = m_program->layout;
  const runtime::Figure& figure = layout.figure;
  if (figure.file.empty() && (layout.has_muscles || figure.skeleton.empty())) {
    throw InputError("no-model", m_program->graph.system_name.origin, "baking this controller needs a model",
                     "name it with --model");
  }
  Job job{JobKind::conversion, figure.file.empty() ? stem + ".glb" : figure.file, {}, true};
  if (!figure.file.empty()) job.options = rig_options(surroundings, figure.file);
  const OptionInfo& option = *find_option("format");
  job.options.set(
      option, option.choices[static_cast<size_t>(format.value_or(layout.fit ? Format::humanoid : Format::generic))]);
  if (!figure.file.empty()) {
    const rig::Clip clip =
        to_clip({figure.skeleton.begin(), figure.skeleton.begin() + static_cast<ptrdiff_t>(layout.model_joints)}, stem,
                frame_rate);
    return convert({job, stem, true, &clip}, artifacts, context);
  }
  StringSink bytes;
  gltf::write({figure.skeleton, {to_clip(figure.skeleton, stem, frame_rate)}, true}, gltf::Container::binary,
              job.source, bytes);
  MemorySources sources(std::map<std::string, std::string>{{job.source, bytes.text()}});
  convert({job, stem, true}, artifacts, {sources, context.diagnostics, context.stop});
}

void Recording::write(const std::string& stem, std::optional<Format> format, double frame_rate, Artifacts& artifacts,
                      Surroundings& surroundings, const Context& context) const {
  if (m_roots.empty()) throw InputError("no-animation", {}, "no frame was played");
  controller::Clip clip{{stem}};
  clip.curves = property_curves(*m_program, m_poses, frame_rate);
  const runtime::Layout& layout = m_program->layout;
  const auto is_shape = [&](const controller::Curve& curve) {
    const int joint = layout.find_joint(curve.path);
    return curve.property.starts_with(controller::k_blend_shape) && joint != rig::k_no_joint &&
           !layout.figure.skeleton[joint].blend_shapes.empty();
  };
  if (format && !std::ranges::all_of(clip.curves, is_shape)) {
    context.diagnostics.push_back(warning("not-stored", m_program->graph.system_name.origin,
                                          "only an .anim holds properties other than transforms and a model's shapes"));
  }
  if (format || clip.curves.empty()) return write_joints(stem, format, frame_rate, artifacts, surroundings, context);

  OneArtifact joints;
  if (layout.has_muscles || !layout.parents.empty()) {
    write_joints(stem, format, frame_rate, joints, surroundings, context);
    clip.source = "joints.anim";
  } else {
    for (const rig::Event& own : m_events) {
      clip.events.push_back(
          {own.time / frame_rate, own.function, own.text, own.number, own.integer, {}, own.needs_receiver});
    }
  }
  MemorySources sources(std::map<std::string, std::string>{{clip.source, joints.sink.text()}});
  artifacts.open(stem + ".anim").write(unity::clip_file(m_program->graph, clip, sources));
  for (const ClipReport& report : joints.reports) artifacts.report(report);
}

}  // namespace sinew::jobs
