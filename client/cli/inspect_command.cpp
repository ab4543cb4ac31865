#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "client/cli/graph_files.hpp"
#include "client/cli/model_files.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/unity/asset_reader.hpp"
#include "worker/jobs/clip_plan.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::cli {
namespace {

using Json = nlohmann::json;

constexpr std::array k_limb_names = {"left leg", "right leg", "left arm", "right arm"};

struct Inspection {
  const rig::Model& model;
  std::vector<std::string> labels;
  std::vector<jobs::ClipPlan> clips;
  const humanoid::Character* humanoid = nullptr;
  std::map<humanoid::Bone, humanoid::Reason> reasons;
  std::string why_not;
};

std::string axis_name(const rig::Vec3& axis) {
  return fmt::format("{}{}", axis.x + axis.y + axis.z < 0 ? "-" : "", axis.x != 0 ? 'x' : (axis.y != 0 ? 'y' : 'z'));
}

Json to_json(const Inspection& inspection) {
  const auto& [model, labels, clips, human, reasons, why_not] = inspection;
  Json out = {{"clips", Json::array()}, {"joints", labels}, {"parents", Json::array()}, {"humanoid", nullptr}};
  for (const jobs::ClipPlan& plan : clips) {
    const rig::Clip& clip = plan.timing;
    out["clips"].push_back({{"name", clip.name},
                            {"duration", clip.duration},
                            {"frames", clip.frame_count},
                            {"frame_rate", clip.numbering().rate},
                            {"take", model.clips[plan.take].name},
                            {"start", plan.first},
                            {"end", plan.last},
                            {"loop", clip.playback.wrap == rig::Wrap::loop}});
  }
  out["blend_shapes"] = Json::object();
  for (size_t joint = 0; joint < labels.size(); ++joint) {
    if (!model.skeleton[joint].blend_shapes.empty())
      out["blend_shapes"][labels[joint]] = model.skeleton[joint].blend_shapes;
  }
  for (const rig::Joint& joint : model.skeleton) out["parents"].push_back(joint.parent);
  if (human == nullptr) {
    out["not_humanoid"] = why_not;
    return out;
  }
  for (const auto& [bone, reason] : reasons) {
    out["humanoid"][humanoid::info(bone).name] = labels[human->avatar.map[bone]];
    out["reasons"][humanoid::info(bone).name] = reason.text;
  }
  out["t_pose"] = {{"reference", to_string(human->origin.reference)},
                   {"up", axis_name(human->origin.file_up)},
                   {"human_scale", human->avatar.human_scale()}};
  for (size_t i = 0; i < k_limb_names.size(); ++i)
    out["t_pose"]["degrees_turned"][k_limb_names[i]] = human->origin.limb_degrees[i];
  return out;
}

std::string to_text(const Inspection& inspection) {
  const auto& [model, labels, clips, human, reasons, why_not] = inspection;
  std::string out = fmt::format("Clips ({})\n", clips.size());
  for (const jobs::ClipPlan& plan : clips) {
    out +=
        fmt::format("  {:<32} {:8.3f} s {:6} frames at {:g} a second, from {:g} to {:g}\n", printable(plan.name),
                    plan.timing.duration, plan.timing.frame_count, plan.timing.numbering().rate, plan.first, plan.last);
  }

  std::vector<std::string> roles(labels.size());
  for (size_t joint = 0; joint < labels.size(); ++joint) {
    if (const auto& shapes = model.skeleton[joint].blend_shapes; !shapes.empty())
      roles[joint] = "blend shapes: " + printable(list_some(shapes, 8));
  }
  for (const auto& [bone, reason] : reasons)
    roles[human->avatar.map[bone]] = fmt::format("{:<26} {}", humanoid::info(bone).name, reason.text);
  out += fmt::format("Joints ({})\n", labels.size());
  std::vector<size_t> depths;
  for (const rig::Joint& joint : model.skeleton) {
    const std::string& role = roles[depths.size()];
    depths.push_back(joint.parent == rig::k_no_joint ? 0 : depths[joint.parent] + 1);
    const std::string name = std::string(depths.back(), ' ') + printable(joint.name);
    out += role.empty() ? fmt::format("  {}\n", name) : fmt::format("  {:<40} {}\n", name, role);
  }

  if (human == nullptr) return out + fmt::format("Not a humanoid: {}\n", printable(why_not));
  out += fmt::format("T-pose\n  from the {}, with {} up; the centre of mass is {:.4g} units high\n",
                     to_string(human->origin.reference), axis_name(human->origin.file_up), human->avatar.human_scale());
  for (size_t i = 0; i < k_limb_names.size(); ++i) {
    const double degrees = human->origin.limb_degrees[i];
    out += fmt::format("  {:<9} {}\n", k_limb_names[i],
                       degrees > 0 ? fmt::format("turned {:.0f} degrees", degrees) : "left as it was");
  }
  return out;
}

}  // namespace

int inspect(const Arguments& arguments) {
  const bool is_graph = extension_of(arguments.file) == ".rhai" ||
                        (unity::is_graph_file(arguments.file) && !arguments.options.has("model"));
  if (is_graph) return inspect_graph(arguments);
  if (arguments.dot) {
    console::print_error("sinew: --dot draws a controller or a script\nSee `sinew inspect --help`.\n");
    return console::k_usage_error;
  }
  return with_model_files(arguments,
                          [&](console::SingleFile& file, const jobs::Options& options, const auto& /*inputs*/) {
                            const jobs::Context context{file.sources, file.diagnostics};
                            jobs::Asset asset(context, file.path, options);
                            Inspection inspection{asset.model, rig::joint_labels(asset.model.skeleton),
                                                  jobs::plan_clips(asset, {}, file.diagnostics)};
                            try {
                              inspection.humanoid = &asset.character();
                              inspection.reasons = asset.explain_bones();
                            } catch (const InputError& fault) {
                              if (fault.diagnostic().code != humanoid::k_not_humanoid) throw;
                              inspection.why_not = fault.what();
                            }
                            console::print(arguments.json ? to_json(inspection).dump() + "\n" : to_text(inspection));
                          });
}

}  // namespace sinew::cli
