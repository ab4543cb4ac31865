#pragma once

#include "worker/formats/gltf/accessors.hpp"
#include "worker/formats/image/textures.hpp"

namespace sinew::gltf {

// In the order of rig::TextureSlot. The first two lie within `pbrMetallicRoughness`.
inline constexpr std::array<std::string_view, rig::k_texture_slots> k_texture_keys = {
    "baseColorTexture", "metallicRoughnessTexture", "normalTexture", "occlusionTexture", "emissiveTexture"};

std::vector<rig::Material> read_materials(const Document& document, Accessors& accessors, image::Textures& textures);

}  // namespace sinew::gltf
