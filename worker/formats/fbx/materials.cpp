#include "worker/formats/fbx/materials.hpp"

#include <algorithm>

namespace sinew::fbx {
namespace {

std::optional<size_t> read_texture(const Object* texture, image::Textures& textures) {
  if (texture != nullptr && texture->kind == "LayeredTexture") texture = texture->child_of_kind("Texture");
  if (texture == nullptr || texture->kind != "Texture") return std::nullopt;
  std::string_view name = texture->record["RelativeFilename"].text_or_empty();
  if (name.empty()) name = texture->record["FileName"].text_or_empty();
  if (name.empty()) return std::nullopt;
  const Object* video = texture->child_of_kind("Video");
  return textures.add(decode_text(name, texture->record.is_binary()),
                      video == nullptr ? "" : video->record["Content"].content());
}

}  // namespace

rig::Material read_material(const Scene& scene, const Object& material, const Object& node, image::Textures& textures) {
  const auto connected = [&](std::string_view property) {
    const auto link = std::ranges::find(material.children, property, &Connection::property);
    return link == material.children.end() ? nullptr : link->other;
  };
  const Properties properties = scene.properties(material);
  const rig::Vec3 clear =
      properties.vector("TransparentColor", rig::Vec3(0)) * properties.number("TransparencyFactor", 0);
  const double opacity = properties.number("Opacity", 1 - (clear.r + clear.g + clear.b) / 3);
  rig::Material result{
      .name = material.name(),
      .colour = {properties.vector("DiffuseColor", rig::Vec3(0.8)), opacity},
      .emission = properties.vector("EmissiveColor", rig::Vec3(0)) * properties.number("EmissiveFactor", 1),
      .roughness = rig::roughness_of_shininess(properties.number("ShininessExponent", 0))};

  const Object* colour = connected("DiffuseColor");
  if (colour == nullptr) colour = node.child_of_kind("Texture");
  const auto slot = [&](rig::TextureSlot which) -> auto& { return result.images[static_cast<size_t>(which)]; };
  slot(rig::TextureSlot::colour) = read_texture(colour, textures);
  slot(rig::TextureSlot::normal) = read_texture(connected("NormalMap"), textures);
  slot(rig::TextureSlot::emission) = read_texture(connected("EmissiveColor"), textures);
  // A texture stands in for its colour, where glTF's multiplies it.
  if (slot(rig::TextureSlot::colour)) result.colour = {1, 1, 1, opacity};
  if (slot(rig::TextureSlot::emission)) result.emission = glm::vec3(1);
  if (opacity < 1 || connected("TransparentColor") != nullptr) result.alpha_mode = rig::AlphaMode::blend;
  return result;
}

}  // namespace sinew::fbx
