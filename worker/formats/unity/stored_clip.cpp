#include "worker/formats/unity/stored_clip.hpp"

#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "worker/base/text.hpp"
#include "worker/formats/unity/clip_text.hpp"
#include "worker/formats/unity/yaml_reader.hpp"

namespace sinew::unity {
namespace {

double to_number(const YamlNode& node) {
  double value = 0;
  std::from_chars(node.text.data(), node.text.data() + node.text.size(), value);
  return value;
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

void set_field(YamlNode& map, std::string_view key, std::string text) {
  YamlNode* field = map.find(key);
  (field != nullptr ? *field : map.children.emplace_back()) = {.key = std::string(key), .text = std::move(text)};
}

void remove_replaced_curves(YamlNode& fields, const controller::Clip& clip) {
  std::set<std::tuple<std::string, std::string, std::string>> replaced;
  for (const controller::Curve& curve : clip.curves) {
    replaced.emplace(curve.path, curve.property, std::to_string(static_cast<int>(class_of(curve))));
  }
  for (const char* key : {"m_FloatCurves", "m_EditorCurves"}) {
    if (YamlNode* list = fields.find(key)) {
      std::erase_if(list->children, [&](const YamlNode& curve) {
        return replaced.contains({curve["path"].text, curve["attribute"].text, curve["classID"].text});
      });
    }
  }
}

// Only the lists of keys have a `time`, apart from the events, which also count towards a clip's length.
double last_time(const YamlNode& node) {
  double last = node.key == "time" ? to_number(node) : 0;
  for (const YamlNode& child : node.children) last = std::max(last, last_time(child));
  return last;
}

std::string checksum(std::string_view text) {
  return std::to_string(crc32_z(0, reinterpret_cast<const unsigned char*>(text.data()), text.size()));
}

// A binding cache that the file has is kept complete, since object curves need theirs.
void add_bindings(YamlNode& fields, const controller::Clip& clip) {
  YamlNode* constant = fields.find("m_ClipBindingConstant");
  YamlNode* bindings = constant != nullptr ? constant->find("genericBindings") : nullptr;
  if (bindings == nullptr || bindings->children.empty()) return;
  for (const controller::Curve& curve : clip.curves) {
    const bool is_shape = class_of(curve) == ClassId::skinned_mesh_renderer;
    const std::string path = checksum(curve.path);
    const std::string attribute =
        checksum(is_shape ? curve.property.substr(curve.property.find('.') + 1) : curve.property);
    const auto is_same = [&](const YamlNode& b) { return b["path"].text == path && b["attribute"].text == attribute; };
    if (std::ranges::any_of(bindings->children, is_same)) continue;

    YamlNode binding{.kind = YamlNode::Kind::map};
    set_field(binding, "serializedVersion", "2");
    set_field(binding, "path", path);
    set_field(binding, "attribute", attribute);
    set_field(binding.children.emplace_back(YamlNode{.kind = YamlNode::Kind::map, .is_flow = true, .key = "script"}),
              "fileID", "0");
    set_field(binding, "typeID", std::to_string(static_cast<int>(class_of(curve))));
    set_field(binding, "customType", is_shape ? "20" : "0");
    set_field(binding, "isPPtrCurve", "0");
    bindings->children.push_back(std::move(binding));
  }
}

void apply_changes(YamlNode& fields, const controller::Clip& clip) {
  YamlNode& settings = *fields.find("m_AnimationClipSettings");
  if (clip.looping) set_field(settings, "m_LoopTime", std::to_string(flag(*clip.looping)));
  if (clip.curves.empty()) return;

  // The length changes only if the last key does. A sprite clip, for one, lasts a frame longer than its keys.
  const double old_end = last_time(fields);
  remove_replaced_curves(fields, clip);
  const double new_end = std::max(last_time(fields), duration_of(clip));
  if (new_end != old_end || old_end == 0) set_field(settings, "m_StopTime", number(new_end));
  add_bindings(fields, clip);
}

}  // namespace

void put_stored_clip(std::string& out, const controller::Clip& clip, FileId id, std::string_view name,
                     Sources& sources) {
  AssetObject object = read_clip(clip, sources);
  const bool has_editor_curves = !object.fields["m_EditorCurves"].children.empty();
  redirect_references(object.fields, std::to_string(object.id), id);
  set_field(object.fields, "m_Name", std::string(name));
  apply_changes(object.fields, clip);

  put(out, "--- !u!74 &{}\nAnimationClip:\n", id);
  for (const YamlNode& field : object.fields.children) {
    const bool takes_curves = field.key == "m_FloatCurves" || (field.key == "m_EditorCurves" && has_editor_curves);
    if (!takes_curves || clip.curves.empty()) {
      put_entry(out, field, 2);
      continue;
    }
    put(out, "  {}:\n", field.key);
    for (const YamlNode& curve : field.children) put_item(out, curve, 2);
    for (const controller::Curve& curve : clip.curves) put_curve(out, curve);
  }
}

}  // namespace sinew::unity
