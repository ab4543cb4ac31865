#include "worker/formats/unity/anim_reader.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/unity/curve_reader.hpp"
#include "worker/rig/euler.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/limits.hpp"
#include "worker/rig/sampling.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::unity {
namespace {

using rig::Quat;
using rig::Vec3;

constexpr std::array k_curve_lists = {"m_PositionCurves", "m_RotationCurves", "m_EulerCurves", "m_ScaleCurves",
                                      "m_FloatCurves"};

class AnimReader {
 public:
  AnimReader(const std::string& path, const YamlNode& root, const rig::Skeleton& skeleton, const Prefab& prefab)
      : m_path(path),
        m_fields(path),
        m_root(root),
        m_skeleton(skeleton),
        m_prefab(prefab),
        m_index(skeleton),
        m_budget(path) {
    for (int joint = 0; joint < std::ssize(skeleton); ++joint)
      m_by_path.emplace(prefab.path_of(skeleton, joint), joint);
  }

  ReadAnim read(double least_frame_rate, Diagnostics& warnings) {
    if (const YamlNode& packed = m_root["m_CompressedRotationCurves"]; !packed.children.empty()) {
      throw InputError("unity-clip", m_fields.location(packed), "the clip's rotations are compressed",
                       "turn off the clip's compression in Unity, and save it again");
    }
    read_settings(least_frame_rate);
    read_transforms();
    for (const YamlNode& entry : m_root["m_FloatCurves"].children) read_number(entry);
    m_missing.report(!m_tracks.empty() || !clip().shapes.empty() || m_result.muscles, warnings);

    rig::Clip object = rig::timing_of(clip());
    for (auto& [joint, track] : m_tracks) {
      track.joint = std::max(joint, 0);
      (joint == rig::k_no_joint ? object : clip()).tracks.push_back(std::move(track));
    }
    rig::finish_baking(object);
    rig::finish_baking(clip());
    if (!object.tracks.empty()) carry_with(object);
    if (m_result.muscles) complete_root(*m_result.muscles);
    return std::move(m_result);
  }

 private:
  rig::Clip& clip() { return m_result.clip; }

  void read_settings(double least_frame_rate) {
    const YamlNode& settings = m_root["m_AnimationClipSettings"];
    const double rate = m_fields.number(m_root["m_SampleRate"], 60);
    if (rate < 0.01 || rate > 10'000) m_fields.fail(m_root["m_SampleRate"], "the sample rate is out of range");
    double duration = 0;
    for (const char* list : k_curve_lists) {
      for (const YamlNode& entry : m_root[list].children) {
        const std::vector<YamlNode>& keys = entry["curve"]["m_Curve"].children;
        if (!keys.empty()) duration = std::max(duration, m_fields.number(keys.back()["time"]));
      }
    }
    clip() = {.name = valid_utf8(stem_of(m_path)),
              .duration = duration,
              .frame_rate = rate * std::max(1.0, std::ceil(least_frame_rate / rate - 1e-6)),
              .timeline = rig::Timeline{rate, 0},
              .events = m_fields.events(m_root["m_Events"]),
              .playback = m_fields.playback(settings)};
    clip().frame_count = rig::count_frames(duration, clip().frame_rate, clip().name, {m_path});
    rig::keep_duration(clip());
    if (m_fields.flag(m_root["m_Legacy"]) || m_fields.number(m_root["m_AnimationType"]) == 1) {
      clip().playback = {.wrap = wrap_of_mode(m_fields.number(m_root["m_WrapMode"]))};
    }
  }

  // By the whole path, or else by its last name, since clips are often made under another Animator.
  std::optional<int> find_target(const YamlNode& entry) {
    const std::string& path = entry["path"].text;
    if (const auto exact = m_by_path.find(path); exact != m_by_path.end()) return exact->second;
    if (path.empty()) return rig::k_no_joint;
    if (const int joint = m_index.find(std::string(name_of(path))); joint != rig::k_no_joint) return joint;
    m_missing.add(path, m_fields.location(entry["path"]));
    return std::nullopt;
  }

  rig::Channel sample(const YamlNode& entry, size_t width) {
    m_budget.spend(width * clip().frame_count);
    return sample_curve(m_fields, entry["curve"], width, clip());
  }

  template <typename Use>
  void for_each_curve(const char* list, size_t width, Use use) {
    for (const YamlNode& entry : m_root[list].children) {
      if (entry["curve"]["m_Curve"].children.empty()) continue;
      if (const std::optional<int> joint = find_target(entry)) use(m_tracks[*joint], sample(entry, width), entry);
    }
  }

  void read_transforms() {
    for_each_curve("m_PositionCurves", 3, [&](rig::Track& track, rig::Channel channel, const YamlNode&) {
      rig::map_keys<Vec3>(channel.values, [&](const Vec3& v) { return rig::mirror_x(v) / m_prefab.scale; });
      track.translation = std::move(channel);
    });
    for_each_curve("m_RotationCurves", 4, [](rig::Track& track, rig::Channel channel, const YamlNode&) {
      rig::map_keys<Quat>(channel.values, [](const Quat& q) { return rig::mirror_x(glm::normalize(q)); });
      track.rotation = std::move(channel);
    });
    for_each_curve("m_EulerCurves", 3, [&](rig::Track& track, const rig::Channel& angles, const YamlNode& entry) {
      const double order = std::clamp(m_fields.number(entry["curve"]["m_RotationOrder"], 4), 0.0, 5.0);
      track.rotation = {.interpolation = angles.interpolation};
      for (size_t frame = 0; frame < angles.values[0].size(); ++frame) {
        rig::add_key(track.rotation.values,
                     rig::mirror_x(rig::from_euler(rig::vector_key(angles.values, frame),
                                                   rig::k_axis_orders[static_cast<size_t>(order)])));
      }
    });
    for_each_curve("m_ScaleCurves", 3,
                   [](rig::Track& track, rig::Channel channel, const YamlNode&) { track.scale = std::move(channel); });
  }

  void read_number(const YamlNode& entry) {
    constexpr std::string_view k_shape = "blendShape.";
    const std::string& attribute = entry["attribute"].text;
    if (entry["curve"]["m_Curve"].children.empty()) return;
    if (const std::optional<size_t> curve = humanoid::find_curve(attribute); curve && entry["classID"].text == "95") {
      if (!m_result.muscles) m_result.muscles = {clip().frame_rate, clip().frame_count};
      m_result.muscles->curves[*curve] = std::move(sample(entry, 1).values[0]);
    }
    if (!attribute.starts_with(k_shape)) return;
    const std::optional<int> joint = find_target(entry);
    if (!joint || *joint == rig::k_no_joint) return;
    const std::vector<std::string>& names = m_skeleton[*joint].blend_shapes;
    const auto name = std::ranges::find(names, attribute.substr(k_shape.size()));
    if (name == names.end()) return m_missing.add(attribute, m_fields.location(entry["attribute"]));
    clip().shapes.push_back({*joint, static_cast<size_t>(name - names.begin()), sample(entry, 1)});
    for (float& weight : clip().shapes.back().weight.values[0]) weight /= 100;
  }

  // Curves with an empty path move the Animator's own object, and with it the top joints.
  void carry_with(const rig::Clip& object) {
    const rig::Skeleton alone(1);
    m_budget.spend(10 * clip().frame_count * m_skeleton.size());
    const auto carried = [&](size_t frame) {
      const rig::Transform root = rig::pose_at_frame(alone, object, frame).front();
      rig::LocalPose pose = rig::pose_at_frame(m_skeleton, clip(), frame);
      for (size_t joint = 0; joint < pose.size(); ++joint) {
        if (m_skeleton[joint].parent != rig::k_no_joint) continue;
        pose[joint] = {root.translation + rig::basis_of(root) * pose[joint].translation,
                       root.rotation * pose[joint].rotation, root.scale * pose[joint].scale};
      }
      return pose;
    };
    rig::bake_poses(m_skeleton, carried, clip());
  }

  // A clip for the hands alone has no root, and its figure should still stand.
  static void complete_root(humanoid::MuscleClip& muscles) {
    const bool has_rotation = std::ranges::any_of(std::span(muscles.curves).subspan(3, 4),
                                                  [](const auto& values) { return !values.empty(); });
    for (size_t c = 0; c < humanoid::k_curves_a_transform; ++c) {
      muscles.curves[c].resize(muscles.frame_count, c == 1 || (c == 6 && !has_rotation) ? 1.0F : 0.0F);
    }
  }

  const std::string& m_path;
  FieldReader m_fields;
  const YamlNode& m_root;
  const rig::Skeleton& m_skeleton;
  const Prefab& m_prefab;
  rig::JointIndex m_index;
  std::unordered_map<std::string, int> m_by_path;
  rig::ValueBudget m_budget;
  rig::MissingJoints m_missing;
  std::map<int, rig::Track> m_tracks;  // Under k_no_joint for the Animator's object.
  ReadAnim m_result;
};

}  // namespace

ReadAnim read_anim(Sources& sources, const std::string& path, const rig::Skeleton& skeleton, const Prefab& prefab,
                   double least_frame_rate, Diagnostics& warnings) {
  // Only the editor needs these, and they are most of a long clip's tree.
  constexpr auto k_unwanted =
      std::to_array<std::string_view>({"serializedVersion", "tangentMode", "m_EditorCurves", "m_EulerEditorCurves"});
  const std::vector<AssetObject> objects = read_asset(sources.read_required(path, k_largest_asset), path, k_unwanted);
  auto clip = std::ranges::find(objects, main_file_id(ClassId::animation_clip), &AssetObject::id);
  if (clip == objects.end())
    clip = std::ranges::find(objects, static_cast<int>(ClassId::animation_clip), &AssetObject::class_id);
  if (clip == objects.end()) throw InputError("unity-clip", {path}, "the file holds no animation clip");
  ReadAnim result = AnimReader(path, clip->fields, skeleton, prefab).read(least_frame_rate, warnings);
  const FieldReader fields(path);
  const YamlNode& settings = clip->fields["m_AnimationClipSettings"];
  if (!fields.flag(settings["m_HasAdditiveReferencePose"])) return result;
  const YamlNode& holder = settings["m_AdditiveReferencePoseClip"];
  const std::string& id = holder["fileID"].text;
  result.has_other_reference = holder.has("guid") || (!id.empty() && id != "0" && id != std::to_string(clip->id));
  if (!result.has_other_reference)
    result.additive_time =
        std::clamp(fields.number(settings["m_AdditiveReferencePoseTime"]), 0.0, result.clip.duration);
  return result;
}

}  // namespace sinew::unity
