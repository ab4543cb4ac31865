#include "worker/rig/mesh.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

namespace sinew::rig {
namespace {

// A fan covers a polygon with one dent exactly if it starts at the dent.
size_t sharpest_dent(const Mesh& mesh, const std::vector<uint32_t>& corners) {
  const auto at = [&](size_t i) { return mesh.vertices[corners[i % corners.size()]].position; };
  glm::vec3 normal(0);
  for (size_t i = 1; i + 1 < corners.size(); ++i) normal += glm::cross(at(i) - at(0), at(i + 1) - at(0));
  size_t dent = 0;
  float deepest = 0;
  for (size_t i = 0; i < corners.size(); ++i) {
    const float turn = glm::dot(glm::cross(at(i + 1) - at(i), at(i + 2) - at(i + 1)), normal);
    if (turn >= deepest) continue;
    deepest = turn;
    dent = i + 1;
  }
  return dent;
}

}  // namespace

void Influences::add(size_t bond, float weight) {
  if (!(weight > 0)) return;
  size_t slot = 0;
  while (slot < 3 && weights[slot] > 0 && bonds[slot] != bond) ++slot;
  if (weights[slot] > 0 && bonds[slot] == bond) weight += weights[slot];
  if (weight <= weights[slot]) return;
  for (; slot > 0 && weights[slot - 1] < weight; --slot) {
    weights[slot] = weights[slot - 1];
    bonds[slot] = bonds[slot - 1];
  }
  weights[slot] = weight;
  bonds[slot] = static_cast<uint16_t>(bond);
}

uint32_t MeshBuilder::add_corner(size_t point, const Vertex& vertex) {
  constexpr int k_most_compared = 16;  // Keeps a point that many faces meet at from taking quadratic time.
  uint32_t known = m_latest[point];
  for (int compared = 0; known != k_none && compared < k_most_compared; ++compared, known = m_previous[known]) {
    if (m_mesh.vertices[known] == vertex) return known;
  }
  m_previous.push_back(m_latest[point]);
  m_latest[point] = static_cast<uint32_t>(m_mesh.vertices.size());
  m_mesh.vertices.push_back(vertex);
  return m_latest[point];
}

void MeshBuilder::add_polygon(std::optional<size_t> material, const std::vector<uint32_t>& corners) {
  const size_t count = corners.size();
  if (count < 3) return;
  auto part = std::ranges::find(m_mesh.parts, material, &MeshPart::material);
  if (part == m_mesh.parts.end()) part = m_mesh.parts.insert(part, {material});
  const size_t apex = count > 3 ? sharpest_dent(m_mesh, corners) : 0;
  for (size_t i = 1; i + 1 < count; ++i) {
    for (const size_t corner : {apex, apex + i, apex + i + 1}) part->corners.push_back(corners[corner % count]);
  }
}

BlendShape MeshBuilder::make_shape(const std::vector<std::pair<size_t, glm::vec3>>& offsets) const {
  std::vector<std::pair<uint32_t, glm::vec3>> moved;
  std::vector<bool> is_listed(m_latest.size());
  for (const auto& [point, offset] : offsets) {
    if (offset == glm::vec3(0) || is_listed[point]) continue;
    is_listed[point] = true;
    for (uint32_t vertex = m_latest[point]; vertex != k_none; vertex = m_previous[vertex]) {
      moved.emplace_back(vertex, offset);
    }
  }
  std::ranges::sort(moved, {}, [](const auto& entry) { return entry.first; });
  BlendShape shape;
  for (const auto& [vertex, offset] : moved) {
    shape.vertices.push_back(vertex);
    shape.offsets.push_back(offset);
  }
  return shape;
}

size_t add_bond(Mesh& mesh, const Bond& bond) {
  const auto index = static_cast<size_t>(std::ranges::find(mesh.skin, bond.joint, &Bond::joint) - mesh.skin.begin());
  if (index == mesh.skin.size()) mesh.skin.push_back(bond);
  return index;
}

void bond_loose_vertices(Mesh& mesh) {
  const auto is_loose = [](const Vertex& vertex) { return vertex.influences.weights[0] == 0; };
  if (mesh.skin.empty() || std::ranges::none_of(mesh.vertices, is_loose)) return;
  const size_t own = add_bond(mesh, {mesh.joint, glm::dmat4(1)});
  for (Vertex& vertex : mesh.vertices) {
    if (is_loose(vertex)) vertex.influences.add(own, 1);
  }
}

double roughness_of_shininess(double exponent) { return std::sqrt(std::sqrt(2 / (std::max(exponent, 0.0) + 2))); }

}  // namespace sinew::rig
