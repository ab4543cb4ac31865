#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "worker/humanoid/kernel.hpp"
#include "worker/humanoid/survey.hpp"

namespace sinew::humanoid {

// What a T-pose starts from, in order of preference.
enum class Reference : uint8_t { bind_pose, rest_pose, motion };

std::string_view to_string(Reference reference);

struct TPose {
  rig::WorldPose pose;  // In model space, upright, soles on y = 0 and hips over the origin.
  Placement placement;  // For the file's clips.
  Reference reference = Reference::rest_pose;
  std::array<double, k_limbs.size()> limb_degrees{};  // How far each limb was swung from the reference.
  rig::Vec3 file_up = rig::k_y_axis;
};

// A pose that is already a T is left alone, with the natural curve of its spine and legs. `stated_up` overrides the
// search for the file's up axis.
TPose make_t_pose(const Survey& survey, const BoneMap& map, const std::optional<rig::Vec3>& stated_up);

}  // namespace sinew::humanoid
