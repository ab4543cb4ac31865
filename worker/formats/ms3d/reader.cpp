#include "worker/formats/ms3d/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <map>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/image/textures.hpp"
#include "worker/formats/ms3d/file.hpp"
#include "worker/rig/euler.hpp"
#include "worker/rig/limits.hpp"
#include "worker/rig/pose.hpp"
#include "worker/rig/sampling.hpp"

namespace sinew::ms3d {
namespace {

rig::Quat rotation_of(const rig::Vec3& radians) { return rig::from_euler(glm::degrees(radians), rig::k_xyz); }

// Returns the skeleton's joint for each of the file's.
std::vector<int> add_joints(const File& file, const std::string& path, rig::Skeleton& skeleton) {
  std::map<std::string_view, int> numbers;
  for (int i = 0; i < std::ssize(file.joints); ++i) numbers.emplace(file.joints[i].name, i);
  std::vector<int> parents;
  for (const Joint& joint : file.joints) {
    if (!joint.parent.empty() && !numbers.contains(joint.parent)) {
      throw InputError(
          "ms3d-invalid", joint.origin,
          fmt::format("the parent of `{}` is `{}`, which is not a joint", shorten(joint.name), shorten(joint.parent)));
    }
    parents.push_back(joint.parent.empty() ? rig::k_no_joint : numbers[joint.parent]);
  }

  std::vector<int> joints(file.joints.size(), rig::k_no_joint);
  for (const size_t i : rig::order_parents_first(parents, {path})) {
    const Joint& own = file.joints[i];
    joints[i] = static_cast<int>(skeleton.size());
    skeleton.push_back({.name = valid_utf8(own.name),
                        .parent = parents[i] == rig::k_no_joint ? rig::k_no_joint : joints[parents[i]],
                        .rest = {own.position, rotation_of(own.angles)},
                        .comment = valid_utf8(own.comment)});
  }
  if (const auto lost = std::ranges::find(joints, rig::k_no_joint); lost != joints.end()) {
    const Joint& joint = file.joints[lost - joints.begin()];
    throw InputError("ms3d-invalid", joint.origin,
                     fmt::format("`{}` is in or below a cycle of joints", shorten(joint.name)));
  }
  return joints;
}

template <typename Convert>
rig::Channel to_channel(const std::vector<Key>& keys, double start, Convert convert) {
  if (keys.empty()) return {};
  rig::Channel channel;
  auto times = std::make_shared<std::vector<double>>();
  for (const Key& key : keys) {
    times->push_back(times->empty() ? key.time - start : std::max(key.time - start, times->back() + 1e-9));
    rig::add_key(channel.values, convert(key.value));
  }
  channel.times = std::move(times);
  return channel;
}

void add_clip(const File& file, const std::vector<int>& joints, const std::string& path, rig::Model& model) {
  double first = INFINITY;
  double last = 0;
  for (const Joint& joint : file.joints) {
    for (const std::vector<Key>* keys : {&joint.position_keys, &joint.angle_keys}) {
      if (keys->empty()) continue;
      first = std::min(first, std::round(keys->front().time * file.frame_rate));
      last = std::max(last, std::round(keys->back().time * file.frame_rate));
    }
  }
  if (first > last) return;

  const double start = first / file.frame_rate;
  rig::Clip clip{.name = valid_utf8(stem_of(path)),
                 .duration = (last - first) / file.frame_rate,
                 .frame_rate = file.frame_rate,
                 .timeline = rig::Timeline{file.frame_rate, first}};
  clip.frame_count = rig::count_frames(clip.duration, clip.frame_rate, clip.name, {path});
  for (size_t i = 0; i < joints.size(); ++i) {
    const rig::Transform& rest = model.skeleton[joints[i]].rest;
    clip.tracks.push_back({joints[i],
                           to_channel(file.joints[i].position_keys, start,
                                      [&](const rig::Vec3& v) { return rest.translation + rest.rotation * v; }),
                           to_channel(file.joints[i].angle_keys, start,
                                      [&](const rig::Vec3& v) { return rest.rotation * rotation_of(v); })});
  }
  model.clips.push_back(std::move(clip));
}

rig::Material to_material(const Material& own, image::Textures& textures) {
  rig::Material material{.name = valid_utf8(own.name),
                         .colour = {glm::vec3(own.diffuse), own.opacity},
                         .emission = own.emissive,
                         .roughness = rig::roughness_of_shininess(own.shininess),
                         .comment = valid_utf8(own.comment)};
  if (!own.texture.empty()) material.images[0] = textures.add(valid_utf8(own.texture), {}, valid_utf8(own.alpha_map));
  if (own.opacity < 1 || own.uses_texture_alpha || !own.alpha_map.empty()) material.alpha_mode = rig::AlphaMode::blend;
  return material;
}

// Vertices are stored in the rest pose, which is thus the bind pose.
void add_meshes(const File& file, const std::vector<int>& joints, const std::string& path, rig::Model& model) {
  if (model.skeleton.size() + file.groups.size() > rig::k_most_joints) rig::fail_too_many_joints({path});
  const rig::WorldPose rest = rig::to_world(model.skeleton, rig::rest_pose(model.skeleton));
  std::vector<rig::Bond> skin;
  for (const int joint : joints) {
    const rig::Quat back = rig::inverse(rest[joint].rotation);
    skin.push_back({joint, glm::mat4_cast(back)});
    skin.back().inverse_bind[3] = {back * -rest[joint].position, 1};
  }

  rig::ValueBudget budget(path);
  for (const Group& group : file.groups) {
    budget.spend(50 * group.triangles.size() + 32 * skin.size() + file.points.size() / 8);
    rig::Mesh& mesh = model.appearance.meshes.emplace_back(rig::Mesh{
        .joint = static_cast<int>(model.skeleton.size()), .skin = skin, .has_normals = true, .has_uvs = true});
    model.skeleton.push_back({.name = valid_utf8(group.name), .has_mesh = true, .comment = valid_utf8(group.comment)});
    rig::MeshBuilder builder(mesh, file.points.size());
    std::vector<uint32_t> corners;
    for (const size_t triangle : group.triangles) {
      corners.clear();
      for (const auto& [point, normal, uv] : file.triangles[triangle]) {
        corners.push_back(builder.add_corner(point, {.position = file.points[point].position,
                                                     .normal = normal,
                                                     .uv = uv,
                                                     .influences = file.points[point].influences}));
      }
      builder.add_polygon(group.material < 0 ? std::nullopt : std::optional<size_t>(group.material), corners);
    }
    rig::bond_loose_vertices(mesh);
  }
}

File parse(Sources& sources, const std::string& path, std::optional<double> frame_rate) {
  const std::string bytes = sources.read_required(path, rig::k_largest_file);
  refuse_lfs_pointer(bytes, path, "ms3d-invalid");
  if (extension_of(path) == ".ms3d" && !trim(bytes).starts_with("//")) return parse_binary(bytes, path);
  MemoryStream stream(bytes);
  return parse_text(stream, path, frame_rate);
}

}  // namespace

rig::Model read(Sources& sources, const std::string& path, const rig::ReadRequest& request, Diagnostics& warnings) {
  const File file = parse(sources, path, request.unstated_frame_rate);
  rig::Model model{.comment = valid_utf8(file.comment)};
  const std::vector<int> joints = add_joints(file, path, model.skeleton);
  add_clip(file, joints, path, model);
  if (!request.appearance) return model;
  image::Textures textures(sources, path, model.appearance, warnings);
  for (const Material& material : file.materials) model.appearance.materials.push_back(to_material(material, textures));
  add_meshes(file, joints, path, model);
  return model;
}

}  // namespace sinew::ms3d
