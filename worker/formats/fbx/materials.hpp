#pragma once

#include "worker/formats/fbx/scene.hpp"
#include "worker/formats/image/textures.hpp"

namespace sinew::fbx {

// The part that Lambert and Phong materials share with glTF's. `node` is one that uses the material, since old files
// connect textures to nodes. Throws InputError.
rig::Material read_material(const Scene& scene, const Object& material, const Object& node, image::Textures& textures);

}  // namespace sinew::fbx
