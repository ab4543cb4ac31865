#include "worker/rig/placing.hpp"

#include "worker/rig/sampling.hpp"

namespace sinew::rig {

void reframe(Skeleton& skeleton, Appearance& appearance, const Reframing& reframing) {
  const auto& [turn, scale] = reframing;
  for (Joint& joint : skeleton) {
    joint.rest.translation *= scale;
    if (joint.tip) *joint.tip *= scale;
    if (joint.parent == k_no_joint)
      joint.rest = {turn * joint.rest.translation, turn * joint.rest.rotation, joint.rest.scale};
  }
  for (Mesh& mesh : appearance.meshes) {
    for (Vertex& vertex : mesh.vertices) vertex.position *= scale;
    for (Bond& bond : mesh.skin) bond.inverse_bind[3] *= glm::dvec4(Vec3(scale), 1);
    for (BlendShape& shape : mesh.shapes) {
      for (glm::vec3& offset : shape.offsets) offset *= scale;
    }
  }
}

void reframe(const Skeleton& skeleton, Clip& clip, const Reframing& reframing) {
  for (Track& track : clip.tracks) {
    const Quat turn = skeleton[track.joint].parent == k_no_joint ? reframing.turn : k_identity;
    if (turn != k_identity) map_keys<Quat>(track.rotation.values, [&](const Quat& q) { return turn * q; });
    if (turn != k_identity || reframing.scale != 1) {
      map_keys<Vec3>(track.translation.values, [&](const Vec3& v) { return turn * v * reframing.scale; });
    }
  }
}

void add_root_joint(Skeleton& skeleton, Appearance& appearance, std::string name) {
  for (Joint& joint : skeleton) ++joint.parent;
  skeleton.insert(skeleton.begin(), {std::move(name)});
  for (Mesh& mesh : appearance.meshes) {
    ++mesh.joint;
    for (Bond& bond : mesh.skin) ++bond.joint;
  }
}

void add_root_joint(Clip& clip) {
  for (Track& track : clip.tracks) ++track.joint;
  for (ShapeTrack& track : clip.shapes) ++track.joint;
  clip.playback.has_root_joint = true;
}

}  // namespace sinew::rig
