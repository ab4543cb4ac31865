#include "worker/runtime/muscles.hpp"

#include "worker/runtime/workspace.hpp"

namespace sinew::runtime {
namespace {

using humanoid::k_curves_a_transform;

void gather(const Layout& layout, std::span<float* const> poses, humanoid::Crowd& crowd) {
  const bool translates = layout.figure.character->avatar.settings.has_translation_dof;
  for (size_t curve = 0; curve < (translates ? humanoid::k_curve_slots : humanoid::k_curve_count); ++curve) {
    const Slot slot = layout.curve_slot(curve);
    for (size_t i = 0; i < poses.size(); ++i) crowd.curves[curve][i] = poses[i][slot];
  }
  crowd.foot_ik = {};
  for (size_t i = 0; i < poses.size(); ++i) {
    crowd.foot_ik[i] = 1;
    for (const humanoid::Side side : humanoid::k_sides) {
      const float weight = poses[i][layout.foot_ik_slot(side)];
      crowd.foot_ik[i] = std::min(crowd.foot_ik[i], weight > 1e-4F ? weight : 0);
      const size_t goal = (1 + static_cast<size_t>(side)) * k_curves_a_transform;
      for (size_t c = 0; c < 3 && weight > 1e-4F; ++c) crowd.curves[goal + c][i] /= weight;
    }
  }
}

}  // namespace

void pose_bones(const Program& program, std::span<float* const> poses) {
  const Layout& layout = program.layout;
  const humanoid::Avatar& avatar = layout.figure.character->avatar;
  humanoid::Crowd& crowd = *Workspace::of(program).crowd;
  gather(layout, poses, crowd);
  play(avatar, poses.size(), crowd);
  for (const humanoid::Bone bone : humanoid::bones_parents_first()) {
    if (!avatar.map.has(bone)) continue;
    auto& frames = crowd.frames[bone];
    layout.fit->to_rotations(bone, poses.size(),
                             {frames[0].data(), frames[1].data(), frames[2].data(), frames[3].data()});
    const Slot slot = rotation_slot(avatar.map[bone]);
    for (size_t i = 0; i < poses.size(); ++i) {
      for (Slot c = 0; c < 4; ++c) poses[i][slot + c * k_block] = frames[c][i];
    }
    const bool is_hips = bone == humanoid::hips;
    for (size_t i = 0; i < poses.size() && (is_hips || avatar.settings.has_translation_dof); ++i) {
      const humanoid::Crowd::Each* planes =
          is_hips ? crowd.hips.data() : &crowd.curves[humanoid::translation_curve(bone)];
      const rig::Vec3 value(planes[0][i], planes[1][i], planes[2][i]);
      rig::set_vector(poses[i], translation_slot(avatar.map[bone]),
                      is_hips ? layout.fit->hips_translation(value) : layout.fit->translation(bone, value));
    }
  }
}

}  // namespace sinew::runtime
