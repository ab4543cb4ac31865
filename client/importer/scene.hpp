#pragma once

#include <assimp/scene.h>

#include "worker/formats/image/textures.hpp"
#include "worker/rig/model.hpp"

namespace sinew::importer {

// Without `textures`, materials are left out. Meshes never are, because their skins hold the bind pose.
void convert_scene(const aiScene& scene, const std::string& path, image::Textures* textures, rig::Model& model);

}  // namespace sinew::importer
