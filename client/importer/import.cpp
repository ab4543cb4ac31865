#include "client/importer/import.hpp"

#include <assimp/MemoryIOWrapper.h>
#include <assimp/postprocess.h>

#include <assimp/Importer.hpp>
#include <stdexcept>

#include "client/importer/scene.hpp"
#include "worker/base/path.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::importer {
namespace {

class SourceSystem final : public Assimp::IOSystem {
 public:
  explicit SourceSystem(Sources& sources) : m_sources(sources) {}

  bool Exists(const char* name) const override { return find(name) != nullptr; }
  char getOsSeparator() const override { return '/'; }
  void Close(Assimp::IOStream* stream) override { delete stream; }

  Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
    const std::string* bytes = find(name);
    return bytes == nullptr
               ? nullptr
               : new Assimp::MemoryIOStream(reinterpret_cast<const uint8_t*>(bytes->data()), bytes->size());
  }

 private:
  const std::string* find(const char* name) const {
    const auto [entry, is_new] = m_files.try_emplace(name);
    if (const std::optional<std::string> path = resolve_path("", name); is_new && path)
      entry->second = m_sources.read(*path, rig::k_largest_file);
    return entry->second ? &*entry->second : nullptr;
  }

  Sources& m_sources;
  mutable std::map<std::string, std::optional<std::string>> m_files;
};

}  // namespace

rig::Model import_model(Sources& sources, const std::string& path, const rig::ReadRequest& request,
                        Diagnostics& warnings) {
  Assimp::Importer importer;
  importer.SetIOHandler(new SourceSystem(sources));
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
  const aiScene* scene =
      importer.ReadFile(path, aiProcess_Triangulate | aiProcess_FlipUVs |
                                  (request.appearance ? unsigned{aiProcess_JoinIdenticalVertices} : 0U));
  if (scene == nullptr || scene->mRootNode == nullptr) throw std::runtime_error(importer.GetErrorString());
  rig::Model model;
  image::Textures textures(sources, path, model.appearance, warnings);
  convert_scene(*scene, path, request.appearance ? &textures : nullptr, model);
  return model;
}

}  // namespace sinew::importer
