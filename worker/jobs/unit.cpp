#include "worker/jobs/unit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>
#include <nlohmann/json.hpp>

#include "worker/base/text.hpp"
#include "worker/jobs/comments.hpp"

namespace sinew::jobs {
namespace {

using Json = nlohmann::ordered_json;
using rig::Vec3;

class PartFinder {
 public:
  PartFinder(rig::Model& model, const std::string& source)
      : m_model(model),
        m_source(source),
        m_world(rig::to_world(model.skeleton, rig::rest_pose(model.skeleton))),
        m_bases(rig::world_bases(model.skeleton, rig::rest_pose(model.skeleton))) {
    for (const rig::Mesh& mesh : model.appearance.meshes) m_chunk_of_mesh[name_of(mesh)];
  }

  UnitParts find(std::string_view comment, const Options& options) {
    for (const Fields& fields : settings_in_comment(comment)) read_model_setting(fields, options.get<double>("scale"));
    Box marked;
    std::erase_if(m_model.appearance.meshes, [&](const rig::Mesh& mesh) { return read_mesh_settings(mesh, marked); });
    for (const auto& [mesh, chunk] : options.get<NameTable>("chunks")) assign(mesh, chunk);
    if (options.has("bounds")) set_box(options.get<NumberList>("bounds"), options.get<double>("scale"));

    UnitParts parts;
    Box whole;
    for (const rig::Mesh& mesh : m_model.appearance.meshes) {
      add_to_box(mesh, whole);
      if (const std::string& chunk = m_chunk_of_mesh[name_of(mesh)]; !chunk.empty())
        parts.chunks[chunk].push_back(name_of(mesh));
    }
    const auto has_points = [](const Box& box) { return box.least.x <= box.most.x; };
    parts.selection =
        m_stated.value_or(has_points(marked) ? marked : (has_points(whole) ? whole : Box{Vec3(0), Vec3(0)}));
    return parts;
  }

 private:
  const std::string& name_of(const rig::Mesh& mesh) const { return m_model.skeleton[mesh.joint].name; }

  void assign(const std::string& mesh, const std::string& chunk) {
    if (const auto entry = m_chunk_of_mesh.find(mesh); entry != m_chunk_of_mesh.end())
      return static_cast<void>(entry->second = chunk);
    std::vector<std::string> names;
    for (const auto& [name, unused] : m_chunk_of_mesh) names.push_back(name);
    const std::string typo = did_you_mean(mesh, names);
    throw InputError("unit", {m_source},
                     fmt::format("`{}`, put in the chunk `{}`, is not a mesh", shorten(mesh), shorten(chunk)),
                     typo.empty() ? "the meshes are " + list_some(names, 20) : typo);
  }

  void set_box(const NumberList& n, double scale) {
    m_stated = {Vec3(n[0], n[1], n[2]) * scale, Vec3(n[3], n[4], n[5]) * scale};
  }

  // `Chunk=Armour, Meshes=chest;helmet` and `Bounds=-1 0 -1 1 2 1`.
  void read_model_setting(const Fields& fields, double scale) {
    const std::string* chunk = find_field(fields, "chunk");
    const std::string* meshes =
        find_field(fields, "meshes") != nullptr ? find_field(fields, "meshes") : find_field(fields, "groups");
    for (std::string_view rest = chunk != nullptr && meshes != nullptr ? *meshes : std::string_view(); !rest.empty();) {
      assign(std::string(trim(take_until(rest, ";"))), *chunk);
    }
    const std::string* bounds = find_field(fields, "bounds");
    if (bounds == nullptr) return;
    std::string spaced = *bounds;
    std::ranges::replace_if(spaced, [](char c) { return c == ';' || c == ',' || c == '\t'; }, ' ');
    NumberList numbers;
    for (std::string_view rest = spaced; !(rest = trim(rest)).empty();)
      numbers.push_back(parse_number(take_until(rest, " ")).value_or(NAN));
    if (const auto problem = check_option(*find_option("bounds"), numbers))
      throw InputError("comment", {m_source}, "in the model's comment: " + *problem);
    set_box(numbers, scale);
  }

  // `Chunk=Armour` and `Selection=True`. Returns whether the mesh only marks the selection box.
  bool read_mesh_settings(const rig::Mesh& mesh, Box& marked) {
    bool is_marker = false;
    for (const Fields& fields : settings_in_comment(m_model.skeleton[mesh.joint].comment)) {
      if (const std::string* chunk = find_field(fields, "chunk")) assign(name_of(mesh), *chunk);
      if (const std::string* selection = find_field(fields, "selection"))
        is_marker = parse_flag(*selection).value_or(false);
    }
    if (is_marker) add_to_box(mesh, marked);
    return is_marker;
  }

  // A vertex is taken to follow its strongest joint.
  void add_to_box(const rig::Mesh& mesh, Box& box) const {
    for (const rig::Vertex& vertex : mesh.vertices) {
      const rig::Bond bond =
          mesh.skin.empty() ? rig::Bond{mesh.joint, glm::dmat4(1)} : mesh.skin[vertex.influences.bonds[0]];
      const Vec3 point =
          m_world[bond.joint].position + m_bases[bond.joint] * Vec3(bond.inverse_bind * glm::dvec4(vertex.position, 1));
      box = {glm::min(box.least, point), glm::max(box.most, point)};
    }
  }

  rig::Model& m_model;
  const std::string& m_source;
  rig::WorldPose m_world;
  std::vector<glm::dmat3> m_bases;
  NameTable m_chunk_of_mesh;
  std::optional<Box> m_stated;
};

double tidy(double value) { return std::round(value * 1e5) / 1e5 + 0.0; }
Json to_json(const Vec3& v) { return {tidy(v.x), tidy(v.y), tidy(v.z)}; }

}  // namespace

UnitParts find_unit_parts(rig::Model& model, std::string_view comment, const Options& options,
                          const std::string& source) {
  return PartFinder(model, source).find(comment, options);
}

std::string describe_unit(const std::string& name, const std::string& model_file, const rig::Model& model,
                          const UnitParts& parts, std::span<const UnitClip> clips) {
  const auto& [least, most] = parts.selection;
  Json unit = {{"version", 1},
               {"name", name},
               {"model", model_file},
               {"bounds",
                {{"min", to_json(least)},
                 {"max", to_json(most)},
                 {"center", to_json((least + most) / 2.0)},
                 {"size", to_json(most - least)}}}};
  for (const char* list : {"chunks", "meshes", "joints", "clips"}) unit[list] = Json::array();
  for (const auto& [chunk, meshes] : parts.chunks) unit["chunks"].push_back({{"name", chunk}, {"meshes", meshes}});
  for (const rig::Mesh& mesh : model.appearance.meshes)
    unit["meshes"].push_back({{"name", model.skeleton[mesh.joint].name}, {"node", mesh.joint}});
  for (const rig::Joint& joint : model.skeleton) {
    if (!joint.has_mesh) unit["joints"].push_back(joint.name);
  }
  for (size_t i = 0; i < clips.size(); ++i) {
    const rig::Clip& clip = model.clips[i];
    unit["clips"].push_back({{"name", clip.name},
                             {"file", clips[i].report.artifact},
                             {"kind", clips[i].is_humanoid ? "humanoid" : "generic"},
                             {"duration", tidy(clip.duration)},
                             {"frames", clip.frame_count},
                             {"loop", clip.playback.wrap == rig::Wrap::loop}});
  }
  return unit.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace sinew::jobs
