#include "worker/formats/gltf/meshes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>
#include <numeric>

namespace sinew::gltf {
namespace {

constexpr size_t k_most_vertices = size_t{1} << 24;  // Indices pass through floats.

class MeshReader {
 public:
  MeshReader(Accessors& accessors, rig::Mesh& mesh) : m_accessors(accessors), m_mesh(mesh) {}

  void read_skin(const Json& skin, const std::vector<int>& joint_of_node) {
    const std::vector<Json> joints = skin.list("joints");
    const std::vector<glm::dmat4> matrices = read_inverse_binds(skin, m_accessors);
    for (size_t i = 0; i < joints.size(); ++i) {
      m_bonds.push_back(rig::add_bond(m_mesh, {joint_of_node[joints[i].index(joint_of_node.size())], matrices[i]}));
    }
  }

  void read_primitive(const Json& primitive, size_t material_count) {
    const size_t mode = primitive.size_or("mode", 4);
    if (mode < 4 || !primitive["attributes"].find("POSITION")) return;  // Points and lines.
    if (const auto draco = primitive.dig({"extensions", "KHR_draco_mesh_compression"})) {
      draco->fail("is compressed with Draco, which Sinew does not read", "export the model without compression");
    }
    // Primitives often share their vertices.
    const auto [entry, is_new] = m_ranges.try_emplace(primitive["attributes"].minified(), m_mesh.vertices.size(), 0);
    if (is_new) entry->second.second = read_vertices(primitive);
    const auto [first, count] = entry->second;

    std::vector<float> indices(primitive.find("indices") ? 0 : count);
    std::iota(indices.begin(), indices.end(), 0.0F);
    if (const auto listed = primitive.find("indices")) indices = m_accessors.read(*listed, "SCALAR", 1);
    m_accessors.budget().spend(3 * indices.size());
    rig::MeshPart& part = m_mesh.parts.emplace_back();
    if (const auto material = primitive.find("material")) part.material = material->index(material_count);
    for (size_t i = 0; i + 2 < indices.size(); i += mode == 4 ? 3 : 1) {
      const size_t swap = mode == 5 ? i % 2 : 0;
      for (const float index : {indices[mode == 6 ? 0 : i], indices[i + 1 + swap], indices[i + 2 - swap]}) {
        if (index < 0 || index >= static_cast<float>(count)) primitive.fail("has an index beyond its vertices");
        part.corners.push_back(static_cast<uint32_t>(first + static_cast<size_t>(index)));
      }
    }
  }

 private:
  // Empty if there is no such attribute.
  std::vector<float> attribute(const Json& owner, std::string_view name, size_t width, size_t count) {
    const std::optional<Json> reference = owner.find(name);
    if (!reference) return {};
    std::vector<float> values = m_accessors.read(*reference, fmt::format("VEC{}", width), width);
    if (values.size() != width * count) reference->fail("has another length than the positions");
    return values;
  }

  size_t read_vertices(const Json& primitive) {
    const Json attributes = primitive["attributes"];
    const std::vector<float> positions = m_accessors.read(attributes["POSITION"], "VEC3", 3);
    const size_t count = positions.size() / 3;
    const size_t first = m_mesh.vertices.size();
    if (first + count > k_most_vertices)
      primitive.fail(fmt::format("takes its mesh past {} vertices", k_most_vertices));
    m_accessors.budget().spend(15 * count);
    const auto colour = attributes.find("COLOR_0");
    const size_t colour_width = colour && m_accessors.type_of(*colour) == "VEC3" ? 3 : 4;
    const std::vector<float> normals = attribute(attributes, "NORMAL", 3, count);
    const std::vector<float> uvs = attribute(attributes, "TEXCOORD_0", 2, count);
    const std::vector<float> colours = attribute(attributes, "COLOR_0", colour_width, count);
    m_mesh.has_normals = !normals.empty() && (first == 0 || m_mesh.has_normals);
    m_mesh.has_uvs |= !uvs.empty();
    m_mesh.has_colours |= !colours.empty();
    for (size_t i = 0; i < count; ++i) {
      rig::Vertex& vertex = m_mesh.vertices.emplace_back(rig::Vertex{glm::make_vec3(&positions[3 * i])});
      if (!normals.empty()) vertex.normal = glm::make_vec3(&normals[3 * i]);
      if (!uvs.empty()) vertex.uv = glm::make_vec2(&uvs[2 * i]);
      if (!colours.empty()) std::copy_n(&colours[colour_width * i], colour_width, glm::value_ptr(vertex.colour));
    }
    for (int set = 0; set < 4 && !m_bonds.empty(); ++set)
      read_weights(attributes, set, std::span(m_mesh.vertices).subspan(first));
    read_offsets(primitive.list("targets"), first, count);
    return count;
  }

  void read_weights(const Json& attributes, int set, std::span<rig::Vertex> vertices) {
    const std::vector<float> joints = attribute(attributes, fmt::format("JOINTS_{}", set), 4, vertices.size());
    const std::vector<float> weights = attribute(attributes, fmt::format("WEIGHTS_{}", set), 4, vertices.size());
    for (size_t i = 0; i < std::min(joints.size(), weights.size()); ++i) {
      if (weights[i] <= 0) continue;
      if (joints[i] < 0 || joints[i] >= static_cast<float>(m_bonds.size()))
        attributes.fail("has a joint beyond its skin");
      vertices[i / 4].influences.add(m_bonds[static_cast<size_t>(joints[i])], weights[i]);
    }
  }

  void read_offsets(const std::vector<Json>& targets, size_t first, size_t count) {
    for (size_t shape = 0; shape < std::min(targets.size(), m_mesh.shapes.size()); ++shape) {
      const std::vector<float> offsets = attribute(targets[shape], "POSITION", 3, count);
      for (size_t i = 0; i < offsets.size() / 3; ++i) {
        const glm::vec3 offset = glm::make_vec3(&offsets[3 * i]);
        if (offset == glm::vec3(0)) continue;
        m_mesh.shapes[shape].vertices.push_back(static_cast<uint32_t>(first + i));
        m_mesh.shapes[shape].offsets.push_back(offset);
      }
    }
  }

  Accessors& m_accessors;
  rig::Mesh& m_mesh;
  std::vector<size_t> m_bonds;  // For each of the skin's joints, some of which may repeat.
  std::map<std::string, std::pair<size_t, size_t>> m_ranges;  // The first vertex and the count, by attributes.
};

}  // namespace

std::vector<std::string> read_shape_names(const Json& node, const std::vector<Json>& meshes) {
  const std::optional<Json> reference = node.find("mesh");
  if (!reference || reference->size() >= meshes.size()) return {};
  const Json& mesh = reference->pick(meshes);
  const std::optional<Json> primitive = mesh.first_of("primitives");
  const size_t count = primitive ? primitive->list("targets").size() : 0;
  if (count == 0) return {};
  // Names are a convention, which VRM 0.x keeps on the primitives.
  const Json& holder = mesh.dig({"extras", "targetNames"}) ? mesh : *primitive;
  const std::vector<Json> listed =
      holder.dig({"extras", "targetNames"}) ? holder["extras"].list("targetNames") : std::vector<Json>();
  std::vector<std::string> names;
  for (size_t i = 0; i < count; ++i)
    names.push_back(i < listed.size() ? std::string(listed[i].text()) : std::to_string(i));
  return names;
}

void read_meshes(const Document& document, Accessors& accessors, const std::vector<int>& joint_of_node,
                 rig::Model& model) {
  const std::vector<Json> nodes = document.root().list("nodes");
  const std::vector<Json> meshes = document.root().list("meshes");
  const std::vector<Json> skins = document.root().list("skins");
  for (size_t node = 0; node < nodes.size(); ++node) {
    const std::optional<Json> reference = nodes[node].find("mesh");
    if (!reference) continue;
    const Json& source = reference->pick(meshes);
    rig::Mesh& mesh = model.appearance.meshes.emplace_back(rig::Mesh{.joint = joint_of_node[node]});
    std::vector<double> weights(model.skeleton[mesh.joint].blend_shapes.size());
    if (!nodes[node].numbers("weights", weights)) source.numbers("weights", weights);
    for (const double weight : weights) mesh.shapes.push_back({.rest_weight = weight});

    MeshReader reader(accessors, mesh);
    if (const auto skin = nodes[node].find("skin")) reader.read_skin(skin->pick(skins), joint_of_node);
    for (const Json& primitive : source.list("primitives"))
      reader.read_primitive(primitive, model.appearance.materials.size());
    rig::bond_loose_vertices(mesh);
  }
}

}  // namespace sinew::gltf
