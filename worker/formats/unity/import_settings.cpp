#include "worker/formats/unity/import_settings.hpp"

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/formats/unity/yaml_values.hpp"
#include "worker/rig/root_motion.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::unity {
namespace {

// Most of a .meta file is tables that say nothing about animation, and parsing them would take longer than the model.
// Their lines are left empty, so that the others keep their numbers.
std::string without_unused_fields(std::string_view text) {
  static constexpr std::array<std::string_view, 8> k_unused = {"transformMask:",
                                                               "fileIDToRecycleName:",
                                                               "internalIDToNameTable:",
                                                               "externalObjects:",
                                                               "parentName:",
                                                               "value:",
                                                               "length:",
                                                               "curves:"};
  std::string kept;
  size_t unused_indent = std::string_view::npos;
  for (; !text.empty(); kept += '\n') {
    const std::string_view line = take_until(text, "\n");
    const size_t indent = line.find_first_not_of(' ');
    if (indent == std::string_view::npos) continue;
    if (indent > unused_indent || (indent == unused_indent && line[indent] == '-')) continue;
    const bool is_unused =
        std::ranges::any_of(k_unused, [&](std::string_view key) { return line.substr(indent).starts_with(key); });
    unused_indent = is_unused ? indent : std::string_view::npos;
    if (!is_unused) kept += line;
  }
  return kept;
}

class SettingsReader {
 public:
  SettingsReader(const std::string& path, const rig::Model& model, Diagnostics& warnings)
      : m_fields(path), m_model(model), m_index(model.skeleton), m_warnings(warnings) {}

  ImportSettings read(const YamlNode& importer) {
    const YamlNode& meshes = importer["meshes"];
    m_settings.prefab.scale = m_fields.number(meshes["globalScale"], 1) /
                              (m_fields.flag(meshes["useFileScale"], true) ? 1 : m_model.file_unit);
    if (!(m_settings.prefab.scale > 1e-12)) m_fields.fail(meshes["globalScale"], "the scale must be above 0");
    for (const YamlNode& clip : importer["animations"]["clipAnimations"].children)
      read_clip(clip, m_fields.number(importer["animationType"]) == 1);

    const YamlNode& description = importer["humanDescription"];
    humanoid::AvatarSettings& avatar = m_settings.avatar;
    const auto share = [&](std::string_view key) {
      return std::clamp(m_fields.number(description[key], 0.5), 0.0, 1.0);
    };
    avatar.arm_twist = {share("armTwist"), share("foreArmTwist")};
    avatar.leg_twist = {share("upperLegTwist"), share("legTwist")};
    avatar.has_translation_dof = m_fields.flag(description["hasTranslationDoF"]);
    // A generic rig keeps whatever description it last had as a humanoid.
    if (m_fields.number(importer["animationType"], 3) != 3 || description["human"].children.empty())
      return std::move(m_settings);
    for (const humanoid::Bone bone : humanoid::bones_parents_first())
      m_settings.bones[bone] = {rig::k_no_joint, "the .meta file"};
    for (const YamlNode& entry : description["human"].children) read_bone(entry);
    if (!description["skeleton"].children.empty())
      read_t_pose(description["skeleton"].children, description["human"].children);
    return std::move(m_settings);
  }

 private:
  // Unity tells nodes of one name apart by a number.
  int find_joint(const std::string& name) const {
    const int joint = m_index.find(name);
    const size_t space = name.find_last_not_of("0123456789");
    return joint != rig::k_no_joint || space == std::string::npos || name[space] != ' '
               ? joint
               : m_index.find(name.substr(0, space));
  }

  void read_clip(const YamlNode& node, bool is_legacy) {
    ImportedClip& clip = m_settings.clips.emplace_back(
        ImportedClip{m_fields.location(node), valid_utf8(node["name"].text), node["takeName"].text,
                     m_fields.number(node["firstFrame"]), m_fields.number(node["lastFrame"]), m_fields.playback(node),
                     m_fields.events(node["events"])});
    if (is_legacy) clip.playback.wrap = wrap_of_mode(m_fields.number(node["wrapMode"]));
    if (m_fields.flag(node["hasAdditiveReferencePose"]))
      clip.additive_frame = m_fields.number(node["additiveReferencePoseFrame"]);
    // A little-endian word in hexadecimal for each part. A mask type of 3 means none.
    const std::string_view parts = m_fields.number(node["maskType"]) == 3 ? std::string_view() : node["bodyMask"].text;
    for (size_t part = 0; 8 * part + 8 <= parts.size(); ++part) {
      if (parts.substr(8 * part, 8) == "00000000") clip.mask |= humanoid::curves_of_part(part);
    }
  }

  void read_bone(const YamlNode& entry) {
    const std::string& name = entry["boneName"].text;
    const std::optional<humanoid::Bone> bone = humanoid::find_bone(entry["humanName"].text);
    if (!bone || name.empty()) return;
    const humanoid::BoneInfo& row = humanoid::info(*bone);
    const int joint = m_settings.bones[*bone].joint = find_joint(name);
    if (joint == rig::k_no_joint) {
      const std::string problem = fmt::format("{} is `{}`, which the model lacks", row.name, shorten(name));
      if (!row.is_required)
        return m_warnings.push_back(
            warning("bone-choice", m_fields.location(entry), problem + "; the bone is left unmapped"));
      m_settings.bones[*bone].fault = error("bone-choice", m_fields.location(entry), problem,
                                            "configure the avatar in Unity again, or choose the joint with `bones`");
    }
    const YamlNode& limit = entry["limit"];
    if (!m_fields.flag(limit["modified"])) return;
    for (int axis = 0; axis < 3; ++axis) {
      if (row.muscles[axis] == humanoid::k_no_muscle) continue;
      m_settings.avatar.limits[row.muscles[axis]] = {std::min(m_fields.vector(limit["min"])[axis], 0.0),
                                                     std::max(m_fields.vector(limit["max"])[axis], 0.0)};
    }
  }

  rig::Transform to_model(const YamlNode& entry) const {
    return {rig::mirror_x(m_fields.vector(entry["position"])) / m_settings.prefab.scale,
            rig::mirror_x(m_fields.rotation(entry["rotation"])), m_fields.vector(entry["scale"], 1)};
  }

  // The first entry is the prefab's own object.
  void read_t_pose(const std::vector<YamlNode>& entries, const std::vector<YamlNode>& human) {
    const rig::Skeleton& skeleton = m_model.skeleton;
    rig::LocalPose& pose = m_settings.t_pose.emplace(rig::rest_pose(skeleton));
    std::set<std::string_view> bone_names;
    for (const YamlNode& entry : human) bone_names.insert(entry["boneName"].text);
    std::vector<bool> is_listed(skeleton.size());
    for (const YamlNode& entry : std::span(entries).subspan(1)) {
      const int joint = find_joint(entry["name"].text);
      if (joint == rig::k_no_joint || (is_listed[joint] && !bone_names.contains(entry["name"].text))) continue;
      pose[joint] = to_model(entry);
      is_listed[joint] = true;
    }

    const rig::Transform root = to_model(entries.front());
    const bool has_one_top = std::ranges::count(skeleton, rig::k_no_joint, &rig::Joint::parent) == 1;
    if (has_one_top && !is_listed[0]) m_settings.prefab.root = 0;
    for (int joint = 0; joint < std::ssize(skeleton); ++joint) {
      if (skeleton[joint].parent != rig::k_no_joint) continue;
      const rig::Transform placed = joint == m_settings.prefab.root ? root : rig::compose(root, pose[joint]);
      pose[joint] = {placed.translation, placed.rotation, pose[joint].scale};
    }
  }

  FieldReader m_fields;
  const rig::Model& m_model;
  rig::JointIndex m_index;
  Diagnostics& m_warnings;
  ImportSettings m_settings;
};

}  // namespace

std::string Prefab::path_of(const rig::Skeleton& skeleton, int joint) const {
  std::string path = rig::joint_path(skeleton, joint);
  return root == rig::k_no_joint ? path : path.erase(0, rig::joint_path(skeleton, root).size() + 1);
}

std::optional<ImportSettings> read_import_settings(std::string_view text, const std::string& path,
                                                   const rig::Model& model, Diagnostics& warnings) {
  if (text.find("\nModelImporter:") == std::string_view::npos) return std::nullopt;
  return SettingsReader(path, model, warnings).read(read_meta(without_unused_fields(text), path)["ModelImporter"]);
}

}  // namespace sinew::unity
