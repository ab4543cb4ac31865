#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "client/cli/model_files.hpp"
#include "worker/base/text.hpp"
#include "worker/jobs/clip_plan.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::cli {
namespace {

using Json = nlohmann::json;
using Poser = std::function<rig::LocalPose(double time)>;

// A file with one timeline and no takes counts time from that timeline's frame 0, unless a clip is named.
Poser make_poser(const jobs::Asset& asset, const std::string& name, Diagnostics& warnings) {
  const rig::Model& model = asset.model;
  if (name.empty() && std::ranges::none_of(model.clips, jobs::has_motion))
    return [&](double) { return rig::rest_pose(model.skeleton); };
  if (name.empty() && !model.declares_y_up && model.clips.size() == 1) {
    const rig::Timeline timeline = model.clips.front().numbering();
    return [&, start = timeline.first_frame / timeline.rate](double time) {
      return rig::pose_at(model.skeleton, model.clips.front(), time - start);
    };
  }
  const jobs::ClipPlan plan = jobs::select_plan(asset, jobs::plan_clips(asset, {}, warnings), name, {});
  const rig::Clip& take = model.clips[plan.take];
  return [&, start = jobs::time_in_take(take, plan.first), end = jobs::time_in_take(take, plan.last)](double time) {
    return rig::pose_at(model.skeleton, take, std::clamp(start + time, start, end));
  };
}

}  // namespace

int pose(const Arguments& arguments) {
  return with_model_files(
      arguments, [&](console::SingleFile& file, const jobs::Options& options, const auto& /*inputs*/) {
        const jobs::Context context{file.sources, file.diagnostics};
        const jobs::Asset asset(context, file.path, options);
        const rig::Model& model = asset.model;
        const Poser pose_at = make_poser(asset, options.get<std::string>("clip"), file.diagnostics);
        const std::vector<std::string> labels = rig::joint_labels(model.skeleton);

        Json joints = Json::object();
        for (const double time : arguments.times.empty() ? std::vector<double>{0} : arguments.times) {
          const rig::WorldPose world = rig::to_world_as_seen(model.skeleton, pose_at(time));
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
