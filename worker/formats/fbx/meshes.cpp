#include "worker/formats/fbx/meshes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/matrix.hpp>

#include "worker/formats/fbx/materials.hpp"
#include "worker/rig/sampling.hpp"

namespace sinew::fbx {
namespace {

using rig::Vec3;

struct Corner {
  size_t polygon = 0;
  size_t index = 0;  // Among all the polygons' corners.
  size_t point = 0;
};

// Normals, texture coordinates, colours or materials, which can each be stored by corner, point, polygon or mesh.
class LayerElement {
 public:
  LayerElement(const Record& element, const std::string& name, size_t width, rig::ValueBudget& budget)
      : m_width(width), m_values(element[name].array<float>(budget)) {
    const std::string_view mapping = element["MappingInformationType"].text_or_empty();
    if (mapping == "ByPolygonVertex") m_key = &Corner::index;
    if (mapping == "ByPolygon") m_key = &Corner::polygon;
    if (mapping.starts_with("ByVert")) m_key = &Corner::point;
    if (element["ReferenceInformationType"].text_or_empty() == "Direct") return;
    m_indices = element[name == "Colors" ? "ColorIndex" : name + "Index"].array<int32_t>(budget);
  }

  bool exists() const { return !m_values.empty(); }

  // Null where the file has no value, which exporters mark with an index of -1.
  const float* at(const Corner& corner) const {
    size_t slot = m_key == nullptr ? 0 : corner.*m_key;
    if (!m_indices.empty()) slot = slot < m_indices.size() ? static_cast<uint32_t>(m_indices[slot]) : m_values.size();
    return (slot + 1) * m_width <= m_values.size() ? &m_values[slot * m_width] : nullptr;
  }

 private:
  size_t m_width;
  std::vector<float> m_values;
  std::vector<int32_t> m_indices;
  size_t Corner::* m_key = nullptr;
};

class MeshReader {
 public:
  MeshReader(const Scene& scene, const Hierarchy& hierarchy, int joint, rig::ValueBudget& budget)
      : m_hierarchy(hierarchy),
        m_node(hierarchy.nodes[joint]),
        m_record(m_node.geometry->record),
        m_unit(scene.frame().unit),
        m_basis(rig::basis_of(m_node.geometric)),
        m_budget(budget),
        m_points(m_record["Vertices"].array<double>(budget)),
        m_influences(m_points.size() / 3),
        m_mesh{.joint = joint},
        m_builder(m_mesh, m_influences.size()) {}

  rig::Mesh read(const std::vector<size_t>& materials) {
    const Object* skin = m_node.geometry->child_of_kind("Deformer", "Skin");
    if (skin == nullptr) skin = m_node.object->child_of_kind("Deformer", "Skin");
    if (skin != nullptr) read_skin(*skin);
    read_polygons(materials);
    for (const ShapeSource& source : m_node.shapes) read_shape(source);
    rig::bond_loose_vertices(m_mesh);
    return std::move(m_mesh);
  }

 private:
  size_t point_at(int32_t index, const Record& list) const {
    if (index >= 0 && static_cast<size_t>(index) < m_influences.size()) return static_cast<size_t>(index);
    list.fail(fmt::format("refers to point {} of {}", index, m_influences.size()));
  }

  void read_skin(const Object& skin) {
    for (const Object* cluster : skin.children_of_kind("Deformer", "Cluster")) {
      const int joint = m_hierarchy.joint_of(cluster->child_of_kind("Model"));
      if (joint == rig::k_no_joint) continue;
      glm::dmat4 inverse_bind = read_matrix(cluster->record["Transform"], m_budget);
      inverse_bind[3] = {Vec3(inverse_bind[3]) * m_unit, 1};
      const size_t bond = rig::add_bond(m_mesh, {joint, inverse_bind});
      const Record list = cluster->record["Indexes"];
      const std::vector<int32_t> points = list.array<int32_t>(m_budget);
      const std::vector<float> weights = cluster->record["Weights"].array<float>(m_budget);
      if (weights.size() != points.size())
        cluster->record.fail(fmt::format("has {} points but {} weights", points.size(), weights.size()));
      for (size_t i = 0; i < points.size(); ++i) m_influences[point_at(points[i], list)].add(bond, weights[i]);
    }
  }

  void read_polygons(const std::vector<size_t>& materials) {
    const LayerElement normals(m_record["LayerElementNormal"], "Normals", 3, m_budget);
    const LayerElement uvs(m_record["LayerElementUV"], "UV", 2, m_budget);
    const LayerElement colours(m_record["LayerElementColor"], "Colors", 4, m_budget);
    const LayerElement slots(m_record["LayerElementMaterial"], "Materials", 1, m_budget);
    m_mesh.has_normals = normals.exists();
    m_mesh.has_uvs = uvs.exists();
    m_mesh.has_colours = colours.exists();
    const glm::dmat3 cofactors(glm::cross(m_basis[1], m_basis[2]), glm::cross(m_basis[2], m_basis[0]),
                               glm::cross(m_basis[0], m_basis[1]));
    const bool is_reflected = glm::determinant(m_basis) < 0;

    const Record list = m_record["PolygonVertexIndex"];
    const std::vector<int32_t> indices = list.array<int32_t>(m_budget);
    m_budget.spend(10 * indices.size());
    std::vector<uint32_t> polygon;
    for (Corner corner; corner.index < indices.size(); ++corner.index) {
      const bool is_last = indices[corner.index] < 0;  // A polygon's last corner has its bits flipped.
      corner.point = point_at(is_last ? ~indices[corner.index] : indices[corner.index], list);
      const double* p = &m_points[3 * corner.point];
      rig::Vertex vertex{.position = (m_node.geometric.translation + m_basis * Vec3(p[0], p[1], p[2])) * m_unit,
                         .influences = m_influences[corner.point]};
      if (const float* n = normals.at(corner))
        vertex.normal = rig::unit(cofactors * Vec3(n[0], n[1], n[2])) * (is_reflected ? -1.0 : 1.0);
      if (const float* uv = uvs.at(corner)) vertex.uv = {uv[0], 1 - uv[1]};
      if (const float* c = colours.at(corner)) vertex.colour = {c[0], c[1], c[2], c[3]};
      polygon.push_back(m_builder.add_corner(corner.point, vertex));
      if (!is_last) continue;

      const float* slot = slots.at(corner);
      const bool is_listed = slot != nullptr && *slot >= 0 && *slot < static_cast<float>(materials.size());
      if (is_reflected) std::ranges::reverse(polygon);
      m_builder.add_polygon(
          materials.empty() ? std::nullopt : std::optional(materials[is_listed ? static_cast<size_t>(*slot) : 0]),
          polygon);
      polygon.clear();
      ++corner.polygon;
    }
  }

  void read_shape(const ShapeSource& source) {
    const Record list = source.offsets["Indexes"];
    const std::vector<int32_t> points = list.array<int32_t>(m_budget);
    const std::vector<double> numbers = source.offsets["Vertices"].array<double>(m_budget);
    if (numbers.size() != 3 * points.size())
      source.offsets.fail(fmt::format("has {} points but {} numbers", points.size(), numbers.size()));
    std::vector<std::pair<size_t, glm::vec3>> offsets;
    for (size_t i = 0; i < points.size(); ++i) {
      offsets.emplace_back(point_at(points[i], list),
                           m_basis * Vec3(numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]) * m_unit);
    }
    m_mesh.shapes.push_back(m_builder.make_shape(offsets));
    m_mesh.shapes.back().rest_weight = source.rest_percent / 100;
    m_budget.spend(4 * m_mesh.shapes.back().vertices.size());
  }

  const Hierarchy& m_hierarchy;
  const Node& m_node;
  Record m_record;
  double m_unit;
  glm::dmat3 m_basis;
  rig::ValueBudget& m_budget;
  std::vector<double> m_points;
  std::vector<rig::Influences> m_influences;  // Of each point.
  rig::Mesh m_mesh;
  rig::MeshBuilder m_builder;
};

}  // namespace

void read_meshes(const Scene& scene, const Hierarchy& hierarchy, image::Textures& textures, rig::ValueBudget& budget,
                 rig::Appearance& appearance) {
  std::unordered_map<const Object*, size_t> known;
  for (int joint = 0; joint < std::ssize(hierarchy.nodes); ++joint) {
    const Node& node = hierarchy.nodes[joint];
    if (node.geometry == nullptr) continue;
    std::vector<size_t> materials;
    for (const Object* material : node.object->children_of_kind("Material")) {
      const auto [entry, is_new] = known.try_emplace(material, appearance.materials.size());
      if (is_new) appearance.materials.push_back(read_material(scene, *material, *node.object, textures));
      materials.push_back(entry->second);
    }
    appearance.meshes.push_back(MeshReader(scene, hierarchy, joint, budget).read(materials));
  }
}

}  // namespace sinew::fbx
