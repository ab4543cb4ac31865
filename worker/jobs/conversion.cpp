#include "worker/jobs/conversion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/bvh/reader.hpp"
#include "worker/formats/gltf/reader.hpp"
#include "worker/formats/unity/humanoid_writer.hpp"
#include "worker/humanoid/mapper.hpp"

namespace sinew::jobs {
namespace {

using Reader = rig::Model (*)(Sources&, const std::string&, Diagnostics&);

Reader find_reader(std::string_view path) {
  const std::string extension = extension_of(path);
  if (extension == ".bvh") return bvh::read;
  return extension == ".gltf" || extension == ".glb" || extension == ".vrm" ? gltf::read : nullptr;
}

std::optional<rig::Vec3> stated_up(const Options& options) {
  const std::string text = ascii_lower(options.get<std::string>("up"));
  if (text == "auto") return std::nullopt;
  rig::Vec3 up(0);
  up[text.back() - 'x'] = text.front() == '-' ? -1 : 1;
  return up;
}

// Finite input can still overflow, through scales multiplied down a hierarchy.
void require_plausible(const humanoid::MuscleClip& clip, const ClipOutput& output) {
  constexpr float k_largest_value = 1e7F;
  for (size_t curve = 0; curve < humanoid::k_curve_count; ++curve) {
    const std::vector<float>& values = clip.curves[curve];
    const auto bad = std::ranges::find_if(values, [](float value) { return !(std::abs(value) < k_largest_value); });
    if (bad == values.end()) continue;
    throw InputError("bad-motion", {output.path},
                     fmt::format("`{}` has no usable value in frame {} of `{}`", humanoid::curve_attribute(curve),
                                 bad - values.begin() + 1, output.name),
                     "look for an extreme scale or position there");
  }
}

}  // namespace

bool is_model(std::string_view path) { return find_reader(path) != nullptr; }

rig::Model read_model(Sources& sources, const std::string& path, Diagnostics& warnings) {
  const Reader read = find_reader(path);
  if (read == nullptr) {
    throw InputError("unknown-format", {path}, "this is not a kind of model that Sinew reads",
                     "the extension must be .bvh, .gltf, .glb or .vrm");
  }
  return read(sources, path, warnings);
}

rig::Clip& select_clip(rig::Model& model, const std::string& name, const std::string& path) {
  constexpr size_t k_listed = 20;
  if (model.clips.empty()) throw InputError("no-animation", {path}, "the model has no animation");
  if (name.empty() && model.clips.size() == 1) return model.clips.front();
  std::vector<std::string> names;
  for (rig::Clip& clip : model.clips) {
    if (clip.name == name) return clip;
    names.push_back(shorten(clip.name));
  }
  std::string hint = did_you_mean(name, names);
  if (name.empty() || hint.empty()) {
    hint = fmt::format("its clips are {}{}", join(std::span(names).first(std::min(names.size(), k_listed)), ", "),
                       names.size() > k_listed ? ", ..." : "");
  }
  throw InputError("unknown-clip", {path},
                   name.empty() ? fmt::format("the model has {} clips; choose one with --clip", names.size())
                                : fmt::format("the model has no clip called `{}`", shorten(name)),
                   hint);
}

HumanoidRig make_humanoid(const rig::Model& model, const Options& options, const std::string& path) {
  humanoid::BoneChoices choices;
  for (const auto& [name, joint] : options.get<NameTable>("bones")) {
    if (const std::optional<humanoid::Bone> bone = humanoid::find_bone(name)) choices[*bone] = joint;
  }
  const humanoid::Survey survey(model);
  const humanoid::BoneMap map = humanoid::map_bones(survey, choices, path);
  HumanoidRig rig{humanoid::make_t_pose(survey, map, stated_up(options))};
  rig.avatar = humanoid::make_avatar(map, rig.t_pose.pose);
  if (!(rig.avatar.human_scale() > 1e-9)) {
    throw InputError(std::string(humanoid::k_not_humanoid), {path}, "the rig has no height when it is stood upright");
  }
  return rig;
}

void write_clip(const rig::Skeleton& skeleton, rig::Clip clip, const HumanoidRig& humanoid, const ClipOutput& output,
                ByteSink& sink, const std::stop_token& stop) {
  humanoid::drop_unused_keys(skeleton, humanoid.avatar.map, clip);
  const humanoid::MuscleClip muscles =
      humanoid::to_muscles(skeleton, clip, humanoid.avatar, humanoid.t_pose.placement, stop);
  clip.tracks.clear();
  require_plausible(muscles, output);

  constexpr humanoid::Tolerance k_default;
  const double degrees = output.options.get<double>("tolerance");
  const humanoid::Tolerance tolerance{degrees, degrees / k_default.degrees * k_default.millimetres};
  unity::write_humanoid_clip(muscles, output.name, {tolerance, output.options.get<bool>("loop")}, sink, stop);
}

}  // namespace sinew::jobs
