#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "client/cli/commands.hpp"
#include "client/console/console.hpp"
#include "worker/base/text.hpp"
#include "worker/humanoid/mapper.hpp"
#include "worker/jobs/conversion.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::cli {
namespace {

using Json = nlohmann::json;

constexpr std::array k_limb_names = {"left leg", "right leg", "left arm", "right arm"};

struct Inspection {
  rig::Model model;
  std::vector<std::string> labels;
  std::optional<jobs::HumanoidRig> humanoid;
  std::string why_not;
};

std::string axis_name(const rig::Vec3& axis) {
  return fmt::format("{}{}", axis.x + axis.y + axis.z < 0 ? "-" : "", axis.x != 0 ? 'x' : (axis.y != 0 ? 'y' : 'z'));
}

Json to_json(const Inspection& inspection) {
  const auto& [model, labels, human, why_not] = inspection;
  Json out = {{"clips", Json::array()}, {"joints", labels}, {"parents", Json::array()}, {"humanoid", nullptr}};
  for (const rig::Clip& clip : model.clips) {
    out["clips"].push_back({{"name", clip.name},
                            {"duration", clip.duration},
                            {"frames", clip.frame_count},
                            {"frame_rate", clip.frame_rate}});
  }
  for (const rig::Joint& joint : model.skeleton) out["parents"].push_back(joint.parent);
  if (!human) {
    out["not_humanoid"] = why_not;
    return out;
  }
  for (const humanoid::Bone bone : humanoid::bones_parents_first()) {
    if (human->avatar.map.has(bone)) out["humanoid"][humanoid::info(bone).name] = labels[human->avatar.map[bone]];
  }
  out["t_pose"] = {{"reference", to_string(human->t_pose.reference)},
                   {"up", axis_name(human->t_pose.file_up)},
                   {"human_scale", human->avatar.human_scale()}};
  for (size_t i = 0; i < k_limb_names.size(); ++i)
    out["t_pose"]["degrees_turned"][k_limb_names[i]] = human->t_pose.limb_degrees[i];
  return out;
}

std::string to_text(const Inspection& inspection) {
  const auto& [model, labels, human, why_not] = inspection;
  std::string out = fmt::format("Clips ({})\n", model.clips.size());
  for (const rig::Clip& clip : model.clips) {
    out += fmt::format("  {:<32} {:8.3f} s {:6} frames at {:g} a second\n", printable(clip.name), clip.duration,
                       clip.frame_count, clip.frame_rate);
  }

  std::vector<std::string> roles(labels.size());
  for (const humanoid::Bone bone : humanoid::bones_parents_first()) {
    if (human && human->avatar.map.has(bone)) roles[human->avatar.map[bone]] = humanoid::info(bone).name;
  }
  out += fmt::format("Joints ({})\n", labels.size());
  std::vector<size_t> depths;
  for (const rig::Joint& joint : model.skeleton) {
    const std::string& role = roles[depths.size()];
    depths.push_back(joint.parent == rig::k_no_joint ? 0 : depths[joint.parent] + 1);
    const std::string name = std::string(depths.back(), ' ') + printable(joint.name);
    out += role.empty() ? fmt::format("  {}\n", name) : fmt::format("  {:<48} {}\n", name, role);
  }

  if (!human) return out + fmt::format("Not a humanoid: {}\n", printable(why_not));
  out += fmt::format("T-pose\n  from the {}, with {} up; the centre of mass is {:.4g} units high\n",
                     to_string(human->t_pose.reference), axis_name(human->t_pose.file_up), human->avatar.human_scale());
  for (size_t i = 0; i < k_limb_names.size(); ++i) {
    const double degrees = human->t_pose.limb_degrees[i];
    out += fmt::format("  {:<9} {}\n", k_limb_names[i],
                       degrees > 0 ? fmt::format("turned {:.0f} degrees", degrees) : "left as it was");
  }
  return out;
}

}  // namespace

int inspect(const Arguments& arguments) {
  return console::with_file(arguments.file, [&](console::SingleFile& file) {
    Inspection inspection{jobs::read_model(file.sources, file.path, file.diagnostics)};
    inspection.labels = rig::joint_labels(inspection.model.skeleton);
    try {
      inspection.humanoid = jobs::make_humanoid(inspection.model, arguments.options, file.path);
    } catch (const InputError& fault) {
      if (fault.diagnostic().code != humanoid::k_not_humanoid) throw;
      inspection.why_not = fault.what();
    }
    console::print(arguments.json ? to_json(inspection).dump() + "\n" : to_text(inspection));
  });
}

int pose(const Arguments& arguments) {
  return console::with_file(arguments.file, [&](console::SingleFile& file) {
    rig::Model model = jobs::read_model(file.sources, file.path, file.diagnostics);
    const bool is_still = model.clips.empty() && arguments.clip.empty();
    const rig::Clip clip = is_still ? rig::Clip() : std::move(jobs::select_clip(model, arguments.clip, file.path));
    const std::vector<std::string> labels = rig::joint_labels(model.skeleton);

    Json joints = Json::object();
    for (const double time : arguments.times.empty() ? std::vector<double>{0} : arguments.times) {
      const rig::WorldPose world = rig::to_world(model.skeleton, rig::pose_at(model.skeleton, clip, time));
      if (!arguments.json) console::print(fmt::format("At {} s: position x y z, rotation x y z w\n", time));
      for (size_t i = 0; i < labels.size(); ++i) {
        const rig::Vec3& p = world[i].position;
        const rig::Quat& q = world[i].rotation;
        if (arguments.json) {
          joints[labels[i]]["positions"].push_back({p.x, p.y, p.z});
          joints[labels[i]]["rotations"].push_back({q.x, q.y, q.z, q.w});
        } else {
          console::print(fmt::format("  {:<32} {:11.4f} {:11.4f} {:11.4f}   {:8.5f} {:8.5f} {:8.5f} {:8.5f}\n",
                                     printable(labels[i]), p.x, p.y, p.z, q.x, q.y, q.z, q.w));
        }
      }
    }
    if (arguments.json) console::print(Json{{"joints", std::move(joints)}}.dump() + "\n");
  });
}

}  // namespace sinew::cli
