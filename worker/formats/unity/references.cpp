#include "worker/formats/unity/references.hpp"

#include <xxhash.h>

#include <algorithm>
#include <charconv>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/unity/meta.hpp"

namespace sinew::unity {
namespace {

FileId to_id(std::string_view text) {
  FileId id = 0;
  std::from_chars(text.begin(), text.end(), id);
  return id;
}

bool is_one_of(const std::string& extension, std::initializer_list<std::string_view> list) {
  return std::ranges::count(list, extension) > 0;
}

bool is_native(const std::string& extension) {
  return is_one_of(extension, {".anim", ".asset", ".controller", ".mask", ".mat", ".overridecontroller",
                               ".physicmaterial", ".rendertexture"});
}

// 0 if the kind of file has none that can be known.
FileId main_id(Sources& sources, const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".anim") return main_file_id(ClassId::animation_clip);
  if (extension == ".controller") return main_file_id(ClassId::animator_controller);
  if (extension == ".mat") return 2100000;
  if (extension == ".cs") return 11500000;
  if (is_one_of(extension, {".bmp", ".exr", ".gif", ".jpeg", ".jpg", ".png", ".psd", ".tga", ".tif", ".tiff"}))
    return 2800000;
  if (is_one_of(extension, {".aif", ".aiff", ".flac", ".mp3", ".ogg", ".wav"})) return 8300000;
  if (!is_native(extension)) return 0;
  const std::vector<AssetObject> objects = read_asset(sources.read_required(path, k_largest_asset), path);
  const auto main = std::ranges::find_if(
      objects, [](const AssetObject& object) { return object.id == FileId{object.class_id} * 100'000; });
  return main != objects.end() ? main->id : (objects.size() == 1 ? objects[0].id : 0);
}

FileId hashed_id(const std::string& clip) {
  const std::string text = "Type:AnimationClip->" + clip + "0";
  return static_cast<FileId>(XXH64(text.data(), text.size(), 0));
}

}  // namespace

std::optional<controller::Asset> read_reference(const YamlNode& node) {
  const FileId id = to_id(node["fileID"].text);
  if (id == 0 || !controller::is_guid(node["guid"].text)) return std::nullopt;
  return controller::Asset{node["guid"].text, id, static_cast<int>(to_id(node["type"].text))};
}

YamlNode reference_node(const controller::Asset& asset) {
  YamlNode node{.kind = YamlNode::Kind::map, .is_flow = true};
  node.set("fileID", std::to_string(asset.file_id));
  if (asset.guid.empty()) return node;
  node.set("guid", asset.guid);
  node.set("type", std::to_string(asset.type));
  return node;
}

std::string reference_text(const controller::Asset& asset) {
  return asset.guid.empty() ? fmt::format("{{fileID: {}}}", asset.file_id)
                            : fmt::format("{{fileID: {}, guid: {}, type: {}}}", asset.file_id, asset.guid, asset.type);
}

std::vector<std::pair<FileId, std::string>> listed_clips(std::string_view meta, const std::string& path) {
  const YamlNode document = read_meta(meta, path);
  const YamlNode& importer = document["ModelImporter"];
  std::vector<std::pair<FileId, std::string>> clips;
  for (const YamlNode& entry : importer["internalIDToNameTable"].children) {
    if (entry["first"].has("74")) clips.emplace_back(to_id(entry["first"]["74"].text), entry["second"].text);
  }
  for (const YamlNode& entry : importer["fileIDToRecycleName"].children) {
    if (to_id(entry.key) / 100'000 == 74) clips.emplace_back(to_id(entry.key), entry.text);
  }
  for (const YamlNode& clip : importer["animations"]["clipAnimations"].children) {
    const std::string& name = clip["name"].text;
    const FileId own = to_id(clip["internalID"].text);
    if (std::ranges::count(clips, name, &std::pair<FileId, std::string>::second) == 0)
      clips.emplace_back(own != 0 ? own : hashed_id(name), name);
  }
  return clips;
}

controller::Asset find_asset(Sources& sources, const std::string& path, const AssetChoice& choice,
                             const Location& origin) {
  const auto fail = [&](std::string_view problem, std::string hint) {
    throw InputError("missing-asset", origin, fmt::format("`{}` {}", shorten(path, 200), problem), std::move(hint));
  };
  const std::optional<std::string> meta = sources.read(path + ".meta", k_largest_asset);
  if (!meta && !sources.open(path))
    fail("is not there", "the path is relative to the project's root, where sinew.toml goes");
  const std::optional<std::string> guid = meta ? settled_guid(*meta, path + ".meta") : std::nullopt;
  if (!guid) fail("has no .meta file with a GUID", "Unity makes one when it imports the file");

  controller::Asset asset{*guid,
                          0,
                          is_native(extension_of(path)) ? 2 : 3,
                          path,
                          std::string(stem_of(path)),
                          static_cast<controller::Asset::Choice>(choice.index())};
  if (const auto* name = std::get_if<std::string>(&choice)) {
    std::vector<std::string> names;
    for (const auto& [id, listed] : listed_clips(*meta, path + ".meta")) {
      if (listed == *name && asset.file_id == 0) asset.file_id = id;
      names.push_back(listed);
    }
    if (names.empty()) asset.file_id = hashed_id(*name);  // Its clips are then its takes.
    if (asset.file_id == 0)
      fail(fmt::format("has no clip `{}`", shorten(*name)), "its clips are " + list_some(names, 20));
    asset.name = *name;
  } else {
    asset.file_id = std::holds_alternative<FileId>(choice) ? std::get<FileId>(choice) : main_id(sources, path);
    if (asset.file_id == 0) fail("has no one object to refer to", "add a clip's name, or an object's file id");
  }
  return asset;
}

}  // namespace sinew::unity
