#include "worker/formats/gltf/appearance_writer.hpp"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "worker/formats/gltf/materials.hpp"

namespace sinew::gltf {
namespace {

template <int N>
std::vector<float> as_fractions(const glm::vec<N, float>& colour) {
  const glm::vec<N, float> clamped = glm::clamp(colour, 0.0F, 1.0F);
  return {glm::value_ptr(clamped), glm::value_ptr(clamped) + N};
}

void add_material(const rig::Material& material, Builder& builder) {
  JsonOut out = {{"name", material.name},
                 {"pbrMetallicRoughness",
                  {{"baseColorFactor", as_fractions(material.colour)},
                   {"metallicFactor", std::clamp(material.metal, 0.0, 1.0)},
                   {"roughnessFactor", std::clamp(material.roughness, 0.0, 1.0)}}}};
  if (material.emission != glm::vec3(0)) out["emissiveFactor"] = as_fractions(material.emission);
  if (material.is_double_sided) out["doubleSided"] = true;
  if (material.alpha_mode == rig::AlphaMode::blend) out["alphaMode"] = "BLEND";
  if (material.alpha_mode == rig::AlphaMode::mask)
    out.update({{"alphaMode", "MASK"}, {"alphaCutoff", std::max(material.alpha_cutoff, 0.0)}});
  if (!material.comment.empty()) out["extras"]["comment"] = material.comment;
  if (material.is_unlit) {
    out["extensions"]["KHR_materials_unlit"] = JsonOut::object();
    builder.root["extensionsUsed"] = {"KHR_materials_unlit"};
  }
  for (size_t slot = 0; slot < rig::k_texture_slots; ++slot) {
    if (material.images[slot])
      (slot < 2 ? out["pbrMetallicRoughness"] : out)[k_texture_keys[slot]]["index"] = *material.images[slot];
  }
  builder.add("materials", std::move(out));
}

template <typename Number, typename Pick>
std::vector<Number> gather(const rig::Mesh& mesh, Pick pick) {
  std::vector<Number> numbers;
  numbers.reserve(4 * mesh.vertices.size());
  for (const rig::Vertex& vertex : mesh.vertices) {
    const auto value = pick(vertex);
    for (int c = 0; c < static_cast<int>(sizeof(value) / sizeof(Number)); ++c) numbers.push_back(value[c]);
  }
  return numbers;
}

glm::vec4 shares_of(const rig::Vertex& vertex) {
  const glm::dvec4 weights = glm::make_vec4(vertex.influences.weights.data());
  return weights / (weights[0] + weights[1] + weights[2] + weights[3]);
}

JsonOut add_vertices(const rig::Mesh& mesh, bool is_textured, Builder& builder) {
  JsonOut attributes;
  const auto add = [&](const char* name, const auto& numbers) {
    attributes[name] = builder.add_accessor(numbers, numbers.size() / mesh.vertices.size(), ViewTarget::vertices);
  };
  const auto normal_of = [](const rig::Vertex& v) {
    return glm::vec3(v.normal == glm::vec3(0) ? rig::k_y_axis : rig::unit(v.normal));
  };
  const std::vector<float> positions = gather<float>(mesh, [](const rig::Vertex& v) { return v.position; });
  add("POSITION", positions);
  builder.set_bounds(attributes["POSITION"], positions, 3);
  if (mesh.has_normals) add("NORMAL", gather<float>(mesh, normal_of));
  if (mesh.has_uvs || is_textured) add("TEXCOORD_0", gather<float>(mesh, [](const rig::Vertex& v) { return v.uv; }));
  if (mesh.has_colours)
    add("COLOR_0", gather<float>(mesh, [](const rig::Vertex& v) { return glm::clamp(v.colour, 0.0F, 1.0F); }));
  if (mesh.skin.empty()) return attributes;
  add("JOINTS_0", gather<uint16_t>(mesh, [](const rig::Vertex& v) { return v.influences.bonds; }));
  add("WEIGHTS_0", gather<float>(mesh, shares_of));
  return attributes;
}

size_t add_shape(const rig::BlendShape& shape, size_t vertex_count, Builder& builder) {
  JsonOut accessor = {{"componentType", 5126}, {"count", vertex_count}, {"type", "VEC3"}};
  if (!shape.vertices.empty()) {
    accessor["sparse"] = {
        {"count", shape.vertices.size()},
        {"indices", {{"bufferView", builder.add_view(Builder::bytes_of(shape.vertices))}, {"componentType", 5125}}},
        {"values", {{"bufferView", builder.add_view(Builder::bytes_of(shape.offsets))}}}};
  }
  std::vector<float> offsets(shape.vertices.size() < vertex_count ? 3 : 0);
  for (const glm::vec3& offset : shape.offsets) offsets.insert(offsets.end(), {offset.x, offset.y, offset.z});
  const size_t index = builder.add("accessors", std::move(accessor));
  builder.set_bounds(index, offsets, 3);
  return index;
}

size_t add_corners(const std::vector<uint32_t>& corners, size_t vertex_count, Builder& builder) {
  if (vertex_count > UINT16_MAX) return builder.add_accessor(corners, 1, ViewTarget::indices);
  return builder.add_accessor(std::vector<uint16_t>(corners.begin(), corners.end()), 1, ViewTarget::indices);
}

size_t add_mesh(const rig::Mesh& mesh, const rig::Joint& joint, const rig::Appearance& appearance, Builder& builder) {
  const bool is_textured = std::ranges::any_of(mesh.parts, [&](const rig::MeshPart& part) {
    return part.material && std::ranges::any_of(appearance.materials[*part.material].images,
                                                [](const auto& image) { return image.has_value(); });
  });
  JsonOut out = {{"name", joint.name}};
  JsonOut shared = {{"attributes", add_vertices(mesh, is_textured, builder)}};
  for (const rig::BlendShape& shape : mesh.shapes) {
    shared["targets"].push_back({{"POSITION", add_shape(shape, mesh.vertices.size(), builder)}});
    out["weights"].push_back(shape.rest_weight);
  }
  if (!mesh.shapes.empty()) out["extras"]["targetNames"] = joint.blend_shapes;
  for (const auto& [material, corners] : mesh.parts) {
    if (corners.empty()) continue;
    JsonOut primitive = shared;
    primitive["indices"] = add_corners(corners, mesh.vertices.size(), builder);
    if (material) primitive["material"] = *material;
    out["primitives"].push_back(std::move(primitive));
  }
  return builder.add("meshes", std::move(out));
}

}  // namespace

void add_appearance(const rig::Skeleton& skeleton, const rig::Appearance& appearance, Builder& builder) {
  for (const std::string& file : appearance.images) {
    builder.add("textures", {{"source", builder.add("images", {{"bufferView", builder.add_view(file)},
                                                               {"mimeType", image::media_type(file)}})}});
  }
  for (const rig::Material& material : appearance.materials) add_material(material, builder);

  std::map<std::pair<std::vector<int>, std::vector<float>>, size_t> skins;
  for (const rig::Mesh& mesh : appearance.meshes) {
    if (std::ranges::all_of(mesh.parts, [](const rig::MeshPart& part) { return part.corners.empty(); })) continue;
    const size_t index = add_mesh(mesh, skeleton[mesh.joint], appearance, builder);
    builder.root["nodes"][mesh.joint]["mesh"] = index;
    if (mesh.skin.empty()) continue;

    std::vector<int> joints;
    std::vector<float> matrices;
    for (const auto& [joint, matrix] : mesh.skin) {
      joints.push_back(joint);
      for (int column = 0; column < 4; ++column) {
        const glm::vec3 own = matrix[column];
        matrices.insert(matrices.end(), {own.x, own.y, own.z, column == 3 ? 1.0F : 0.0F});
      }
    }
    const auto [skin, is_new] = skins.try_emplace({joints, matrices}, skins.size());
    if (is_new) builder.add("skins", {{"joints", joints}, {"inverseBindMatrices", builder.add_accessor(matrices, 16)}});
    builder.root["nodes"][mesh.joint]["skin"] = skin->second;
  }
}

}  // namespace sinew::gltf
