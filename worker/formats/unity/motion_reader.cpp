#include "worker/formats/unity/motion_reader.hpp"

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/formats/unity/references.hpp"

namespace sinew::unity {

using controller::append;
using controller::Index;
using controller::Link;

MotionReader::MotionReader(const AssetFile& file, controller::Graph& graph, Diagnostics& warnings)
    : m_file(file),
      m_graph(graph),
      m_warnings(warnings),
      m_clip_names(graph.clips),
      m_tree_names(graph.blend_trees),
      m_mask_names(graph.masks) {}

Link MotionReader::add_asset(controller::Asset asset) {
  const auto [entry, is_new] = m_assets.try_emplace({asset.guid, asset.file_id});
  if (is_new) entry->second = append(m_graph.assets, std::move(asset));
  return {Link::Kind::asset, entry->second};
}

Link MotionReader::link(const YamlNode& reference) {
  if (std::optional<controller::Asset> asset = read_reference(reference)) return add_asset(std::move(*asset));
  const AssetObject* object = m_file.follow(reference);
  return object == nullptr ? Link() : link(*object);
}

Link MotionReader::link(const AssetObject& object) {
  constexpr int k_old_mask = 1011;
  const auto [entry, is_new] = m_links.try_emplace(&object);
  if (!is_new) return entry->second;
  const auto add = [&](Link::Kind kind, auto& list, Namer& names, std::string_view fallback) {
    m_unread.push_back(&object);
    return entry->second = {
               kind,
               append(list, {names.name(object.fields["m_Name"].text, fallback, m_file.location(object.fields))})};
  };
  switch (object.class_id) {
    case static_cast<int>(ClassId::animation_clip): return add(Link::Kind::clip, m_graph.clips, m_clip_names, "Clip");
    case static_cast<int>(ClassId::blend_tree):
      return add(Link::Kind::blend_tree, m_graph.blend_trees, m_tree_names, "Tree");
    case static_cast<int>(ClassId::avatar_mask):
    case k_old_mask: return add(Link::Kind::mask, m_graph.masks, m_mask_names, "Mask");
    default:
      m_warnings.push_back(warning("not-kept", m_file.location(object.fields),
                                   fmt::format("references to this {} are left empty", shorten(object.fields.key)),
                                   "move it to a file of its own"));
      return {};
  }
}

void MotionReader::finish() {
  for (size_t i = 0; i < m_unread.size(); ++i) {  // NOLINT(modernize-loop-convert): reading adds to the list
    const AssetObject& object = *m_unread[i];
    const auto [kind, index] = m_links.at(&object);
    if (kind == Link::Kind::clip) read_clip(m_file.whole(object, "m_Events"), index);
    if (kind == Link::Kind::blend_tree) read_tree(m_file.whole(object, "m_BlendType"), index);
    if (kind == Link::Kind::mask) read_mask(m_file.whole(object, "m_Elements"), m_graph.masks[index]);
  }
  m_unread.clear();
}

void MotionReader::read_tree(const YamlNode& fields, Index index) {
  const auto type = static_cast<controller::BlendType>(m_file.choice(fields["m_BlendType"], {0, 1, 2, 3, 4}));
  std::vector<controller::BlendChild> children;
  for (const YamlNode& child : fields["m_Childs"].children) {
    const Link motion = link(child["m_Motion"]);
    if (motion.kind == Link::Kind::mask) m_file.fail(child, "this motion is a mask");
    children.push_back({motion, axis_count(type), m_file.number(child["m_Threshold"]),
                        m_file.point(child["m_Position"]), child["m_DirectBlendParameter"].text,
                        m_file.number(child["m_TimeScale"], 1), m_file.number(child["m_CycleOffset"]),
                        m_file.flag(child["m_Mirror"]), m_file.location(child)});
  }
  controller::BlendTree& tree = m_graph.blend_trees[index];
  tree.type = type;
  tree.parameters = {fields["m_BlendParameter"].text, fields["m_BlendParameterY"].text};
  tree.children = std::move(children);
  tree.has_automatic_thresholds = m_file.flag(fields["m_UseAutomaticThresholds"]);
  tree.range = {m_file.number(fields["m_MinThreshold"]), m_file.number(fields["m_MaxThreshold"], 1)};
  tree.is_normalised = m_file.flag(fields["m_NormalizedBlendValues"]);
}

void MotionReader::read_mask(const YamlNode& fields, controller::Mask& mask) const {
  const std::string& digits = fields["m_Mask"].text;
  if (digits.size() != 8 * mask.parts.size())
    m_file.fail(fields["m_Mask"], fmt::format("`m_Mask` must have {} digits", 8 * mask.parts.size()));
  for (size_t i = 0; i < mask.parts.size(); ++i) mask.parts[i] = digits.compare(8 * i, 8, "00000000") != 0;
  for (const YamlNode& element : fields["m_Elements"].children)
    mask.paths.emplace_back(element["m_Path"].text, m_file.flag(element["m_Weight"]));
  mask.passes_transforms = mask.paths.empty();
}

// `component` is null unless the keys are vectors.
controller::Curve MotionReader::read_curve(const YamlNode& entry, const char* component) {
  const YamlNode& data = entry["curve"];
  controller::Curve curve{
      .path = entry["path"].text,
      .property = entry["attribute"].text,
      .class_id = m_file.integer(entry["classID"], controller::k_transform),
      .script = link(entry["script"]),
      .origin = m_file.location(entry),
      .holds_objects = data.kind == YamlNode::Kind::list,
      .wraps = {m_file.integer(data["m_PreInfinity"], 2), m_file.integer(data["m_PostInfinity"], 2)},
      .rotation_order = m_file.integer(data["m_RotationOrder"], 4)};
  if (!curve.holds_objects) curve.flags = m_file.integer(entry["flags"]);
  for (const YamlNode& stored : (curve.holds_objects ? data : data["m_Curve"]).children) {
    controller::Key& key = curve.keys.emplace_back(controller::Key{m_file.number(stored["time"])});
    if (curve.holds_objects) {
      key.object = link(stored["value"]);
      continue;
    }
    const auto part = [&](std::string_view name) {
      return m_file.any_number(component == nullptr ? stored[name] : stored[name][component]);
    };
    const int32_t weighted = m_file.integer(stored["weightedMode"]);
    key = {.time = key.time,
           .value = part("value"),
           .in_slope = part("inSlope"),
           .out_slope = part("outSlope"),
           .tangent_mode = m_file.integer(stored["tangentMode"])};
    if ((weighted & 1) != 0) key.in_weight = part("inWeight");
    if ((weighted & 2) != 0) key.out_weight = part("outWeight");
  }
  settle_keys(curve);
  return curve;
}

void MotionReader::read_clip(const YamlNode& fields, Index index) {
  if (const YamlNode& packed = fields["m_CompressedRotationCurves"]; !packed.children.empty()) {
    m_file.fail(packed, "the clip's rotations are compressed", "import it without Anim. Compression");
  }
  controller::Clip clip = m_graph.clips[index];
  for (const controller::VectorProperty& property : controller::k_vector_properties) {
    for (const YamlNode& entry : fields[property.list].children) {
      for (size_t axis = 0; axis < property.width; ++axis) {
        const char* component = std::array{"x", "y", "z", "w"}[axis];
        clip.curves.emplace_back(read_curve(entry, component)).property =
            fmt::format("{}.{}", property.name, component);
      }
    }
  }
  for (const char* list : {"m_FloatCurves", "m_PPtrCurves"}) {
    for (const YamlNode& entry : fields[list].children) clip.curves.push_back(read_curve(entry, nullptr));
  }
  for (const YamlNode& event : fields["m_Events"].children) {
    clip.events.push_back({m_file.number(event["time"]), event["functionName"].text, event["data"].text,
                           m_file.number(event["floatParameter"]), m_file.integer(event["intParameter"]),
                           link(event["objectReferenceParameter"]), !m_file.flag(event["messageOptions"])});
  }
  const YamlNode& nested = fields["m_AnimationClipSettings"];
  for (const controller::ClipSetting& setting : controller::clip_settings()) {
    clip.settings[setting.key] =
        m_file.number((setting.is_nested ? nested : fields)[setting.key], setting.default_value);
  }
  if (fields["m_AnimationType"].text == "1") clip.settings["m_Legacy"] = 1;
  clip.looping = m_file.flag(nested["m_LoopTime"]);
  clip.additive_reference = link(nested["m_AdditiveReferencePoseClip"]);
  m_graph.clips[index] = std::move(clip);
}

}  // namespace sinew::unity
