#include "client/importer/scene.hpp"

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/rig/limits.hpp"
#include "worker/rig/sampling.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::importer {
namespace {

rig::Vec3 convert(const aiVector3D& v) { return {v.x, v.y, v.z}; }
rig::Quat convert(const aiQuaternion& q) { return glm::normalize(rig::Quat(q.w, q.x, q.y, q.z)); }
glm::dmat4 convert(const aiMatrix4x4& m) { return glm::transpose(glm::make_mat4(&m.a1)); }
std::string convert(const aiString& text) { return valid_utf8(text.C_Str()); }

void add_node(const aiNode& node, int parent, std::vector<const aiNode*>& nodes, rig::Skeleton& skeleton) {
  const auto joint = static_cast<int>(skeleton.size());
  nodes.push_back(&node);
  skeleton.push_back({convert(node.mName), parent, rig::decompose(glm::value_ptr(convert(node.mTransformation)))});
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) add_node(*child, joint, nodes, skeleton);
}

template <typename Key>
rig::Channel to_channel(std::span<Key> keys, double ticks_a_second) {
  if (keys.empty()) return {};
  rig::Channel channel;
  auto times = std::make_shared<std::vector<double>>();
  for (const Key& key : keys) {
    times->push_back(key.mTime / ticks_a_second);
    rig::add_key(channel.values, convert(key.mValue));
  }
  channel.times = std::move(times);
  return channel;
}

rig::Clip to_clip(const aiAnimation& animation, const rig::JointIndex& index) {
  constexpr double k_usual_ticks_a_second = 25;
  const double ticks = animation.mTicksPerSecond > 0 ? animation.mTicksPerSecond : k_usual_ticks_a_second;
  rig::Clip clip{convert(animation.mName), animation.mDuration / ticks};
  std::set<int> animated = {rig::k_no_joint};
  for (const aiNodeAnim* keys : std::span(animation.mChannels, animation.mNumChannels)) {
    const int joint = index.find(convert(keys->mNodeName));
    if (!animated.insert(joint).second) continue;
    clip.tracks.push_back({joint, to_channel(std::span(keys->mPositionKeys, keys->mNumPositionKeys), ticks),
                           to_channel(std::span(keys->mRotationKeys, keys->mNumRotationKeys), ticks),
                           to_channel(std::span(keys->mScalingKeys, keys->mNumScalingKeys), ticks)});
  }
  return clip;
}

rig::Material to_material(const aiScene& scene, const aiMaterial& source, image::Textures& textures) {
  aiColor3D colour(0.8F);
  float opacity = 1;
  aiString name;
  source.Get(AI_MATKEY_COLOR_DIFFUSE, colour);
  source.Get(AI_MATKEY_OPACITY, opacity);
  source.Get(AI_MATKEY_NAME, name);
  rig::Material material{.name = convert(name),
                         .colour = {colour.r, colour.g, colour.b, opacity},
                         .alpha_mode = opacity < 1 ? rig::AlphaMode::blend : rig::AlphaMode::opaque};
  if (source.GetTexture(aiTextureType_DIFFUSE, 0, &name) != AI_SUCCESS) return material;
  const aiTexture* embedded = scene.GetEmbeddedTexture(name.C_Str());
  const bool is_file = embedded != nullptr && embedded->mHeight == 0;
  material.images[0] =
      textures.add(convert(name),
                   is_file ? std::string_view(reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth) : "");
  if (material.images[0]) material.colour = {1, 1, 1, opacity};
  return material;
}

void add_part(const aiMesh& source, const rig::JointIndex& index, size_t material_count, rig::Mesh& mesh) {
  const size_t first = mesh.vertices.size();
  mesh.has_normals = source.HasNormals() && (first == 0 || mesh.has_normals);
  mesh.has_uvs |= source.HasTextureCoords(0);
  for (size_t i = 0; i < source.mNumVertices; ++i) {
    mesh.vertices.push_back({convert(source.mVertices[i]),
                             source.HasNormals() ? convert(source.mNormals[i]) : rig::Vec3(0),
                             source.HasTextureCoords(0) ? convert(source.mTextureCoords[0][i]) : rig::Vec3(0)});
  }
  rig::MeshPart& part = mesh.parts.emplace_back();
  if (source.mMaterialIndex < material_count) part.material = source.mMaterialIndex;
  for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
    for (size_t i = 0; face.mNumIndices == 3 && i < 3; ++i)
      part.corners.push_back(static_cast<uint32_t>(first + face.mIndices[i]));
  }
  for (const aiBone* bone : std::span(source.mBones, source.mNumBones)) {
    const int joint = index.find(convert(bone->mName));
    if (joint == rig::k_no_joint) continue;
    const size_t bond = rig::add_bond(mesh, {joint, convert(bone->mOffsetMatrix)});
    for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
      mesh.vertices.at(first + weight.mVertexId).influences.add(bond, weight.mWeight);
    }
  }
}

}  // namespace

void convert_scene(const aiScene& scene, const std::string& path, image::Textures* textures, rig::Model& model) {
  std::vector<const aiNode*> nodes;
  add_node(*scene.mRootNode, rig::k_no_joint, nodes, model.skeleton);
  if (nodes.size() > rig::k_most_joints) rig::fail_too_many_joints({path});
  const rig::JointIndex index(model.skeleton);
  for (const aiAnimation* animation : std::span(scene.mAnimations, scene.mNumAnimations))
    model.clips.push_back(to_clip(*animation, index));
  for (const aiMaterial* material : std::span(scene.mMaterials, textures == nullptr ? 0 : scene.mNumMaterials)) {
    model.appearance.materials.push_back(to_material(scene, *material, *textures));
  }
  for (int joint = 0; joint < std::ssize(nodes); ++joint) {
    if (nodes[joint]->mNumMeshes == 0) continue;
    rig::Mesh& mesh = model.appearance.meshes.emplace_back(rig::Mesh{.joint = joint});
    for (const unsigned part : std::span(nodes[joint]->mMeshes, nodes[joint]->mNumMeshes)) {
      add_part(*scene.mMeshes[part], index, model.appearance.materials.size(), mesh);
    }
    rig::bond_loose_vertices(mesh);
  }
}

}  // namespace sinew::importer
