#include "worker/formats/unity/clip_writer.hpp"

#include <algorithm>
#include <set>

#include "worker/base/text.hpp"
#include "worker/formats/unity/asset_reader.hpp"
#include "worker/formats/unity/clip_text.hpp"
#include "worker/formats/unity/curve_writer.hpp"
#include "worker/formats/unity/references.hpp"

namespace sinew::unity {
namespace {

const AssetObject& empty_clip() {
  static const AssetObject k_clip = [] {
    std::string text(k_file_header);
    put_clip_head(text, main_file_id(ClassId::animation_clip), "");
    put_clip_tail(text.append(k_no_transform_curves).append("  m_FloatCurves: []\n"), {.duration = 1});
    return read_asset(text, "").front();
  }();
  return k_clip;
}

AssetObject read_clip(const controller::Clip& clip, Sources& sources) {
  const std::optional<std::string> text = sources.read(clip.source, k_largest_asset);
  if (!text) {
    throw InputError("missing-clip", clip.origin, fmt::format("there is no clip `{}`", shorten(clip.source, 200)),
                     "a store's folder is relative to the project's root, where sinew.toml goes");
  }
  std::vector<AssetObject> objects = read_asset(*text, clip.source);
  const auto found = std::ranges::find(objects, static_cast<int>(ClassId::animation_clip), &AssetObject::class_id);
  const auto fail = [&](uint32_t line, std::string message, std::string hint) {
    throw InputError("unity-clip", {clip.source, line}, std::move(message), std::move(hint));
  };
  if (found == objects.end()) fail(0, "the file holds no AnimationClip", "");
  const YamlNode& fields = found->fields;
  if (fields["m_Legacy"].text == "1" || fields["m_AnimationType"].text == "1") {
    fail(fields["m_Legacy"].line, "this is a legacy clip, which an Animator cannot play", "import it as Generic");
  }
  // The events are a clip's last field in every version.
  for (const char* key : {"m_FloatCurves", "m_AnimationClipSettings", "m_Events"}) {
    if (fields[key].kind == YamlNode::Kind::scalar) fail(0, fmt::format("the clip lacks `{}`", key), "is it cut off?");
  }
  return std::move(*found);
}

// A reference to the clip itself follows it. Nothing else in its file is copied.
void redirect_references(YamlNode& node, const std::string& from, FileId to) {
  if (node.children.size() == 1 && node.children[0].key == "fileID") {
    node.children[0].text = node.children[0].text == from ? std::to_string(to) : "0";
  }
  for (YamlNode& child : node.children) redirect_references(child, from, to);
}

// Unity makes the editor's copy of the curves again if there is none.
void remove_replaced_curves(YamlNode& fields, const controller::Clip& clip) {
  std::set<std::tuple<std::string_view, std::string, std::string, std::string>> replaced;
  for (const controller::Curve& curve : clip.curves) {
    const controller::VectorProperty* vector = vector_property_of(curve);
    if (vector == nullptr) {
      replaced.emplace(curve.holds_objects ? "m_PPtrCurves" : "m_FloatCurves", curve.path, curve.property,
                       std::to_string(curve.class_id));
    } else if (vector->list == "m_RotationCurves" || vector->list == "m_EulerCurves") {
      for (const char* list : {"m_RotationCurves", "m_EulerCurves"}) replaced.emplace(list, curve.path, "", "");
    } else {
      replaced.emplace(vector->list, curve.path, "", "");
    }
  }
  for (YamlNode& list : fields.children) {
    std::erase_if(list.children, [&](const YamlNode& curve) {
      return list.key.ends_with("EditorCurves") ||
             replaced.contains({list.key, curve["path"].text, curve["attribute"].text, curve["classID"].text});
    });
  }
}

// Only the lists of keys have a `time`, apart from the events, which also count towards a clip's length.
double last_time(const YamlNode& node) {
  double last = node.key == "time" ? controller::parse_stored_number(node.text).value_or(0) : 0;
  for (const YamlNode& child : node.children) last = std::max(last, last_time(child));
  return last;
}

// Object curves need a binding cache, and one that is there must be complete.
void update_bindings(YamlNode& fields, const OutputFile& file, const controller::Clip& clip, Sources& sources) {
  YamlNode bindings = fields["m_ClipBindingConstant"]["genericBindings"];
  if (bindings.children.empty() && std::ranges::none_of(clip.curves, &controller::Curve::holds_objects)) return;
  bindings.kind = YamlNode::Kind::list;
  std::set<std::array<std::string, 3>> known;
  const auto is_new = [&](const YamlNode& binding) {
    return known.insert({binding["path"].text, binding["attribute"].text, binding["typeID"].text}).second;
  };
  const auto add = [&](const controller::Curve& curve, const controller::Asset& script) {
    if (YamlNode binding = binding_of(curve, reference_node(script)); is_new(binding))
      bindings.children.push_back(std::move(binding));
  };
  std::ranges::for_each(bindings.children, is_new);
  if (bindings.children.empty() && !clip.source.empty()) {
    Diagnostics ignored;
    const controller::Graph stored = read_graph(sources, clip.source, ignored);
    for (const controller::Curve& curve : stored.clips.at(0).curves) {
      add(curve,
          curve.script.kind == controller::Link::Kind::asset ? stored.assets[curve.script.index] : controller::Asset());
    }
  }
  YamlNode objects{YamlNode::Kind::list};
  for (const YamlNode& curve : fields["m_PPtrCurves"].children) {
    for (const YamlNode& key : curve["curve"].children) objects.children.push_back(key["value"]);
  }
  for (const controller::Curve& curve : clip.curves) {
    add(curve, file.locate(curve.script));
    for (size_t i = 0; curve.holds_objects && i < curve.keys.size(); ++i)
      objects.children.push_back(reference_node(file.locate(curve.keys[i].object)));
  }
  YamlNode& constant = fields.set("m_ClipBindingConstant", {YamlNode::Kind::map});
  constant.set("genericBindings", std::move(bindings));
  constant.set("pptrCurveMapping", std::move(objects));
}

void apply_changes(YamlNode& fields, const OutputFile& file, const controller::Clip& clip, Sources& sources) {
  const auto set = [&](std::string_view key, YamlNode value) {
    fields.find("m_AnimationClipSettings")->set(key, std::move(value));
  };
  if (clip.looping) set("m_LoopTime", {.text = std::to_string(flag(*clip.looping))});
  if (clip.additive_reference != controller::Link())
    set("m_AdditiveReferencePoseClip", reference_node(file.locate(clip.additive_reference)));
  if (!clip.curves.empty() || !clip.events.empty()) {
    // The length changes only if the last key does. A sprite clip, for one, lasts a frame longer than its keys.
    const double old_end = clip.source.empty() ? 0 : last_time(fields);
    if (!clip.source.empty() && !clip.curves.empty()) remove_replaced_curves(fields, clip);
    const double new_end = std::max(clip.source.empty() ? 0 : last_time(fields), natural_length(clip));
    if (new_end != old_end || old_end == 0) set("m_StopTime", {.text = number(new_end)});
    update_bindings(fields, file, clip, sources);
  }
  for (const controller::ClipSetting& setting : controller::clip_settings()) {
    const auto value = clip.settings.find(setting.key);
    if (value != clip.settings.end())
      (setting.is_nested ? *fields.find("m_AnimationClipSettings") : fields).set(setting.key, number(value->second));
  }
}

}  // namespace

void put_clip(OutputFile& file, const controller::Clip& clip, FileId id, std::string_view name, Sources& sources) {
  AssetObject object = clip.source.empty() ? empty_clip() : read_clip(clip, sources);
  redirect_references(object.fields, std::to_string(object.id), id);
  object.fields.set("m_Name", std::string(name));
  apply_changes(object.fields, file, clip, sources);

  const std::map<std::string_view, std::string> added = list_items(file, clip);
  for (const auto& [key, items] : added) {
    if (object.fields[key].kind != YamlNode::Kind::list) object.fields.set(key, {YamlNode::Kind::list});
  }
  std::string& out = file.objects[id];
  put(out, "--- !u!74 &{}\nAnimationClip:\n", id);
  for (const YamlNode& field : object.fields.children) {
    const auto items = added.find(field.key);
    if (items == added.end()) {
      put_entry(out, field, 2);
      continue;
    }
    put(out, "  {}:\n", field.key);
    for (const YamlNode& item : field.children) put_item(out, item, 2);
    out += items->second;
  }
}

void check_stored_clip(const controller::Clip& clip, Sources& sources) { read_clip(clip, sources); }

}  // namespace sinew::unity
