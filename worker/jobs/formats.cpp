#include "worker/jobs/formats.hpp"

#include <algorithm>

#include "worker/base/path.hpp"
#include "worker/formats/assimp/reader.hpp"
#include "worker/formats/bvh/reader.hpp"
#include "worker/formats/fbx/reader.hpp"
#include "worker/formats/gltf/reader.hpp"
#include "worker/formats/ms3d/reader.hpp"
#include "worker/formats/packed/clip.hpp"

namespace sinew::jobs {
namespace {

using Reader = rig::Model (*)(Sources&, const std::string&, const rig::ReadRequest&, Diagnostics&);

constexpr std::array<std::string_view, 8> k_output_extensions = {".anim", ".anim",  ".anim",  ".glb",
                                                                 ".gltf", ".tanim", ".sclip", ".json"};

Reader find_reader(std::string_view path) {
  const std::string extension = extension_of(path);
  if (extension == ".bvh") return bvh::read;
  if (extension == ".fbx") return fbx::read;
  if (extension == ".gltf" || extension == ".glb" || extension == ".vrm" || extension == ".vrma") return gltf::read;
  if (extension == ".ms3d" || extension == ".txt") return ms3d::read;
  if (extension == ".sclip") return packed::read;
  return std::ranges::count(assimp::k_extensions, extension) > 0 ? assimp::read : nullptr;
}

}  // namespace

bool is_model(std::string_view path) { return find_reader(path) != nullptr; }

bool needs_assimp(std::string_view path) { return find_reader(path) == assimp::read; }

bool is_bare_clip(std::string_view path) { return extension_of(path) == ".anim" || extension_of(path) == ".tanim"; }

bool needs_own_pattern(std::string_view path) {
  const std::string extension = extension_of(path);
  return extension == ".anim" || extension == ".tanim" || extension == ".txt" || extension == ".sclip";
}

rig::Model read_model(Sources& sources, const std::string& path, const rig::ReadRequest& request,
                      Diagnostics& warnings) {
  if (const Reader read = find_reader(path)) return read(sources, path, request, warnings);
  throw InputError("unknown-format", {path}, "this is not a kind of model that Sinew reads",
                   "the usual extensions are .fbx, .bvh, .gltf, .glb, .vrm, .ms3d and .dae");
}

std::string_view extension_for(Format format) { return k_output_extensions[static_cast<size_t>(format)]; }

bool is_conversion_output(std::string_view path) {
  return std::ranges::any_of(k_output_extensions,
                             [&](std::string_view extension) { return path.ends_with(extension); });
}

Format format_of(const std::string& source, const Options& options) {
  if (const std::optional<Format> named = options.choice<Format>("format")) return *named;
  if (!options.get<std::string>("target").empty()) return Format::generic;
  return find_reader(source) == ms3d::read ? Format::unit : Format::humanoid;
}

}  // namespace sinew::jobs
