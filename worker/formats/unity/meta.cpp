#include "worker/formats/unity/meta.hpp"

#include <algorithm>
#include <map>

#include "worker/base/diagnostic.hpp"
#include "worker/base/path.hpp"
#include "worker/formats/unity/yaml_writer.hpp"

namespace sinew::unity {

std::string meta_text(std::string_view asset_path, std::string_view guid) {
  static const std::map<std::string, ClassId> k_classes = {{".anim", ClassId::animation_clip},
                                                           {".asset", ClassId::script},
                                                           {".controller", ClassId::animator_controller},
                                                           {".mask", ClassId::avatar_mask},
                                                           {".overridecontroller", ClassId::override_controller}};
  const auto type = k_classes.find(extension_of(asset_path));
  // Unity fills in the importer that the project has for any other kind of file.
  if (type == k_classes.end()) return fmt::format("fileFormatVersion: 2\nguid: {}\n", guid);
  return fmt::format(
      "fileFormatVersion: 2\nguid: {}\nNativeFormatImporter:\n  externalObjects: {{}}\n  mainObjectFileID: {}\n"
      "  userData: \n  assetBundleName: \n  assetBundleVariant: \n",
      guid, main_file_id(type->second));
}

std::optional<std::string> find_guid(std::string_view meta) {
  constexpr std::string_view k_key = "\nguid: ";
  const size_t key = meta.find(k_key);
  if (key == std::string_view::npos) return std::nullopt;
  meta.remove_prefix(key + k_key.size());
  const std::string_view guid = meta.substr(0, meta.find_first_not_of("0123456789abcdefABCDEF"));
  return guid.size() == 32 ? std::optional<std::string>(guid) : std::nullopt;
}

std::optional<std::string> settled_guid(std::string_view meta, const std::string& path) {
  const size_t marker = meta.starts_with("<<<<<<<") ? 0 : meta.find("\n<<<<<<<");
  if (marker == std::string_view::npos) return find_guid(meta);
  const auto line = static_cast<uint32_t>(1 + std::ranges::count(meta.substr(0, marker + 1), '\n'));
  throw InputError("merge-conflict", {path, line}, "this file holds a merge conflict",
                   "keep the side whose GUID your scenes use");
}

}  // namespace sinew::unity
