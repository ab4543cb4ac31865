#pragma once

#include <array>
#include <cstdint>
#include <glm/ext/matrix_double4x4.hpp>
#include <glm/ext/vector_float2.hpp>
#include <glm/ext/vector_float3.hpp>
#include <glm/ext/vector_float4.hpp>
#include <optional>
#include <string>
#include <vector>

// What a model looks like. The conventions are glTF's: fronts are counter-clockwise, colours are linear, and texture
// coordinates run down from the top left.
namespace sinew::rig {

struct Influences {
  std::array<uint16_t, 4> bonds{};  // Indices into the mesh's skin.
  std::array<float, 4> weights{};   // Descending. Writers scale them to a sum of 1.

  // Keeps the four strongest.
  void add(size_t bond, float weight);
  bool operator==(const Influences&) const = default;
};

struct Vertex {
  glm::vec3 position{0};
  glm::vec3 normal{0};
  glm::vec2 uv{0};
  glm::vec4 colour{1};
  Influences influences;

  bool operator==(const Vertex&) const = default;
};

struct MeshPart {
  std::optional<size_t> material;
  std::vector<uint32_t> corners;  // Three vertices a triangle.
};

struct Bond {
  int joint;
  glm::dmat4 inverse_bind;  // From the mesh's space to the joint's.
};

struct BlendShape {
  std::vector<uint32_t> vertices;  // Those that move, ascending.
  std::vector<glm::vec3> offsets;
  double rest_weight = 0;
};

struct Mesh {
  int joint = 0;  // That carries it; no two meshes share one.
  std::vector<Vertex> vertices;
  std::vector<MeshPart> parts;
  std::vector<Bond> skin;          // If there is one, every vertex has an influence.
  std::vector<BlendShape> shapes;  // One for each that the joint names.
  bool has_normals = false;
  bool has_uvs = false;
  bool has_colours = false;
};

enum class TextureSlot : uint8_t { colour, metal_and_roughness, normal, occlusion, emission };
inline constexpr size_t k_texture_slots = 5;

enum class AlphaMode : uint8_t { opaque, mask, blend };

struct Material {
  std::string name;
  glm::vec4 colour{1};
  glm::vec3 emission{0};
  double metal = 0;
  double roughness = 1;
  AlphaMode alpha_mode = AlphaMode::opaque;
  double alpha_cutoff = 0.5;
  bool is_double_sided = false;
  bool is_unlit = false;
  std::array<std::optional<size_t>, k_texture_slots> images;
  std::string comment;
};

struct Appearance {
  std::vector<Mesh> meshes;
  std::vector<Material> materials;
  std::vector<std::string> images;  // PNG or JPEG files.
};

// Makes an indexed mesh from polygons whose corners carry their own normals and texture coordinates.
class MeshBuilder {
 public:
  // `point_count` is the number of positions that corners refer to.
  MeshBuilder(Mesh& mesh, size_t point_count) : m_mesh(mesh), m_latest(point_count, k_none) {}

  // Returns the vertex's index. Corners of one point that agree in everything share a vertex.
  uint32_t add_corner(size_t point, const Vertex& vertex);
  void add_polygon(std::optional<size_t> material, const std::vector<uint32_t>& corners);

  // From an offset for each of some points.
  BlendShape make_shape(const std::vector<std::pair<size_t, glm::vec3>>& offsets) const;

 private:
  static constexpr uint32_t k_none = UINT32_MAX;

  Mesh& m_mesh;
  std::vector<uint32_t> m_latest;    // The vertex last made for each point.
  std::vector<uint32_t> m_previous;  // For each vertex, the one made before it for the same point.
};

// Returns the index of the bond to that joint, adding this one if there is none yet.
size_t add_bond(Mesh& mesh, const Bond& bond);

// A skinned mesh needs an influence on every vertex. Those without one follow the mesh's own joint.
void bond_loose_vertices(Mesh& mesh);

// The roughness that looks like a Phong highlight with this exponent.
double roughness_of_shininess(double exponent);

}  // namespace sinew::rig
