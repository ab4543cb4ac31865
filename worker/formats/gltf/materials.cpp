#include "worker/formats/gltf/materials.hpp"

namespace sinew::gltf {

std::vector<rig::Material> read_materials(const Document& document, Accessors& accessors, image::Textures& textures) {
  const std::vector<Json> all_textures = document.root().list("textures");
  const std::vector<Json> images = document.root().list("images");
  std::map<size_t, std::optional<size_t>> added;
  const auto add_image = [&](const Json& use) -> std::optional<size_t> {
    const std::optional<Json> source = use["index"].pick(all_textures).find("source");
    if (!source) return std::nullopt;
    const Json& image = source->pick(images);
    const auto [entry, is_new] = added.try_emplace(source->size());
    if (!is_new) return entry->second;
    const std::optional<Json> uri = image.find("uri");
    if (!uri) return entry->second = textures.add(image.place(), accessors.view_bytes(image["bufferView"]));
    return entry->second = is_data_uri(*uri) ? textures.add(image.place(), decode_data_uri(*uri))
                                             : textures.add(percent_decode(uri->text()));
  };

  std::vector<rig::Material> materials;
  for (const Json& source : document.root().list("materials")) {
    const std::string_view alpha = source.text_or("alphaMode", "OPAQUE");
    rig::Material& material = materials.emplace_back(rig::Material{
        .name = std::string(source.text_or("name", "")),
        .metal = 1,
        .alpha_mode = alpha == "BLEND" ? rig::AlphaMode::blend
                                       : (alpha == "MASK" ? rig::AlphaMode::mask : rig::AlphaMode::opaque),
        .alpha_cutoff = source.number_or("alphaCutoff", 0.5),
        .is_double_sided = source.flag("doubleSided"),
        .is_unlit = source.dig({"extensions", "KHR_materials_unlit"}).has_value()});
    if (std::array<double, 3> c{}; source.numbers("emissiveFactor", c)) material.emission = {c[0], c[1], c[2]};
    const std::optional<Json> surface = source.find("pbrMetallicRoughness");
    if (surface) {
      if (std::array<double, 4> c{}; surface->numbers("baseColorFactor", c)) material.colour = {c[0], c[1], c[2], c[3]};
      material.metal = surface->number_or("metallicFactor", 1);
      material.roughness = surface->number_or("roughnessFactor", 1);
    }
    for (size_t slot = 0; slot < rig::k_texture_slots; ++slot) {
      const std::optional<Json> use = (slot < 2 && surface ? *surface : source).find(k_texture_keys[slot]);
      if (use) material.images[slot] = add_image(*use);
    }
  }
  return materials;
}

}  // namespace sinew::gltf
